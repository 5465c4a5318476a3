"""Applies one agent's rules to the messages of one request."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..core.fields import is_structured, only, read_data, split_path, write_data
from . import items
from .history import Call, Entry, History
from .items import Item
from .masking import masked, masked_result, masked_text
from .rules import ANY, Cut, Rules, ToolRule
from .secrets import CLIPPED, DROPPED, Secrets

_TRANSFER = re.compile(r"transfer_(?:back_)?to_(.+)")
_PREVIEW = re.compile(r"(?:_use)?_preview.*")


@dataclass(frozen=True)
class Applied:
    """`messages` has a place for each message that came in, with None where it went."""

    messages: list[Item | None]
    instructions: str | None = None

    @property
    def kept(self) -> list[Item]:
        return [message for message in self.messages if message is not None]


def plain_name(name: str) -> str:
    """`Billing Agent` and `billing_agent` are one agent, since frameworks respell names."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def is_transfer(tool: str) -> bool:
    return bool(_TRANSFER.fullmatch(tool))


def apply_rules(
    rules: Rules,
    agent: str,
    messages: list[Item],
    own_tools: Collection[str] | None = None,
    instructions: str | None = None,
) -> Applied:
    if rules == _NO_RULES:
        return Applied(list(messages), instructions)
    history = History(messages)
    secrets = Secrets(rules.must_not_see, history.results())
    own = _own_tools(history.entries, agent) if own_tools is None else own_tools
    # The calls of the hosted tool computer_use_preview are of the type computer_call.
    own = {*own, *(_PREVIEW.sub("", tool) for tool in own)}
    edit = _Edit(rules, own, secrets, history.entries)
    mask = partial(masked_text, secrets=secrets)
    closed = history.closed(edit.edited(), mask)
    if _ends_badly(closed, messages):
        closed = history.closed(edit.edited(ending=True), mask)
    return Applied(closed, instructions and mask(instructions))


_NO_RULES = Rules()


def _ends_badly(closed: list[Item | None], messages: list[Item]) -> bool:
    kept = (each for each in reversed(closed) if each and not items.is_instructions(each))
    last = next(kept, None)
    return last is None or (items.is_answer(last) and not items.is_answer(messages[-1]))


def _own_tools(entries: list[Entry], agent: str) -> set[str]:
    """Where nobody says which tools an agent has, they are those that it is seen to call."""
    me, own = plain_name(agent), set()
    holder, latest = "", set[str]()
    for entry in entries:
        if items.is_user(entry.item):
            latest = set()
        for call in entry.calls:
            if transfer := _TRANSFER.fullmatch(call.tool):
                holder, latest = plain_name(transfer[1]), set()
            elif plain_name(call.speaker or holder) == me:
                own.add(call.tool)
            elif not call.speaker and entry.line is None:
                latest.add(call.tool)
    return own | latest


class _Edit:
    """Decides what becomes of each entry."""

    def __init__(
        self, rules: Rules, own: Collection[str], secrets: Secrets, entries: list[Entry]
    ) -> None:
        self._rules, self._own, self._secrets, self._entries = rules, own, secrets, entries
        users = [index for index, entry in enumerate(entries) if items.is_user(entry.item)]
        start = users[-rules.turns] if rules.turns and len(users) > rules.turns else 0
        earlier = entries[: users[-1]] if users else []
        spoken = [
            entry for entry in earlier if rules.answers != "all" and items.has_words(entry.item)
        ]
        self._old = {each for each in entries[:start] if not items.is_instructions(each.item)}
        self._silenced = set({"all": [], "last": spoken[:-1], "none": spoken}[rules.answers])
        self._gone = {
            call
            for entry in entries
            for call in (*entry.calls, *entry.answers)
            if entry in self._old or self._rule(call) == "drop"
        }
        # Within one message a call is known only by its id, so those that share one go together.
        for entry in entries:
            if len(entry.calls) > 1:
                ids = {call.id for call in entry.calls if call in self._gone}
                self._gone.update(call for call in entry.calls if call.id in ids)

    def edited(self, *, ending: bool = False) -> list[Item | None]:
        """With `ending`, the last call stays without its result, for the request to end on."""
        last = self._entries[-1] if ending and self._entries else None
        stubs = set((last.answers or last.calls)[-1:]) & self._gone if last else set()
        for entry in self._entries if stubs else ():
            if stubs & set(entry.calls):
                ids = {stub.id for stub in stubs}
                stubs |= {call for call in entry.calls if call.id in ids}
        gone = self._gone - stubs
        kept = [self._kept(entry, gone) for entry in self._entries]
        kept = items.with_their_reasoning(kept, [entry.item for entry in self._entries])
        pairs = zip(self._entries, kept, strict=True)
        return [item and self._rewritten(entry, item, stubs) for entry, item in pairs]

    def _rule(self, call: Call) -> ToolRule:
        if call.tool in self._rules.tools:
            return self._rules.tools[call.tool]
        # A transfer tells an agent that it is in charge, and may carry its task.
        if call.tool in self._own or is_transfer(call.tool):
            return "keep"
        return self._rules.tools.get(ANY, "keep")

    def _kept(self, entry: Entry, gone: set[Call]) -> Item | None:
        if entry in self._old:
            return None
        calls = entry.calls + entry.answers
        ids = {call.id for call in calls if call in gone} if calls else ()
        if ids or entry in self._silenced:
            return items.without(entry.item, ids, words=entry in self._silenced)
        return entry.item

    def _rewritten(self, entry: Entry, item: Item, stubs: set[Call]) -> Item:
        if not entry.answers or not items.results_of(item):
            return self._masked(item)
        calls = {call.id: call for call in entry.answers}

        def rewrite(call_id: str, content: Any) -> Any:
            if calls[call_id] in stubs:
                return DROPPED
            return items.with_text(content, self._result(calls[call_id], items.text_of(content)))

        item = items.with_results(item, rewrite)
        is_plain = isinstance(item.get("output", item.get("content")), str)
        return item if is_plain else self._masked(item)

    def _masked(self, item: Item) -> Item:
        if not self._secrets.rules:
            return item
        hidden: Item = masked(item, self._secrets)
        if isinstance(item.get("content"), list) and hidden != item:
            # Signed thinking cannot be edited, so a block that holds a secret goes whole.
            pairs = zip(item["content"], hidden["content"], strict=True)
            blocks = [new for old, new in pairs if old == new or not _is_signed(old)]
            hidden["content"] = blocks or DROPPED
        return hidden

    def _result(self, call: Call, text: str) -> str:
        rule = self._rule(call)
        cut = rule if isinstance(rule, Cut) else None
        if cut and cut.fields is not None and is_structured(text):
            text = _with_fields(text, cut.fields, cut.clip)
        # Masked first, or a clip could leave half of a card number that no rule would find.
        text = masked_result(call.tool, text, self._secrets) if self._secrets.rules else text
        return self._clipped(call.tool, text, cut.clip) if cut and cut.clip else text

    def _clipped(self, tool: str, text: str, length: int) -> str:
        if len(text.removesuffix(CLIPPED)) <= length or text == DROPPED:
            return text
        while length > 0:
            clipped = text[:length] + CLIPPED
            # The new end can make a match, as when 1423 becomes 142, or data can no longer be read.
            hits = self._secrets.find(clipped) or self._secrets.after_keys(tool, clipped)
            if not hits:
                return clipped
            length = min(hits[0].start, length - 1)
        return DROPPED


def _is_signed(block: object) -> bool:
    return isinstance(block, dict) and "signature" in block


def _with_fields(text: str, fields: list[str], clip: int | None) -> str:
    data = read_data(text)
    if data is not None:
        return write_data(only(data, [split_path(each) for each in fields]))
    # Data that cannot be read cannot be filtered, unless it is this very rule that cut it short.
    is_ours = clip is not None and text.endswith(CLIPPED) and len(text) <= clip + len(CLIPPED)
    return text if is_ours else DROPPED
