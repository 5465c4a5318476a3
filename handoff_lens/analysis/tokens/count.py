"""The result of counting one request."""

from dataclasses import dataclass
from itertools import chain

from propcache import cached_property


@dataclass(frozen=True)
class TokenCount:
    """The estimated input tokens of one request.

    `parts[i][j]` is the cost of `request.messages[i].parts[j]`, framing included. `tools` is for
    tool schemas and the response format, and `overhead` primes the reply.
    """

    parts: tuple[tuple[int, ...], ...]
    tools: int
    overhead: int
    caveats: tuple[str, ...]

    @cached_property
    def total(self) -> int:
        return sum(chain.from_iterable(self.parts)) + self.tools + self.overhead
