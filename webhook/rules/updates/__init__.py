"""What is wrong with a change, and not with either version."""

from webhook.rules.rule import family
from webhook.rules.updates import changes, old_version

FAMILY = family("Updates", changes, old_version)
