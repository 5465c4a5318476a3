"""Says what a run's requests leave out of the history, by reading those requests.

A log's modes are held against what the app really sent, and a scenario's against all that had
happened. An agent may decide by anything that it reads, so no check of needs can clear a loss.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from ..core.fields import covers, join_path
from ..core.messages import Message
from ..modes import Mode
from ..policy.masking import masked_result
from ..policy.secrets import TAG, Secrets
from ..request import Request
from ..run import Exchange, Run
from ..text.words import counted, listed
from ..timeline import Event, Moment, Timeline
from .alignment import events_in, happened
from .changes import quotes
from .expectations import Expectations
from .findings import Finding
from .request_search import RequestSearch

_BRACKETS = re.compile(r"\[[\w -]+\]")
_TOKEN = re.compile(r"\w+|\S")

Kind = Literal["secret", "field", "part", "result", "message", "image"]
Loss = tuple[Kind, str]
"""A kind of thing that is left out, with its field or its tool if it has one."""


@dataclass(frozen=True)
class LeftOut:
    """What some requests lack.

    `unstated` names the agents that lose more than secrets, and whose needs nobody has stated.
    """

    losses: tuple[Loss, ...] = ()
    unstated: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """As in "nothing", "only secrets" or "9 fields and the results of lookup"."""
        parts = []
        if fields := self._names("field"):
            parts.append(counted(len(fields), "field"))
        for kind, what in (("part", "some text"), ("result", "the results")):
            if tools := self._names(kind):
                whose = tools[0] if len(tools) == 1 else counted(len(tools), "tool")
                parts.append(f"{what} of {whose}")
        if self._names("message"):
            parts.append("earlier messages")
        if self._names("image"):
            parts.append("an image")
        if parts:
            return listed(parts)
        return "only secrets" if self.losses else "nothing"

    @property
    def is_harmless(self) -> bool:
        """Whether nothing goes but secrets."""
        return not _beyond_secrets(self.losses)

    def _names(self, wanted: str) -> list[str]:
        return [name for kind, name in self.losses if kind == wanted]


def added_up(parts: Iterable[LeftOut]) -> LeftOut:
    every = list(parts)
    losses = {loss for each in every for loss in each.losses}
    unstated = {agent for each in every for agent in each.unstated}
    return LeftOut(tuple(sorted(losses)), tuple(sorted(unstated)))


def left_out(
    expectations: Expectations, mode: Mode, run: Run, findings: Iterable[Finding]
) -> LeftOut:
    if mode.is_recorded and not mode.policy:
        return LeftOut()
    reader, timeline = _Reader(expectations, run), expectations.timeline
    without_image = {finding.request for finding in findings if finding.kind == "image"}
    losses: set[Loss] = set()
    unstated: set[str] = set()
    for exchange in run.exchanges:
        lost = set(reader.losses(exchange, exchange.agent))
        if exchange.moment in without_image:
            lost.add(("image", ""))
        losses |= lost
        if _beyond_secrets(lost) and not _has_stated_needs(
            timeline, timeline.moments[exchange.moment]
        ):
            unstated.add(exchange.agent)
    # Nobody can state the needs of a guardrail or a summariser.
    for aside in (each for each in run.asides if each.original):
        lost = set(reader.losses(aside, None))
        losses |= lost
        if _beyond_secrets(lost):
            unstated.add(aside.caller.get("agent") or aside.agent)
    return LeftOut(tuple(sorted(losses)), tuple(sorted(unstated)))


def losses_by_request(expectations: Expectations, run: Run) -> dict[str, set[Loss]]:
    """The texts and fields that each request lacks, by its moment."""
    if run is expectations.recorded:
        return {moment: set() for moment in run.by_moment}
    reader = _Reader(expectations, run)
    return {key: set(reader.losses(each, each.agent)) for key, each in run.by_moment.items()}


def _has_stated_needs(timeline: Timeline, moment: Moment) -> bool:
    """Needs are stated on a delegation, so the first agent goes by those that it has made."""
    stated = {visit.agent for visit in timeline.delegations if visit.step and visit.step.needs}
    if moment.visit.parent:
        return moment.visit.agent in stated
    earlier = {v.agent for v in timeline.delegations if v.moments[0].start < moment.start}
    return bool(earlier & stated)


class _Item(NamedTuple):
    """Words, a call's arguments or a result."""

    kind: str
    text: str
    call_id: str = ""
    tool: str = ""


class _Sent:
    """The items of one request, ready to be looked up."""

    def __init__(self, items: list[_Item]) -> None:
        self.texts = {item.text for item in items if item.kind != "call"}
        self.by_call: dict[tuple[str, str], list[str]] = {}
        for item in items:
            self.by_call.setdefault((item.kind, item.call_id), []).append(item.text)


class _Reader:
    """Compares the requests of one run with what they could have held, each text only once."""

    def __init__(self, expectations: Expectations, run: Run) -> None:
        self._expectations, self._run = expectations, run
        self._quoted = RequestSearch().quoted
        self._message_items = cache(self._read_message)
        self._event_items = cache(_event_items)
        self._edit = cache(self._read_edit)
        self._masked = cache(_masked)
        agents = expectations.timeline.scenario.agents
        rules = [rule for agent in agents for rule in expectations.secrets(agent.name).rules]
        # An agent cannot repeat what is hidden from it, so its words lack its own secrets too.
        self._all_secrets = Secrets(rules, expectations.results)

    def losses(self, exchange: Exchange, agent: str | None) -> Iterator[Loss]:
        """A caller that is no `agent` may be spared every agent's secrets."""
        if exchange.request is exchange.original:
            return
        sent = _Sent(self._items(exchange.request))
        if exchange.original:
            for item in self._items(exchange.original):
                yield from self._lost(agent, item, sent)
            return
        for event in self._events(exchange):
            for item in self._event_items(event):
                yield from self._lost(agent, item, sent)

    def _events(self, exchange: Exchange) -> Iterable[Event]:
        """What a replayed request could have held."""
        timeline, recorded = self._expectations.timeline, self._expectations.recorded
        if recorded:
            real = recorded.by_moment.get(exchange.moment)
            if real is None:
                return []
            if not real.request.is_partial:
                return events_in(timeline, recorded, real)
        earlier = timeline.before(timeline.moments[exchange.moment])
        return [event for event in earlier if event.kind != "query" and happened(event, self._run)]

    def _items(self, request: Request) -> list[_Item]:
        items, tools = [], {}
        for message in request.messages:
            for item in self._message_items(message):
                if item.kind == "call":
                    tools[item.call_id] = item.tool
                items.append(item._replace(tool=tools.get(item.call_id, "")))
        return items

    def _read_message(self, message: Message) -> list[_Item]:
        items = []
        for each in self._quoted(message):
            items += [_Item("words", p.text.strip()) for p in each.parts if p.kind == "text"]
            items += [_Item(p.kind, p.text.strip(), p.call_id, p.name) for p in each.tool_parts]
        return items

    def _lost(self, agent: str | None, item: _Item, sent: _Sent) -> Iterable[Loss]:
        if item.kind == "words":
            return self._lost_words(item.text, sent)
        rivals = sent.by_call.get((item.kind, item.call_id), [])
        if item.text in rivals:
            return []
        if rivals:
            # Ids repeat in real logs, so the nearest counts.
            return min((self._edit(agent, item, rival) for rival in rivals), key=_beyond_secrets)
        return [("result", item.tool or "a tool")]

    def _lost_words(self, text: str, sent: _Sent) -> list[Loss]:
        if not text or text in sent.texts or any(quotes(each, text) for each in sent.texts):
            return []
        masked = self._masked("", text, self._all_secrets)
        if masked != text:
            wanted = _tokens(masked, self._all_secrets)
            if any(_holds(each, wanted) for each in sent.texts):
                return [("secret", "")]
        return [("message", "")]

    def _read_edit(self, agent: str | None, item: _Item, sent: str) -> list[Loss]:
        """What went from a result or from a call's arguments. Spaces and quotes do not count."""
        fields = self._expectations.fields
        is_result = item.kind == "result" and fields(item.text).is_data
        secrets = self._expectations.secrets(agent) if agent and is_result else self._all_secrets
        tool = item.tool if item.kind == "result" else ""
        before, after = (self._masked(tool, text, secrets) for text in (item.text, sent))
        is_masked = before != item.text and after == TAG.sub("", sent)
        losses: list[Loss] = [("secret", "")] if is_masked else []
        if not (fields(before).is_data and fields(after).is_data):
            is_whole = _holds(after, _tokens(before, secrets))
            return losses if is_whole else [("part", item.tool or "a tool")]
        kept = fields(after).values
        for path, values in fields(before).values.items():
            if kept.get(path) == values or any(
                covers(r.path, path) for r in secrets.fields_of(tool)
            ):
                continue
            wanted = _tokens("\n".join(values), secrets)
            is_secret = any(values) and not wanted
            if not is_secret and not (path in kept and _holds("\n".join(kept[path]), wanted)):
                losses.append(("field", join_path((item.tool, *path))))
        return losses


def _event_items(event: Event) -> list[_Item]:
    if event.call:
        arguments = json.dumps(event.call.args, ensure_ascii=False)
        return [
            _Item("call", arguments, event.call_id, event.call.call),
            _Item("result", event.call.output.strip(), event.call_id, event.call.call),
        ]
    is_said = event.kind in ("user", "text", "answer", "query")
    return [_Item("words", event.text.strip())] if is_said else []


def _masked(tool: str, text: str, secrets: Secrets) -> str:
    return TAG.sub("", masked_result(tool, text, secrets) if secrets.rules else text)


def _tokens(masked: str, secrets: Secrets) -> list[str]:
    """The words and signs of a text, but for its labels."""
    plain = _BRACKETS.sub(lambda found: " " if secrets.is_label(found[0]) else found[0], masked)
    return _TOKEN.findall(plain)


def _holds(text: str, tokens: list[str]) -> bool:
    """Whether a text has these in order. A filter may put what it likes in a secret's place."""
    rest = iter(_TOKEN.findall(text))
    return all(token in rest for token in tokens)


def _beyond_secrets(losses: Iterable[Loss]) -> int:
    return sum(kind != "secret" for kind, _ in losses)
