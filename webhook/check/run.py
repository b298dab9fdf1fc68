"""One offline run: from the files that were given to a report on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from webhook.base.wording import count, some_of
from webhook.check.checker import Checked, Checker, check_policy
from webhook.check.report import Report, Verdict, without_repeats
from webhook.check.unfilled import verdicts_of_file
from webhook.policy import Policy
from webhook.policy.resolve import NAME_LABEL
from webhook.policyfile.custom import rules_for
from webhook.policyfile.loader import is_policy
from webhook.rules.offline.source_document import meant_kind
from webhook.rules.offline.unfilled import unfilled_in, unfilled_variable
from webhook.sources.files import STDIN_NAME, Unreadable
from webhook.sources.inputs import InputFile, InputPaths, entries_of
from webhook.sources.manifests import Manifest
from webhook.sources.parallel import parallel_map
from webhook.sources.walk import Skipped

T = TypeVar("T")


class ProgressBar(Protocol):
    def __call__(self, items: Iterable[T], length: int, label: str) -> Iterator[T]: ...


@dataclass(slots=True)
class FileResult:
    """What one file gave. `checked` and `others` are filled only for a `LoadedRun`."""

    resources: list[Verdict] = field(default_factory=list)
    policies: list[Verdict] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    skipped_files: list[Skipped] = field(default_factory=list)
    skipped: int = 0
    awaiting_flux: list[str] = field(default_factory=list)
    """The resources with variables that Flux will fill in."""
    old_namespaces: list[str] = field(default_factory=list)
    """Those that hold an old namesake of a resource that was judged as new."""
    checked: list[Checked] = field(default_factory=list)
    others: list[Manifest] = field(default_factory=list)


class LoadedRun(NamedTuple):
    report: Report
    checked: list[Checked]
    others: list[Manifest]
    """Every object that is neither a Ray resource nor a policy."""


@dataclass(frozen=True, slots=True)
class CheckRun:
    checker: Checker
    inputs: InputPaths
    unreadable: list[Unreadable]
    """What went wrong before any manifest was judged."""
    progress: ProgressBar
    fixed: int = 0

    def report(self) -> Report:
        """Keeps findings, not documents, and uses every core."""
        results = parallel_map(partial(_check_file, self.checker, False), self.inputs.sources)
        return self._summed(self.progress(results, len(self.inputs.sources), "Checking"))

    def loaded(self) -> LoadedRun:
        """Keeps every document, for a command that has more to do with them."""
        results = map(partial(_check_file, self.checker, True), self.inputs.sources)
        file_results = list(self.progress(results, len(self.inputs.sources), "Checking"))
        checked = [each for result in file_results for each in result.checked]
        others = [each for result in file_results for each in result.others]
        return LoadedRun(self._summed(file_results), checked, others)

    def _summed(self, file_results: Iterable[FileResult]) -> Report:
        total = FileResult(
            unreadable=list(self.unreadable), skipped_files=list(self.inputs.skipped)
        )
        for each in file_results:
            total.resources += each.resources
            total.policies += each.policies
            total.unreadable += each.unreadable
            total.skipped_files += each.skipped_files
            total.skipped += each.skipped
            total.awaiting_flux += each.awaiting_flux
            total.old_namespaces += each.old_namespaces
        namespaces = {each.namespace for each in total.resources}
        unlabelled = (name for name in namespaces if self.checker.labels_of(name) is None)
        everywhere = self.checker.policy.every_settings
        return Report(
            verdicts=list(without_repeats(total.policies + total.resources)),
            unreadable=total.unreadable,
            files=len(self.inputs.sources) - len(total.skipped_files) + len(self.inputs.skipped),
            resources=len(total.resources),
            policies=len(total.policies),
            skipped=total.skipped,
            skipped_files=total.skipped_files,
            fixed=self.fixed,
            not_checked=self.inputs.not_checked,
            kuberay_version=str(self.checker.policy.settings.kuberay.release),
            notes=[
                *labels_note(self.checker.policy, unlabelled),
                *self.inputs.notes,
                *_flux_note(total.awaiting_flux),
                *_unmatched_note(total.old_namespaces),
            ],
            rules={name: rule for each in everywhere for name, rule in rules_for(each).items()},
        )


def labels_note(policy: Policy, unlabelled: Iterable[str]) -> Iterator[str]:
    """A note on the namespaces whose labels are unknown and could change their settings."""
    wanted = {
        name: keys for name in sorted(unlabelled) if (keys := _labels_that_matter(policy, name))
    }
    if wanted:
        names = ", ".join(sorted(set().union(*wanted.values())))
        yield (
            f"The policy depends on the namespace's labels ({names}), and the input does not "
            f"give those of {count(len(wanted), 'namespace')} ({some_of(list(wanted))}), so "
            "none were assumed. Pass --namespace-labels, or add the Namespace."
        )


def _flux_note(subjects: list[str]) -> Iterator[str]:
    if subjects:
        yield (
            f"Fields that hold a variable of Flux's were not checked in "
            f"{count(len(subjects), 'resource')} ({some_of(subjects)}). --build fills in those "
            "that the checkout sets, if it is given the Flux Kustomization."
        )


def _unmatched_note(namespaces: list[str]) -> Iterator[str]:
    if namespaces:
        yield (
            "A resource that names no namespace was judged as new, though --old has one of its "
            f"name in {some_of(sorted(set(namespaces)))}. To compare the two, pass -n NAMESPACE."
        )


def _labels_that_matter(policy: Policy, namespace: str) -> set[str]:
    """The labels that would give a namespace other settings than it gets with none."""
    is_read = policy.for_namespace(namespace).reads_namespace_labels
    keys = {"those that a custom rule reads"} if is_read else set()
    for match in (layer.match for layer in policy.layers if layer.match):
        for labels in (each.labels for each in (match, *match.except_)):
            if match.selects(namespace, labels) != match.selects(namespace, {}):
                keys |= labels.keys() - {NAME_LABEL}
    return keys


def _check_file(checker: Checker, keeps: bool, source: InputFile) -> FileResult:
    result = FileResult()
    unfilled: dict[int, Checked] = {}
    for entry in entries_of(source):
        if isinstance(entry, Unreadable):
            result.unreadable.append(entry)
        elif isinstance(entry, Skipped):
            result.skipped_files.append(entry)
        elif meant_kind(entry.obj):
            checked = checker.check(entry)
            if any(
                each.finding.rule == unfilled_variable.name for each in checked.verdict.findings
            ):
                unfilled[len(result.resources)] = checked
            if entry.file.deployment.fills_variables and unfilled_in(entry.obj):
                result.awaiting_flux.append(checked.verdict.subject)
            result.old_namespaces += checker.old_namespaces(entry)
            result.resources.append(checked.verdict)
            result.checked += [checked] * keeps
        elif is_policy(entry.obj):
            # Standard input may be several files in a row.
            follows = bool(result.policies) and entry.file.name != STDIN_NAME
            result.policies.append(check_policy(entry, checker.policy, follows_another=follows))
        else:
            result.skipped += not entry.holds_others
            result.others += [entry] * (keeps and isinstance(entry.document.value, dict))
    for index, verdict in zip(unfilled, verdicts_of_file(list(unfilled.values())), strict=True):
        result.resources[index] = verdict
    return result
