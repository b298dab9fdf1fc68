"""What one scheduler cannot do, or does by rules of its own."""

from webhook.rules.rule import family
from webhook.rules.schedulers import kai, koordinator, replicas, volcano, yunikorn

FAMILY = family("Single schedulers", kai, koordinator, replicas, volcano, yunikorn)
