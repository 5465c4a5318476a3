"""A policy together with what an app would give to `policy.hiding`, so that it can be replayed."""

from contextlib import AbstractContextManager, nullcontext

from pydantic import Field

from .policy import Policy


class PolicyWithValues(Policy):
    """The values belong to one conversation, so no file or link that holds the policy has them."""

    known: dict[str, str] = Field(exclude=True, repr=False)

    def __hash__(self) -> int:
        return super().__hash__()


def hiding_known_values(policy: Policy | None) -> AbstractContextManager[None]:
    return policy.hiding(**policy.known) if isinstance(policy, PolicyWithValues) else nullcontext()
