"""A thread of calls, in which each request goes on from the reply before it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..decode.values import as_text
from ..log import Item, Reply, Setup, ToolCall, ToolResult, User
from ..messages.transfers import target_of
from .model_call import ModelCall

Mark = tuple[str, str]

# Shorter ids and texts are likely to be the same by chance.
DISTINCTIVE = 20
# How many candidates are weighed for one call, which keeps the work linear.
MOST_CANDIDATES = 50
# What a policy puts in place of a forbidden value, such as `[card]`.
MASK = re.compile(r"\[[\w -]{1,50}\]")


@dataclass(eq=False, slots=True)
class Link:
    """A call, and the items of its request that no earlier call had."""

    index: int
    call: ModelCall
    news: list[Item]
    brief: str = ""
    asides: tuple[Reply, ...] = ()
    """The replies to calls that were made for this one, such as a summariser's."""

    def items(self) -> list[Item]:
        if self.call.reply is None:
            return [*self.news, self.call.setup]
        reply = self.call.reply
        if self.brief or self.asides:
            reply = replace(reply, brief=self.brief, asides=reply.asides + self.asides)
        return [*self.news, self.call.setup, reply]


@dataclass(eq=False, slots=True)
class Thread:
    links: list[Link] = field(default_factory=list)
    seen: set[Mark] = field(default_factory=set)
    waiting: dict[str, ToolCall] = field(default_factory=dict)
    """Calls without a result so far, by id."""
    tips: tuple[Mark, ...] = ()
    """What the next request may end on."""
    story: int = 0
    """A hash of all that was said. Threads with the same hash are interchangeable."""

    @property
    def last(self) -> ModelCall:
        return self.links[-1].call

    def extend(self, link: Link) -> None:
        call, items = link.call, link.items()
        self.links.append(link)
        self.story = hash((self.story, link.brief, story_of(items)))
        if call.prompt:
            self.seen.update(marks_of(call.prompt))
        for item in items:
            self.seen.update(facts_of(item))
            if isinstance(item, ToolResult):
                self.waiting.pop(item.call_id, None)
            elif isinstance(item, User):
                self.waiting.clear()
            elif isinstance(item, Reply):
                self.waiting.update({each.id: each for each in item.calls if each.id})
        if call.reply:
            tips = [
                *marks_of(call.reply),
                *(("call", key) for key in list(self.waiting)[-MOST_CANDIDATES:]),
            ]
            # A router's choice seldom enters the history, which then ends as it did before.
            earlier = self.tips[-MOST_CANDIDATES:] if call.reply.choice else ()
            self.tips = tuple(dict.fromkeys([*earlier, *tips]))

    def knows(self, user: User) -> bool:
        """Whether these words were said in it. An agent's answer may come back as a user's."""
        words = user.text.strip()
        return ("user", words) in self.seen or ("text", words) in self.seen

    def has_seen_results(self, items: list[Item]) -> bool:
        """Whether every tool result among the items may be this thread's own."""
        return all(
            ("call", item.call_id) in self.seen or ("result", item.text) in self.seen
            for item in items
            if isinstance(item, ToolResult)
        )

    def repeated_length(self, items: list[Item]) -> int:
        """How many of the items, from the first on, were just so in its last request."""
        pairs = enumerate(zip(self.last.inputs, items, strict=False))
        differing = (at for at, (old, new) in pairs if old is not new and old != new)
        return next(differing, min(len(self.last.inputs), len(items)))

    def link(self, index: int, call: ModelCall, start: int) -> Link:
        """The link for a call whose inputs before `start` repeat this thread."""
        if self.last.reply and self.last.reply.choice:
            start = max(start, self.repeated_length(call.inputs))
        results = {
            item.call_id: item
            for item in call.inputs[:start]
            if isinstance(item, ToolResult) and item.call_id in self.waiting
        }
        later = [item for item in call.inputs[start:] if self._is_new(item)]
        return Link(index, call, [*results.values(), *later])

    def _is_new(self, item: Item) -> bool:
        if isinstance(item, Reply):
            answer = self.last.reply.text if self.last.reply else ""
            if not item.calls and is_masked_copy(item.text.strip(), answer.strip()):
                return False
            return marks_of(item)[0] not in self.seen
        if isinstance(item, ToolResult):
            closed = marks_of(item)[0] in self.seen and item.call_id not in self.waiting
            return not (item.call_id and closed)
        if isinstance(item, User):
            passed_on = item.name and ("text", item.text.strip()) in self.seen
            calls = self.last.reply.calls if self.last.reply else ()
            # A user cannot speak between a handoff and the request that follows it.
            if item == self.last.prompt and any(map(target_of, calls)):
                return False
            handoffs = filter(target_of, self.waiting.values())
            return not passed_on and not any(is_given(each, item) for each in handoffs)
        return True


def marks_of(item: Item) -> list[Mark]:
    """What an item is known by when a later request repeats it."""
    if isinstance(item, Reply):
        calls = [("call", call.id or f"{call.name} {as_text(call.args)}") for call in item.calls]
        return [*calls, ("text", item.text.strip())] if item.text or not calls else calls
    if isinstance(item, ToolResult):
        return [("call", item.call_id)]
    return [("user", item.text.strip())] if isinstance(item, User) else []


def facts_of(item: Item) -> list[Mark]:
    """An item's marks, and what else in it may tell one conversation from another."""
    if isinstance(item, Reply):
        return [*marks_of(item), *(("tool", call.name) for call in item.calls)]
    if isinstance(item, ToolResult):
        return [*marks_of(item), ("result", item.text)]
    return [("setup", item.instructions)] if isinstance(item, Setup) else marks_of(item)


def story_of(items: Iterable[Item]) -> int:
    """A hash of what the items say, without their ids."""
    said: list[object] = []
    for item in items:
        if isinstance(item, User):
            said += [value for part in item.parts for value in part.values()]
        else:
            said.append(item.instructions if isinstance(item, Setup) else item.text)
        if isinstance(item, Reply):
            said += [(call.name, repr(call.args)) for call in item.calls]
    return hash(tuple(said))


def is_given(call: ToolCall, prompt: User | None) -> bool:
    """Whether a user message is a call's input."""
    words = prompt.text.strip() if prompt else ""
    return bool(words) and words in inputs_of(call)


def inputs_of(call: ToolCall) -> list[str]:
    return [as_text(value).strip() for value in call.args.values()]


def is_masked_copy(text: str, original: str) -> bool:
    """Whether the text is the original with masks in place of some of its values."""
    pieces = MASK.split(text)
    if len(pieces) == 1 or not original.startswith(pieces[0]):
        return False
    done = len(pieces[0])
    for piece in pieces[1:-1]:
        found = original.find(piece, done)
        if found == -1:
            return False
        done = found + len(piece)
    return original.endswith(pieces[-1], done)
