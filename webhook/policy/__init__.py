"""The admin's policy, and its resolution for a namespace."""

from webhook.policy.model import Settings
from webhook.policy.resolve import Policy

__all__ = ["Policy", "Settings"]
