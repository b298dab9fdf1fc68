"""The registry, and one module per family of rules."""
