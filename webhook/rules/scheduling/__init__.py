"""The choice of a scheduler and a gang. Each scheduler has its own rules in its module."""
