"""Says what each agent sees, at every model call, without changing the stored history.

    policy = Policy.load("policy.yaml")
    client = policy.protect(AsyncOpenAI())

This package needs only Pydantic. A framework is loaded when its adapter is first used.
"""

from .errors import PolicyError
from .policy import Policy

__all__ = ["Policy", "PolicyError"]
