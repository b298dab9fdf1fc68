"""Which settings apply to a namespace."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from webhook.policy.model import ReconcileMode, Settings


def matches_any(text: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(text, pattern) for pattern in patterns)


@dataclass(frozen=True, slots=True)
class Match:
    """A namespace matches if it has one of the names, when given, and all of the labels."""

    names: tuple[str, ...] = ()
    """Patterns, such as `team-*`."""
    labels: dict[str, str] = field(default_factory=dict)

    def selects(self, name: str, labels: Mapping[str, str]) -> bool:
        # The API server labels each namespace with its name; a manifest need not.
        known = {**labels, "kubernetes.io/metadata.name": name}
        named = not self.names or matches_any(name, self.names)
        return named and self.labels.items() <= known.items()


@dataclass(frozen=True, slots=True)
class Policy:
    settings: Settings = field(default_factory=Settings)
    namespaces: tuple[tuple[Match, Settings], ...] = ()
    """Each override, already merged over `settings`."""

    @property
    def reconcile(self) -> ReconcileMode | None:
        return self.settings.reconcile

    @property
    def matches_labels(self) -> bool:
        """Whether `for_namespace` has any use for a namespace's labels."""
        return any(match.labels for match, _ in self.namespaces)

    def for_namespace(self, name: str, labels: Mapping[str, str] | None = None) -> Settings:
        for match, settings in self.namespaces:
            if match.selects(name, labels or {}):
                return settings
        return self.settings

    def overridden(
        self, *, scheduler: str | None = None, reconcile: ReconcileMode | None = None
    ) -> "Policy":
        """With flags applied. A namespace that chose another default scheduler keeps it."""
        policy_default = self.settings.scheduler.default

        def apply(settings: Settings) -> Settings:
            chosen = settings.scheduler
            if scheduler and chosen.default == policy_default:
                chosen = replace(chosen, default=scheduler)
            return replace(settings, scheduler=chosen, reconcile=reconcile or settings.reconcile)

        overrides = tuple((match, apply(settings)) for match, settings in self.namespaces)
        return Policy(apply(self.settings), overrides)
