"""Calls sorted into threads, in each of which a request goes on from the reply before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..decode.values import as_text
from ..log import Item, Reply, Result, ToolCall, User
from ..messages.transfers import target_of
from .model_call import ModelCall

Mark = tuple[str, str]

# Shorter ids and texts are likely to be the same by chance.
_DISTINCTIVE = 20
_RIVALS = 50


@dataclass(eq=False)
class Link:
    """A call, and the items of its request that no earlier call had."""

    index: int
    call: ModelCall
    news: list[Item]
    brief: str = ""

    def items(self) -> list[Item]:
        reply = self.call.reply
        said = [replace(reply, brief=self.brief)] if reply else []
        return [*self.news, self.call.setup, *said]


@dataclass(eq=False)
class Thread:
    links: list[Link] = field(default_factory=list)
    seen: set[Mark] = field(default_factory=set)
    waiting: dict[str, ToolCall] = field(default_factory=dict)
    """Calls without a result so far, by id."""
    tips: set[Mark] = field(default_factory=set)
    """What the next request may end on."""


def thread_calls(calls: list[ModelCall]) -> list[Thread]:
    sorter = _Sorter()
    for index, call in enumerate(calls):
        sorter.add(index, call)
    return sorter.threads


def marks_of(item: Item) -> list[Mark]:
    """What an item is known by when a later request repeats it."""
    if isinstance(item, Reply):
        calls = [("call", call.id or f"{call.name} {as_text(call.args)}") for call in item.calls]
        return [*calls, ("text", item.text.strip())] if item.text or not calls else calls
    if isinstance(item, Result):
        return [("call", item.call_id)]
    return [("user", item.text.strip())] if isinstance(item, User) else []


def is_given(call: ToolCall, prompt: User | None) -> bool:
    """Whether a user message is a call's input."""
    words = prompt.text.strip() if prompt else ""
    return bool(words) and any(as_text(value).strip() == words for value in call.args.values())


class _Sorter:
    def __init__(self) -> None:
        self.threads: list[Thread] = []
        self._tips: dict[Mark, dict[Thread, None]] = {}
        self._stored: dict[str, Thread] = {}

    def add(self, index: int, call: ModelCall) -> None:
        if thread := self._stored.get(call.follows):
            link = Link(index, call, list(call.inputs))
        elif found := self._by_history(call):
            thread, position = found
            link = Link(index, call, _news(thread, call, position))
        elif thread := self._by_handoff(index, call):
            link = Link(index, call, _news(thread, call, len(call.inputs)), _brief(thread, call))
        else:
            thread, link = Thread(), Link(index, call, list(call.inputs))
            self.threads.append(thread)
            if call.follows and call.follows != call.response_id:
                call.notes.add("Earlier messages are stored at OpenAI, and are not in the file")
        self._extend(thread, link)

    def _by_history(self, call: ModelCall) -> tuple[Thread, int] | None:
        for position, mark in _anchors(call.inputs):
            if not self._tips.get(mark):
                continue
            rivals = list(self._tips[mark])[: -_RIVALS - 1 : -1]
            users = [item for item in call.inputs[:position] if isinstance(item, User)]
            asked = {mark for user in users[:1] + users[-1:] for mark in marks_of(user)}
            sure = rivals[0] if mark[0] == "call" and len(mark[1]) >= _DISTINCTIVE else None
            if thread := next((each for each in rivals if asked <= each.seen), sure):
                return None if _forks(thread, call.inputs[position:]) else (thread, position + 1)
        return None

    def _by_handoff(self, index: int, call: ModelCall) -> Thread | None:
        """A filter may hide the handoff, and all else, from the agent that receives it."""
        for thread in self.threads[: -_RIVALS - 1 : -1]:
            last = thread.links[-1]
            if last.call.setup == call.setup or last.call.trace != call.trace:
                continue
            handoffs = [each for each in thread.waiting.values() if target_of(each)]
            if any(is_given(each, call.prompt) for each in handoffs):
                return thread
            latest = last.call.reply.calls if last.call.reply else ()
            known = last.index == index - 1 or not _brief(thread, call)
            if known and any(map(target_of, latest)):
                return thread
        return None

    def _extend(self, thread: Thread, link: Link) -> None:
        call = link.call
        thread.links.append(link)
        if call.prompt:
            thread.seen.update(marks_of(call.prompt))
        for item in link.items():
            thread.seen.update(marks_of(item))
            if isinstance(item, Result):
                thread.waiting.pop(item.call_id, None)
            elif isinstance(item, User):
                thread.waiting.clear()
            elif isinstance(item, Reply):
                thread.waiting.update({each.id: each for each in item.calls if each.id})
        if call.response_id:
            self._stored[call.response_id] = thread
        if call.reply:
            open_calls = {("call", key) for key in list(thread.waiting)[-_RIVALS:]}
            self._set_tips(thread, {*marks_of(call.reply), *open_calls})

    def _set_tips(self, thread: Thread, tips: set[Mark]) -> None:
        for mark in thread.tips:
            del self._tips[mark][thread]
        for mark in tips:
            self._tips.setdefault(mark, {})[thread] = None
        thread.tips = tips


def _anchors(inputs: list[Item]) -> Iterator[tuple[int, Mark]]:
    """Where a request may repeat an earlier reply, from its end."""
    for position in reversed(range(len(inputs))):
        yield from ((position, mark) for mark in marks_of(inputs[position]))
    # One agent's answer may be passed to the next as a user message.
    for position in reversed(range(len(inputs))):
        item = inputs[position]
        if isinstance(item, User) and (item.name or len(item.text) >= _DISTINCTIVE):
            yield position, ("text", item.text.strip())


def _forks(thread: Thread, rest: list[Item]) -> bool:
    """A question in place of the awaited results starts a sub-agent that was given the history."""
    kinds = set(map(type, rest))
    last = thread.links[-1].call.reply
    return bool(last and last.calls) and User in kinds and Result not in kinds


def _news(thread: Thread, call: ModelCall, start: int) -> list[Item]:
    """What follows `start`, and the results before it that the thread still waits for."""
    results = {
        item.call_id: item
        for item in call.inputs[:start]
        if isinstance(item, Result) and item.call_id in thread.waiting
    }
    later = [item for item in call.inputs[start:] if _is_new(thread, item)]
    return [*results.values(), *later]


def _is_new(thread: Thread, item: Item) -> bool:
    if isinstance(item, Reply):
        return marks_of(item)[0] not in thread.seen
    if isinstance(item, Result):
        closed = marks_of(item)[0] in thread.seen and item.call_id not in thread.waiting
        return not (item.call_id and closed)
    if isinstance(item, User):
        passed_on = item.name and ("text", item.text.strip()) in thread.seen
        handoffs = filter(target_of, thread.waiting.values())
        return not passed_on and not any(is_given(each, item) for each in handoffs)
    return True


def _brief(thread: Thread, call: ModelCall) -> str:
    prompt = call.prompt
    return prompt.text if prompt and marks_of(prompt)[0] not in thread.seen else ""
