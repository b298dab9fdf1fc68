"""What is wrong with a change, and not with either version."""

from webhook.rules.rule import family
from webhook.rules.updates import changes

FAMILY = family("Updates", changes)
