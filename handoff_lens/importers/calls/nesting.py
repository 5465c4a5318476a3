"""Threads that are really the work of an agent which another one called as a tool."""

from dataclasses import replace

from ...core import limits
from ...core.errors import too_deep
from ..log import Item, Notes, Reply, User
from .callers import Callers
from .links import Link, Thread

_EMPTY = "Replies in which no words and no call were found were read as empty"
_UNANSWERED = "A call that failed, or has no response that can be read, was left out"


class Nesting:
    """Takes each nested conversation out of its thread, and writes it into its call."""

    def __init__(self, threads: list[Thread]) -> None:
        self._work: dict[int, list[list[Link]]] = {}
        runs = sorted(((t, run) for t in threads for run in _runs(t)), key=lambda r: r[1][0].index)
        callers = Callers(threads, [run for _, run in runs])
        taken: set[Link] = set()
        for thread, run in runs:
            if caller := callers.claim(thread, run):
                self._work.setdefault(id(caller), []).append(run)
                taken.update(run)
        left = ([link for link in thread.links if link not in taken] for thread in threads)
        self.outer: list[list[Link]] = [links for links in left if links]
        """The links of each thread that no call has claimed."""

    def items(self, links: list[Link], notes: Notes, depth: int = 0) -> list[Item]:
        if 2 * depth > limits.NESTING:
            raise too_deep()
        items = []
        for link in _with_unanswered(links, notes):
            notes.update(link.call.notes)
            items += [self._filled(item, notes, depth) for item in link.items()]
        return items

    def _filled(self, item: Item, notes: Notes, depth: int) -> Item:
        if not isinstance(item, Reply):
            return item
        calls = []
        for call in item.calls:
            runs = self._work.get(id(call), ())
            work = tuple(self._nested(run, item.agent, notes, depth) for run in runs)
            calls.append(replace(call, work=work))
        return replace(item, calls=tuple(calls))

    def _nested(self, run: list[Link], caller: str, notes: Notes, depth: int) -> tuple[Item, ...]:
        assert run[0].call.prompt is not None
        # Whatever came before the query is history that the caller passed along.
        first = replace(run[0], news=[run[0].call.prompt])
        items = self.items([first, *run[1:]], notes, depth + 1)
        # A tracer gives a nameless agent the name of the one that it runs inside.
        return tuple(
            replace(item, agent="") if isinstance(item, Reply) and item.agent == caller else item
            for item in items
        )


def _with_unanswered(links: list[Link], notes: Notes) -> list[Link]:
    """A request that failed was sent all the same, so it stays beside the last reply before it."""
    links = list(links)
    host = next((at for at, link in enumerate(links) if link.call.reply), None)
    for at, link in enumerate(links):
        if reply := link.call.reply:
            host = at
            if not (reply.text or reply.calls):
                notes.count(_EMPTY, link.call.reply_key, link.index)
            continue
        notes.count(_UNANSWERED, link.call.reply_key, link.index)
        if host is not None and link.call.unanswered:
            aside = Reply(sent=link.call.unanswered, purpose="other")
            links[host] = replace(links[host], asides=(*links[host].asides, aside))
    return links


def _runs(thread: Thread) -> list[list[Link]]:
    """A thread cut at each user message, since an agent that is a tool may keep its history."""
    runs: list[list[Link]] = []
    for link in thread.links:
        if not runs or any(isinstance(item, User) for item in link.news):
            runs.append([])
        runs[-1].append(link)
    return runs
