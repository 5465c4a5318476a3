"""Counts what calls cost, and keeps the sum under a limit."""

import math
from collections.abc import Callable, Iterable

from ..analysis.prices import Price, Usage, price_of
from ..core.errors import InputError
from .answer import Answer
from .call import LiveCall

# Our count of the input is an estimate, so a reservation allows for this many times as much.
_INPUT_MARGIN = 2


class Budget:
    """Dollars over any number of batches, one batch at a time.

    A call's worst case is reserved before it is sent, so calls under way cannot pass the limit.
    """

    def __init__(
        self, limit: float = math.inf, price: Callable[[str], Price | None] = price_of
    ) -> None:
        self.limit, self._price = limit, price
        self.spent = 0.0
        self._reserved: dict[LiveCall, float] = {}

    @property
    def has_reservations(self) -> bool:
        return bool(self._reserved)

    def check(self, calls: Iterable[LiveCall]) -> None:
        """Raise InputError if the limit could not be kept for one of these."""
        for call in calls if self.limit < math.inf else ():
            if self._price(call.model) is None:
                raise InputError(f"{call.model} has no known price, so its cost cannot be limited.")
            if call.most_output is None:
                raise InputError("a call's cost cannot be limited unless its output is.")

    def worst_case(self, call: LiveCall) -> float:
        """Dollars, for the longest answer and with no help from the provider's cache."""
        price, tokens = self._price(call.model), _INPUT_MARGIN * call.input_tokens
        if price is None:
            return 0
        output = call.most_output or 0
        return max(price.cost(Usage(tokens, output, written=each)) for each in (0, tokens))

    def reserve(self, call: LiveCall) -> bool:
        """Set the call's worst case aside, if there is room for it."""
        worst = self.worst_case(call)
        if self.spent + sum(self._reserved.values()) + worst > self.limit:
            return False
        self._reserved[call] = worst
        return True

    def release(self, call: LiveCall) -> None:
        """End the reservation of a call that the server never took."""
        self._reserved.pop(call, None)

    def settle(self, call: LiveCall, answer: Answer) -> None:
        """Count what the server billed. Where it did not say, as in a time-out, count the worst."""
        worst, price = self._reserved.pop(call), self._price(call.model)
        if price is None or answer.input_tokens is None or answer.output_tokens is None:
            self.spent += worst
        else:
            cache = answer.cached_tokens, answer.written_tokens
            self.spent += price.cost(Usage(answer.input_tokens, answer.output_tokens, *cache))
