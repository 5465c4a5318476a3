"""Whether a request gets the cache: OpenAI's applies unasked, and Claude's only when asked."""

from collections.abc import Callable

from ...run import Exchange, Run
from .breakpoints import assumes_automatic_caching


def is_billed_with_caching(recorded: Run | None) -> Callable[[Exchange], bool]:
    """A test for the requests of any mode, given the log of the same conversation.

    A replay sets no `cache_control`, and some traces leave it out. So an agent counts as asking
    if the log shows it to ask, or to be billed for the cache.
    """
    asking = {each.agent for each in (recorded.exchanges if recorded else ()) if _asks(each)}
    return lambda exchange: exchange.agent in asking or _asks(exchange)


def _asks(exchange: Exchange) -> bool:
    bill = exchange.bill
    was_cached = bool(bill and (bill.cached or bill.written))
    return was_cached or not assumes_automatic_caching(exchange.request)
