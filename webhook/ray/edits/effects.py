"""The words in which the result of an edit is told."""

from enum import StrEnum
from typing import NamedTuple

from webhook.base.paths import FieldPath


class Effect(StrEnum):
    """What an edit does, from the mildest effect to the gravest."""

    NONE = "none"
    IGNORED = "ignored"
    IN_PLACE = "in-place"
    NEW_PODS_ONLY = "new-pods-only"
    RESTART = "restart"
    SECOND_CLUSTER = "second-cluster"


class Rollout(StrEnum):
    """What happens to the pods, which decides how many exist at once."""

    KEEP = "keep"
    SCALE = "scale"
    START = "start"
    REPLACE = "replace"
    SIDE_BY_SIDE = "side-by-side"
    INCREMENTAL = "incremental"
    NO_PODS = "no-pods"


class EditEffect(NamedTuple):
    effect: Effect
    reason: str
    """Printed after the field's path, so it starts with a verb."""
    advice: str = ""
    """Set only where the author probably expects something else, and should be warned."""


class FieldChange(NamedTuple):
    path: FieldPath
    topic: FieldPath
    """The field of Ray's own that the path lies in, such as a group's `template`."""
    outcome: EditEffect
    inside: FieldPath = ()
    """Where the path holds YAML as text: the place in that YAML."""


class Change(NamedTuple):
    fields: list[FieldChange]
    rollout: Rollout

    @property
    def effect(self) -> Effect:
        effects = (each.outcome.effect for each in self.fields)
        return max(effects, key=list(Effect).index, default=Effect.NONE)


FORCE_UPGRADE = "To get a new cluster that has it, also change a pod annotation in the template."
ONLY_METADATA = EditEffect(Effect.NONE, "changes only this object's metadata")
ON_RESUME = EditEffect(Effect.IN_PLACE, "applies when it is resumed")
RESUMES = EditEffect(Effect.IN_PLACE, "resumes it")
