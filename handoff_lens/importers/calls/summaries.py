"""A summariser's calls, known by a later request that has their reply in place of its history."""

import html
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from ...run import Purpose
from ..log import Item, Reply, Setup, User
from .links import DISTINCTIVE, MASK, MOST_CANDIDATES, Link, Thread, is_masked_copy
from .model_call import ModelCall

_ASKS_FOR_ONE = re.compile(r"summar|condens|compact|recap", re.IGNORECASE)
_CLOSING_TAG = re.compile(r"\s*</\w+>$")
# A summary comes first in a request, or after its first message.
_HEAD = 2


@dataclass(eq=False)
class _Summary:
    text: str
    makers: list[ModelCall] = field(default_factory=list)


class Summaries:
    """Takes the summariser out of a list of calls, and its summaries out of their requests."""

    def __init__(self, calls: list[ModelCall], ordinary: set[ModelCall]) -> None:
        """`ordinary` calls are known to be no summariser's."""
        self._by_ending: dict[str, dict[str, _Summary]] = {}
        self._readers: dict[ModelCall, list[ModelCall]] = {}
        self._shown: dict[ModelCall, str] = {}
        self._newest: deque[_Summary] = deque(maxlen=MOST_CANDIDATES)
        self._masked: dict[str, _Summary] = {}
        read = []
        for call in calls:
            read.append(self._without_summaries(call) if self._by_ending else call)
            if call not in ordinary and call.reply and may_summarise(call):
                text = call.reply.text.strip()
                alike = self._by_ending.setdefault(_ending(text), {})
                alike.setdefault(text, _Summary(text)).makers.append(call)
                self._newest.appendleft(alike[text])
        pairs = zip(calls, read, strict=True)
        self.rest = [changed for call, changed in pairs if call not in self._readers]

    def place(self, threads: list[Thread]) -> set[ModelCall]:
        """Put each summariser's call beside its first reader, and give those that have none."""
        if not self._readers:
            return set()
        homes = {link.call: (thread, link) for thread in threads for link in thread.links}
        unplaced = set()
        for maker, readers in self._readers.items():
            if link := self._first_reader(maker, [homes[r] for r in readers if r in homes]):
                add_aside(link, maker, "summary")
            else:
                unplaced.add(maker)
        return unplaced

    def _first_reader(self, maker: ModelCall, readers: list[tuple[Thread, Link]]) -> Link | None:
        """The first request to hold a summary, in the thread whose words were summarised."""
        if maker.trace and (own := [link for _, link in readers if link.call.trace == maker.trace]):
            return own[0] if maker.aside or own[0].call.inputs else None
        firsts = {thread: link for thread, link in reversed(readers) if link is not thread.links[0]}
        shown = self._shown_to(maker)
        quoted = {
            thread: sum(len(text) > 1 and text in shown for _, text in thread.seen)
            for thread in firsts
        }
        most = max(quoted.values(), default=0)
        best = [thread for thread in firsts if quoted[thread] == most]
        return firsts[best[0]] if most and len({each.story for each in best}) == 1 else None

    def _without_summaries(self, call: ModelCall) -> ModelCall:
        instructions, head = call.setup.instructions, call.inputs[:_HEAD]
        written = self._found_in(instructions)
        found = list(written.values())
        for text in written:
            before, _, after = instructions.partition(text)
            instructions = before.rstrip().rpartition("\n\n")[0] + after
        kept = []
        for place, item in enumerate(head):
            is_words = isinstance(item, User) or (isinstance(item, Reply) and place == 0)
            held = list(self._found_in(_words(item)).values()) if is_words else []
            found += held
            kept += [] if held else [item]
        makers = [
            maker
            for summary in found
            for maker in summary.makers[-MOST_CANDIDATES:]
            if maker.conversation == call.conversation
        ]
        if not makers:
            return call
        changed = replace(
            call,
            setup=replace(call.setup, instructions=instructions),
            inputs=[*kept, *call.inputs[_HEAD:]],
            summarised=self._shown_to(makers[-1]) if len(makers) == 1 else "",
        )
        for maker in makers:
            readers = self._readers.setdefault(maker, [])
            readers += [changed] if len(readers) < MOST_CANDIDATES else []
        return changed

    def _found_in(self, text: str) -> dict[str, _Summary]:
        """The summaries in a text, each by the words in which it stands there."""
        return {each.text: each for each in self._whole_in(text)} or self._masked_in(text)

    def _masked_in(self, text: str) -> dict[str, _Summary]:
        """The app's policy may have masked a summary on its way to its reader."""
        for tail in _tails(_CLOSING_TAG.sub("", text.rstrip())) if MASK.search(text) else ():
            if len(MASK.sub("", tail)) < DISTINCTIVE:
                break
            copied = (each for each in self._newest if is_masked_copy(tail, each.text))
            if summary := self._masked.get(tail) or next(copied, None):
                self._masked[tail] = summary
                return {tail: summary}
        return {}

    def _whole_in(self, text: str) -> Iterator[_Summary]:
        for ending in dict.fromkeys(map(_ending, text.splitlines())):
            if alike := self._by_ending.get(ending):
                exact = next((alike[tail] for tail in _tails(text) if tail in alike), None)
                newest = islice(reversed(alike.values()), MOST_CANDIDATES)
                yield from [exact] if exact else (each for each in newest if each.text in text)

    def _shown_to(self, maker: ModelCall) -> str:
        if maker not in self._shown:
            words = map(_words, [maker.setup, *maker.inputs])
            self._shown[maker] = html.unescape("\n".join(words))
        return self._shown[maker]


def add_aside(link: Link, aside: ModelCall, purpose: Purpose) -> None:
    if aside.reply:
        link.asides += (*aside.reply.asides, replace(aside.reply, asides=(), purpose=purpose))
    link.call.notes.add(
        "Calls of a summariser, a guardrail or the like are no part of the conversation. They "
        "count in the recorded tokens and cost, and no replay makes them"
    )


def may_summarise(call: ModelCall) -> bool:
    if call.reply is None or call.reply.calls or call.setup.tools or call.reply.choice:
        return False
    if call.aside:
        return bool(call.reply.text.strip())
    asked = call.setup.instructions, call.prompt.text if call.prompt else ""
    return len(call.reply.text) >= DISTINCTIVE and any(map(_ASKS_FOR_ONE.search, asked))


def _tails(text: str) -> Iterator[str]:
    """Most apps put a heading before the summary, and nothing after it."""
    return (text[match.end() :].strip() for match in islice(re.finditer(r"^|\n|: ", text), 8))


def _ending(text: str) -> str:
    last_line = text.rstrip().rpartition("\n")[2]
    return _CLOSING_TAG.sub("", last_line[-100:])[-DISTINCTIVE:].strip()


def _words(item: Item) -> str:
    return item.instructions if isinstance(item, Setup) else item.text
