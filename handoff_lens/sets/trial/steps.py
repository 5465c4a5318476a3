"""What a model's answer does, in a form that is equal for two answers that do the same."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from propcache import cached_property

from ...analysis.expectations import NAMELESS
from ...analysis.needs import argument_values
from ...analysis.request_search import RequestSearch
from ...core.messages import Part
from ...core.search import Haystack, Needle
from ...core.transcript import parsed
from ...modes.mode import WITH_POLICY
from ...policy.labels import LABEL, label_key, tagged_label
from ...policy.secrets import Secret
from ...request import Request
from .pairs import Pair

# Without a leading zero, which makes a code of it.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,20})(?:\.\d{1,20})?")


@dataclass(frozen=True)
class NextStep:
    """Either `calls`, each a tool and its arguments, or words with some of the needed `values`."""

    calls: tuple[tuple[str, str], ...] = ()
    values: frozenset[str] = frozenset()


class StepReader:
    """Reads the answers to one pair of requests."""

    def __init__(self, pair: Pair) -> None:
        self._pair, self._expectations = pair, pair.conversation.expectations
        runs = pair.conversation.first, pair.run
        self._transfers = runs[0].transfers | runs[1].transfers
        self._is_rewired = len({run.mode.removesuffix(WITH_POLICY) for run in runs}) > 1
        self._search = RequestSearch()

    def step(self, answer: Sequence[Part]) -> NextStep:
        if calls := [self._call(part) for part in answer if part.kind == "call"]:
            return NextStep(calls=tuple(sorted(calls)))
        return NextStep(values=self._needed_in("\n".join(part.text for part in answer)))

    def invented(self, first: Sequence[Part], other: Sequence[Part]) -> int:
        """The arguments that are nowhere in the other request, where the first used one that is."""
        read = {
            (tool, key)
            for tool, key, value in self._arguments(first)
            if self._holds(self._pair.first.request, value)
        }
        return sum(
            (tool, key) in read and not self._holds(self._pair.other.request, value)
            for tool, key, value in self._arguments(other)
        )

    def _call(self, call: Part) -> tuple[str, str]:
        if receiver := self._receiver(call):
            # Each wiring names this tool in its own way. A query is prose, and only some have one.
            values = [] if self._is_rewired else sorted(self._needed_in(call.text))
            return receiver, json.dumps(values)
        arguments = parsed(call.text.strip() or "{}")
        plain = self._plain(call.text if arguments is None else arguments, call.name)
        return call.name, json.dumps(plain, sort_keys=True)

    def _receiver(self, call: Part) -> str:
        """The agent that a call passes the work to, by a handoff or as a tool. Empty if none."""
        scenario = self._expectations.timeline.scenario
        own = {tool.name for tool in scenario.tools} | dict(self._expectations.results).keys()
        if call.name in own - self._transfers:
            return ""
        agents = [agent.name for agent in scenario.agents]
        named = [agent for agent in agents if _letters(agent) in _letters(call.name)]
        given = [value for _, value in argument_values(parsed(call.text)) if value in agents]
        return max(named or given, key=len, default="")

    def _plain(self, value: Any, tool: str) -> Any:
        """A value as the tool would get it, less its spacing, case and way of writing a number."""
        if isinstance(value, dict):
            return {key: self._plain(each, tool) for key, each in value.items() if each is not None}
        if isinstance(value, list):
            return [self._plain(each, tool) for each in value]
        restored = LABEL.sub(lambda label: self._labels.get((tool, label[0]), label[0]), str(value))
        text = " ".join(restored.split()).casefold()
        return str(Decimal(text).normalize()) if _NUMBER.fullmatch(text) else text

    @cached_property
    def _labels(self) -> dict[tuple[str, str], str]:
        """The value that each tool gets for each label, as `pass_to` allows."""
        key = label_key(is_replay=True)
        return {
            (tool, tagged_label(named, value, key)): value
            for value, rules in self._expectations.held(NAMELESS).items()
            for named in rules
            for rule in rules & set(self._expectations.secrets(self._pair.first.agent).rules)
            if isinstance(rule, Secret) and isinstance(named, Secret)
            for tool in rule.pass_to
        }

    def _needed_in(self, words: str) -> frozenset[str]:
        said = Haystack(words)
        return frozenset(needle.text for needle in self._needed if needle.is_in(said))

    @cached_property
    def _needed(self) -> list[Needle]:
        """The values that the conversation uses here, but for those that must stay hidden."""
        expectations, agent = self._expectations, self._pair.first.agent
        moment = expectations.timeline.moments[self._pair.moment]
        hidden = Haystack("\n".join(expectations.held(agent)))
        needs = (*expectations.needs_at(moment), *expectations.uses(moment))
        return [need.needle for need in needs if not need.needle.is_in(hidden)]

    def _arguments(self, answer: Sequence[Part]) -> Iterator[tuple[str, str, str]]:
        for part in answer:
            if part.kind == "call" and not self._receiver(part):
                values = argument_values(parsed(part.text))
                yield from ((part.name, key, value) for key, value in values if value)

    def _holds(self, request: Request, value: str) -> bool:
        needle = Needle(value)
        return self._search.holds(needle, request) or self._search.in_schemas(needle, request)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
