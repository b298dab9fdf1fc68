"""Batch schedulers: which one a cluster gets, and what its pods and PodGroups must say."""

from webhook.schedulers.catalogue import COMPANION_KINDS, SCHEDULERS
from webhook.schedulers.choice import Choice
from webhook.schedulers.decision import choice_of, companion_objects, gang_of, placement_of
from webhook.schedulers.protocol import Placement, Scheduler

__all__ = [
    "COMPANION_KINDS",
    "SCHEDULERS",
    "Choice",
    "Placement",
    "Scheduler",
    "choice_of",
    "companion_objects",
    "gang_of",
    "placement_of",
]
