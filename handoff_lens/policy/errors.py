"""The error that a policy raises."""


class PolicyError(ValueError):
    """A policy cannot be read, or cannot be applied. No request is sent in either case."""
