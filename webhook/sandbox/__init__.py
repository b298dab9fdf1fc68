"""A throwaway real control plane, for trying raygate and for testing it."""


class SandboxError(Exception):
    """The sandbox cannot do what was asked; the message says why."""
