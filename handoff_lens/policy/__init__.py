"""Says what each agent sees, at every model call, without changing the stored history.

    policy = Policy.load("policy.yaml")
    RunConfig(call_model_input_filter=policy.model_input_filter)
    create_agent(model, tools, middleware=[policy.middleware("shipping")])

This package needs only Pydantic. A framework is loaded when its adapter is first used.
"""

from .errors import PolicyError
from .policy import Policy

__all__ = ["Policy", "PolicyError"]
