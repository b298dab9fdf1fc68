"""What only the offline commands can see."""

from webhook.rules.offline import unfilled, written
from webhook.rules.rule import family

FAMILY = family("Offline only", written, unfilled)
