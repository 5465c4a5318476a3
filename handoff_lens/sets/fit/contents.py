"""Sorts the fields of tool results into bulk, and what an agent may decide by."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...analysis.expectations import Expectations
from ...core.fields import Path, is_structured

WHOLE: Path = ()
"""The one field of a result that is plain text."""
LONG_TEXT, _LONG_LIST = 60, 10
"""In characters, and in the values that one result has for a field."""
# A status has few values, and so repeats itself down a long list.
_MOST_STATUSES = 8
_STATUS_KEY = re.compile(r"status|state$|error|reason|warning|alert|flag|verdict", re.IGNORECASE)
_FLAGS = {"true", "false", "yes", "no"}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# Digits with a sign, a unit or a month's name: an amount, a date or a time.
_FIGURE = re.compile(
    rf"(?:[a-z]{{3,9}},? )??(?:{_MONTH} )?[-+$€£¥]{{0,2}}\d(?:[\d\W]|(?<=\d)[te]|{_MONTH})*"
    r"(?:[a-z]{1,7}\b[\d\W]*){0,2}",
    re.IGNORECASE,
)
_ID = re.compile(r"(?=.*\d)\S+")
_QUESTION = re.compile(r"^(?:is|has|can)(?=[_A-Z])")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


@dataclass
class Contents:
    """What the results of one tool held.

    `characters` is the size of each field. A field is `bulky` if some result had a long text or
    a long list there, and `deciding` if some result gave a reason to keep it all the same.
    """

    results: int = 0
    characters: Counter[Path] = field(default_factory=Counter)
    bulky: set[Path] = field(default_factory=set)
    deciding: set[Path] = field(default_factory=set)

    def add(self, other: "Contents") -> None:
        self.results += other.results
        self.characters.update(other.characters)
        self.bulky |= other.bulky
        self.deciding |= other.deciding


class Mentions:
    """Finds a name in texts however it is spelled: `fareRules` is in "each fare rule"."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = f" {' '.join(word for text in texts for word in _words(text))} "

    def has(self, name: str) -> bool:
        # `is_refundable` is meant by "if it is refundable", and also by "a refundable fare".
        phrase = " ".join(_words(_QUESTION.sub("", name)))
        # Some scripts put no spaces between words.
        return bool(phrase) and (f" {phrase} " if phrase.isascii() else phrase) in self._text


def contents_of(output: str, expectations: Expectations, mentions: Mentions) -> Contents:
    fields, contents = expectations.fields(output), Contents(1)
    if not fields.is_data:
        contents.characters[WHOLE] = len(output)
        is_bulk = len(output) >= LONG_TEXT * _LONG_LIST and not is_structured(output)
        (contents.bulky if is_bulk else contents.deciding).add(WHOLE)
        return contents
    agents = expectations.timeline.scenario.agents
    for path, values in fields.values.items():
        contents.characters[path] = sum(len(value) + len("".join(path[-1:])) for value in values)
        filled = [value for value in values if value]
        # A rule's path is written into the policy, so it must not spell out a secret.
        tells_a_secret = any(expectations.secrets(a.name).find(" ".join(path)) for a in agents)
        if tells_a_secret or any(map(mentions.has, path)) or _may_decide(path, filled):
            contents.deciding.add(path)
        elif len(filled) >= _LONG_LIST or (filled and min(map(len, filled)) >= LONG_TEXT):
            contents.bulky.add(path)
    return contents


def instructions_of(expectations: Expectations, agent: str) -> Iterator[str]:
    yield expectations.timeline.scenario.agent(agent).instructions
    exchanges = expectations.recorded.exchanges if expectations.recorded else ()
    # A log's instructions may change from one request to the next.
    sent = {m for each in exchanges if each.agent == agent for m in each.request.messages}
    yield from (part.text for message in sent if message.is_instructions for part in message.parts)


def setup_of(expectations: Expectations) -> Iterator[str]:
    """Every agent's instructions, and each tool's description and arguments."""
    scenario = expectations.timeline.scenario
    for agent in scenario.agents:
        yield from instructions_of(expectations, agent.name)
    for tool in scenario.tools:
        yield tool.description
        yield json.dumps((tool.parameters or {}).get("properties"), ensure_ascii=False)


def _may_decide(path: Path, values: list[str]) -> bool:
    """Whether a field holds a flag, a status, a number or a date."""
    if any(map(_STATUS_KEY.search, path)):
        return True
    short = [value for value in values if len(value) < LONG_TEXT]
    if any(value.lower() in _FLAGS or _FIGURE.fullmatch(value) for value in short):
        return True
    # A few ids are a list that happens to be short this time.
    are_ids = len(values) < _LONG_LIST and all(map(_ID.fullmatch, short))
    return 0 < len(set(short)) <= _MOST_STATUSES and not are_ids


def _words(text: str) -> list[str]:
    return [word.lower().removesuffix("s") for word in _WORD.findall(text)]
