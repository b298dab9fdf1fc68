"""Breaches of the policy. Each finding names the setting, and says what it allows."""
