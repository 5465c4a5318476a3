"""Infers what an agent needs from the history: the values that it is seen to use."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import JsonValue

from ..core.search import Haystack, Needle
from ..scenario import Call
from ..timeline import Event, Moment, Timeline
from .sources import Fields

Use = Literal["stated", "call", "answer", "query"]

# Shorter values match by chance, and a longer argument is prose that the agent composed.
_VALUE_LENGTHS = range(3, 121)
_COMMON_WORDS = {"yes", "all", "any", "none", "null", "true", "false", "the", "and", "one", "two"}
_CODE = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\w)|\w(?:[\w@.#-]{1,118})\w")
# A year, or a small number with its unit, is in many texts that have nothing to do with each other.
_EVERYDAY = re.compile(
    r"(?:19|20)\d\d|\d{1,2}(?:\.\d|-?[a-z]+|-\d\d?)?|[a-z]{2}\d|100|1,?000", re.IGNORECASE
)
_KEYWORD_KEYS = {"q", "query", "search", "keyword", "keywords", "term", "topic", "question"}


@dataclass(frozen=True)
class Need:
    """A text that must be in the request of `moment`.

    `origin` is the first event that holds it. A query is none, since not every mode has one.
    It is `at_stake` if a change of agents lies between the two, where a mode could lose it.
    """

    needle: Needle
    use: Use
    origin: Event | None
    moment: Moment
    at_stake: bool = True

    @property
    def text(self) -> str:
        return self.needle.text

    @property
    def inferred(self) -> bool:
        return self.use != "stated"

    @property
    def label(self) -> str:
        return f"{self.text} (inferred)" if self.inferred else self.text


class Tracer:
    """Traces the values in a reply back to where the conversation first had them."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.needle = cache(Needle)
        self.fields = cache(Fields)
        self.given = cache(_given)
        self.written = cache(_written)
        self._setup = cache(self._read_setup)

    def origin(self, needle: Needle, earlier: list[Event]) -> Event | None:
        holders = (
            e for e in earlier if needle.is_in(self.given(e)) or needle.is_in(self.written(e))
        )
        return next(holders, None)

    def gives(self, event: Event, needle: Needle) -> bool:
        """Whether a text came with this event. A match with a field's name is by chance."""
        if not needle.is_in(self.given(event)):
            return False
        if event.call is None or any(map(str.isdigit, needle.text)):
            return True
        fields = self.fields(self.given(event).text)
        return not fields.is_data or bool(fields.holding(needle))

    def uses(self, moment: Moment) -> list[Need]:
        """The values in one reply that the agent can only have read in its request."""
        values = list(_used(moment))
        earlier = self._timeline.before(moment) if values else []
        found: dict[str, Need] = {}
        for whole, codes, use in values:
            for text in filter(None, [whole, *codes]):
                need = found.get(text.lower()) or self._trace(text, use, moment, earlier)
                if need:
                    found[text.lower()] = need
                if need and text == whole:
                    break
        return list(found.values())

    def _trace(self, text: str, use: Use, moment: Moment, earlier: list[Event]) -> Need | None:
        needle, agent = self.needle(text), moment.visit.agent
        if needle.is_in(self._setup(agent)):
            return None
        own = (self.given(e).text for e in earlier if e.call and e.index >= moment.arrival.start)
        if "." in text and _is_rounded_from(text, own):
            return None
        for event in earlier:
            is_written = needle.is_in(self.written(event))
            if is_written and event.visit.agent == agent:
                # It worked this out once, and can do so again.
                return None
            # Another agent's arguments count for an id, but not for a phrase that it composed.
            is_passed_on = is_written and not (event.call and " " in text)
            if is_passed_on or self.gives(event, needle):
                return Need(needle, use, event, moment, self._is_at_stake(needle, moment, earlier))
        return None

    def _is_at_stake(self, needle: Needle, moment: Moment, earlier: list[Event]) -> bool:
        """Not if it came after control last changed hands, since every mode keeps all that."""
        arrival = moment.arrival
        if moment.visit.parent or arrival.returned_from:
            start = arrival.start
        else:
            changes = (event.index for event in reversed(earlier) if event.kind == "handback")
            start = next(changes, 0)
        return not any(needle.is_in(self.given(e)) for e in earlier if e.index >= start)

    def _read_setup(self, agent: str) -> Haystack:
        """The instructions, and the choices and defaults in the agent's own tool schemas."""
        scenario = self._timeline.scenario
        own = {e.call.call for e in self._timeline.events if e.call and e.visit.agent == agent}
        schemas = [tool.parameters for tool in scenario.tools if tool.name in own]
        return Haystack("\n".join([scenario.agent(agent).instructions, *_choices(list(schemas))]))


def _given(event: Event) -> Haystack:
    """What came from outside: the user's words, or a tool's result."""
    if event.call:
        return Haystack(event.call.output)
    return Haystack(event.text if event.kind == "user" else "")


def _written(event: Event) -> Haystack:
    """What an agent wrote: its words, or a call's arguments."""
    if event.call:
        return Haystack(json.dumps(event.call.args, ensure_ascii=False))
    return Haystack(event.text if event.kind in ("text", "answer") else "")


def _used(moment: Moment) -> Iterator[tuple[str, list[str], Use]]:
    """Each value, if it may be a need as a whole, and the ids and figures in it."""
    for action in moment.actions:
        for key, value in argument_values(action.call.args) if action.call else ():
            is_telling = len(value) in _VALUE_LENGTHS and value.lower() not in _COMMON_WORDS
            is_chosen = action.call and _is_keyword(action.call, key, value)
            yield (
                value if is_telling and not is_chosen else "",
                codes_in(value) if " " in value else [],
                "call",
            )
    if moment.words and not moment.is_relay:
        yield "", codes_in(moment.words.text), "answer"
    for child in moment.children:
        yield "", [] if child.query_derived else codes_in(child.query), "query"


def _is_keyword(call: Call, key: str, value: str) -> bool:
    """Words that the agent chose to search by, in whose place others would have done."""
    if codes_in(value) == [value]:
        return False
    is_plain_words = value.islower() and not any(map(str.isdigit, value))
    return key.lower() in _KEYWORD_KEYS or ("search" in call.call.lower() and is_plain_words)


def _is_rounded_from(figure: str, results: Iterable[str]) -> bool:
    """Whether a figure is the short form of one that the agent's own tools have just worked out."""
    whole, _, decimals = figure.replace(",", "").partition(".")
    if not (whole + decimals).isdecimal():
        return False
    longer = re.compile(rf"(?<![\d.]){whole}\.\d{{{len(decimals) + 1},20}}")
    numbers = (number for result in results for number in longer.findall(result))
    return any(f"{float(number):.{len(decimals)}f}" == f"{whole}.{decimals}" for number in numbers)


def codes_in(text: str) -> list[str]:
    words = (word for word in _CODE.findall(text) if re.search(r"[\d@]", word))
    return [word for word in words if not _EVERYDAY.fullmatch(word)]


def argument_values(value: JsonValue, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from argument_values(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from argument_values(item, key)
    elif value is not None and not isinstance(value, bool):
        is_whole = isinstance(value, float) and value.is_integer()
        yield key, str(int(value) if is_whole else value).strip()


def _choices(schema: JsonValue) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from _choices(item)
    elif isinstance(schema, dict):
        for key, item in schema.items():
            is_choice = key in ("enum", "const", "default")
            yield from (
                (value for _, value in argument_values(item)) if is_choice else _choices(item)
            )
