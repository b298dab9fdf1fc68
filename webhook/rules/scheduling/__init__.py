"""The choice of a scheduler and a gang."""

from webhook.rules.rule import family
from webhook.rules.scheduling import choice, kuberay, kueue

FAMILY = family("Scheduling", choice, kuberay, kueue)
