"""A RayService."""

from webhook.rules.rule import family
from webhook.rules.service import serve, upgrades

FAMILY = family("RayService", serve, upgrades)
