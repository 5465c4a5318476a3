"""Where one run's money goes, and the evidence for what could be done about it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..core.bodies import tool_name
from ..core.messages import Message, Part
from ..request import Request
from ..run import Run, Settings
from .caching.openings import Prefix, digest_of, opening_parts, opening_prefixes
from .caching.rules import cache_rules_for
from .caching.views import Reader
from .charges import Charge, reports_the_cache
from .column import Column
from .prices import Price, Usage
from .tariff import price_for
from .tokens import TokenCount, apportion
from .transcript import find_transcript, read_line

INSTRUCTIONS = "instructions"
DEFINITIONS = "tool_definitions"
CONVERSATION = "conversation"
OUTPUT = "output"
RESULTS = "results:"
"""With a tool's name after it, the source of that tool's results."""

_Stretch = tuple[str, int]


@dataclass(frozen=True)
class ColdStart:
    """A request whose tools and instructions an earlier conversation may have left in the cache.

    It already reads `cached` tokens, and the first `definitions` tokens are its tools'. Each
    further hit saves dollars: `saving` of the cost, and `estimated_saving` of our own estimate.
    """

    agent: str
    tools_digest: str
    prefixes: tuple[Prefix, ...]
    cached: int
    definitions: int
    saving: float
    estimated_saving: float
    is_cached: bool


@dataclass(frozen=True)
class Spending:
    """Dollars by source, in a run that starts cold. `has_bills` if a log's usage gave them."""

    billed: dict[str, float]
    with_caching: dict[str, float]
    has_bills: bool
    cold_starts: tuple[ColdStart, ...]
    changing_instructions: tuple[str, ...]
    """The agents whose instructions change within the run, in requests long enough to cache."""
    readers: dict[str, tuple[str, ...]]
    """The agents that were sent each tool's results, by source."""
    requests: dict[str, int]
    """How many requests carried each source."""
    unseen_output: float
    """The dollars of billed output beyond what the replies show, which is mostly reasoning."""


@dataclass(frozen=True)
class ToolCounts:
    """The tools that a run's requests define, and how often its replies call each."""

    defined: tuple[str, ...]
    calls: dict[str, int]


def tool_counts(run: Run) -> ToolCounts:
    lists = {id(each.request.body.get("tools")): each.request for each in run.exchanges}
    defined = {tool_name(t) for r in lists.values() for t in r.tools if t.get("name")}
    parts = (part for each in run.exchanges for part in each.reply.tool_parts)
    calls = Counter(part.name for part in parts if part.kind == "call" and part.name)
    return ToolCounts(tuple(sorted(defined)), dict(calls))


def spending_of(column: Column, price: Price, settings: Settings) -> Spending:
    billed: dict[str, float] = defaultdict(float)
    with_caching: dict[str, float] = defaultdict(float)
    readers: dict[str, set[str]] = defaultdict(set)
    requests: Counter[str] = Counter()
    sources, charges, unseen = _Sources(column.run), column.charges(price), 0.0
    for charge in charges:
        request = charge.exchange.request
        stretches = sources.of(request, column.counter.count(request))
        cached = _dollars(stretches, charge.usage, charge.price)
        plain = charge.tokens(caching=False)
        paid = cached if charge.is_cached else _dollars(stretches, plain, charge.price)
        requests.update(cached.keys())
        shown = column.counter.output_tokens(charge.exchange.reply, request)
        unseen += paid[OUTPUT] * max(1 - shown / (charge.usage.output or 1), 0)
        for source in cached:
            billed[source] += paid[source]
            with_caching[source] += cached[source]
            if source.startswith(RESULTS):
                readers[source].add(charge.exchange.agent)
    return Spending(
        dict(billed),
        dict(with_caching),
        any(each.exchange.bill and each.exchange.bill.input for each in charges),
        tuple(_cold_starts(column, charges, price, settings)),
        _changing_instructions(column),
        {source: tuple(sorted(agents)) for source, agents in readers.items()},
        dict(requests),
        unseen,
    )


class _Sources:
    """Names the source of every token in a run's requests."""

    def __init__(self, run: Run) -> None:
        self._transfers = run.transfers
        replies = (part for each in run.exchanges for part in each.reply.tool_parts)
        # Where the server holds the history, a result's call is in no request.
        self._tools = {part.call_id: part.name for part in replies if part.kind == "call"}
        self._stretches = cache(self._message)

    def of(self, request: Request, count: TokenCount) -> list[_Stretch]:
        """In the order that the cache reads them."""
        stretches = [(DEFINITIONS, count.tools)]
        for message, row in zip(request.messages, count.parts, strict=True):
            stretches += self._stretches(message, row)
        return [*stretches, (CONVERSATION, count.overhead)]

    def _message(self, message: Message, row: tuple[int, ...]) -> list[_Stretch]:
        if message.is_instructions:
            return [(INSTRUCTIONS, sum(row))]
        if transcript := find_transcript(message):
            lines = [next(self._parts(read_line(line)), CONVERSATION) for line in transcript.lines]
            texts = [transcript.head, *transcript.lines, transcript.tail]
            shares = apportion(sum(row), [len(text) for text in texts])
            return list(zip([CONVERSATION, *lines, CONVERSATION], shares, strict=True))
        return list(zip(self._parts(message), row, strict=True))

    def _parts(self, message: Message) -> Iterator[str]:
        calls = (part for part in message.tool_parts if part.kind == "call")
        self._tools |= {call.call_id: call.name for call in calls}
        # What a built-in tool returns is counted as a whole, with the item that holds it.
        built_in = [
            self._result(part, message) for part in message.built_in if part.kind == "result"
        ]
        source = CONVERSATION
        for part in message.parts:
            if part.kind == "result":
                source = self._result(part, message)
            elif part.kind == "other" and built_in:
                source = built_in[0]
            elif part.kind != "image":
                # An image belongs to the result that it follows.
                source = CONVERSATION
            yield source

    def _result(self, result: Part, message: Message) -> str:
        tool = self._tools.get(result.call_id) or message.name or "an unnamed tool"
        return CONVERSATION if tool in self._transfers else RESULTS + tool


def _dollars(stretches: Sequence[_Stretch], usage: Usage, price: Price) -> dict[str, float]:
    """Share out a request's cost. Its start is read from the cache, and what follows is written."""
    rates = price.rates_at(usage.input)
    read, write, plain = (rates.cost(Usage(1, 0, *use)) for use in ((1, 0), (0, 1), (0, 0)))
    whole = sum(size for _, size in stretches) or 1
    dollars: dict[str, float] = defaultdict(float)
    counted, paid = 0, 0.0
    for source, size in stretches:
        if not size:
            continue
        counted += size
        end = usage.input * counted / whole
        cached = min(end, usage.cached)
        written = min(end - cached, usage.written)
        so_far = cached * read + written * write + (end - cached - written) * plain
        dollars[source] += so_far - paid
        paid = so_far
    dollars[OUTPUT] = rates.cost(Usage(0, usage.output))
    return dollars


def _cold_starts(
    column: Column, charges: Sequence[Charge], price: Price, settings: Settings
) -> Iterator[ColdStart]:
    reader = Reader()
    # Without a log's definitions, a replay offers only the tools that this conversation calls.
    # The app offered the same ones to every conversation.
    are_made_up = not column.mode.is_recorded and not any(
        tool.parameters for tool in column.timeline.scenario.tools
    )
    # The charges of the calls that are no part of the conversation come last.
    for (key, use), charge in zip(column.cache.items(), charges, strict=False):
        exchange, count = charge.exchange, column.count(key)
        request = exchange.request
        if use.cached >= count.tools + sum(size for _, size in opening_parts(request, count)):
            continue
        tools = exchange.agent if are_made_up else reader.definitions(request)
        tools_digest = digest_of(f"{request.model}\n{tools}")
        prefixes = opening_prefixes(request, count, tools_digest)
        if not prefixes or prefixes[-1].tokens <= use.cached:
            continue
        compared = price_for(settings.model_of(exchange.agent), price)
        saving = _saved_by_a_hit(charge.price, count.total, use.written)
        # A log that has bills says by itself what was cached, or how large the request was.
        share = 0 if reports_the_cache(exchange.bill) else min(charge.usage.input / count.total, 1)
        yield ColdStart(
            exchange.agent,
            tools_digest,
            tuple(prefixes),
            use.cached,
            count.tools,
            saving * share,
            _saved_by_a_hit(compared, count.total, use.written),
            charge.is_cached,
        )


def _saved_by_a_hit(price: Price, tokens: int, written: int) -> float:
    rates = price.rates_at(tokens)
    return rates.cost(Usage(1, 0, written=min(written, 1))) - rates.cost(Usage(1, 0, cached=1))


def _changing_instructions(column: Column) -> tuple[str, ...]:
    versions: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for key, exchange in column.run.by_moment.items():
        rules = cache_rules_for(exchange.request)
        if not rules.absent and column.tokens[key] >= rules.minimum:
            parts = opening_parts(exchange.request, column.count(key))
            versions[exchange.agent].add(tuple(part.text for part, _ in parts))
    return tuple(sorted(agent for agent, texts in versions.items() if len(texts) > 1))
