"""Threads that are really the work of an agent which another one called as a tool."""

from dataclasses import dataclass, replace

from ... import limits
from ..decode.values import as_text, too_deep
from ..log import Item, Notes, Reply, Result, ToolCall, User
from ..messages.content import loose_object
from .threads import Link, Thread, is_given

_RIVALS = 200


@dataclass(eq=False)
class _Opening:
    """A tool call, and the stretch of the file during which it was under way."""

    thread: Thread
    link: Link
    call: ToolCall
    result: str | None
    until: int | None = None


class Nesting:
    """Takes each nested conversation out of its thread, and writes it into its call."""

    def __init__(self, threads: list[Thread]) -> None:
        self._work: dict[int, list[Link]] = {}
        openings = sorted((o for t in threads for o in _openings(t)), key=lambda o: o.link.index)
        runs = sorted(((t, run) for t in threads for run in _runs(t)), key=lambda r: r[1][0].index)
        taken: set[Link] = set()
        live: list[_Opening] = []
        openings.reverse()
        for thread, run in runs:
            while openings and openings[-1].link.index < run[0].index:
                live.append(openings.pop())
            live = [o for o in live if o.until is None or o.until > run[0].index][-_RIVALS:]
            if caller := _caller([o for o in live if o.thread is not thread], run):
                live.remove(caller)
                self._work[id(caller.call)] = run
                taken.update(run)
        left = ([link for link in thread.links if link not in taken] for thread in threads)
        self.outer: list[list[Link]] = [links for links in left if links]
        """The links of each thread that no call has claimed."""

    def items(self, links: list[Link], notes: Notes, depth: int = 0) -> list[Item]:
        if 2 * depth > limits.NESTING:
            raise too_deep()
        items = []
        for link in links:
            notes.update(link.call.notes)
            if link.call.reply is None:
                notes.add("A call that failed, or has no response in the file, was left out")
            items += [self._filled(item, notes, depth) for item in link.items()]
        return items

    def _filled(self, item: Item, notes: Notes, depth: int) -> Item:
        if not isinstance(item, Reply):
            return item
        calls = (replace(c, work=self._nested(c, item.agent, notes, depth)) for c in item.calls)
        return replace(item, calls=tuple(calls))

    def _nested(self, call: ToolCall, caller: str, notes: Notes, depth: int) -> tuple[Item, ...]:
        run = self._work.get(id(call))
        if run is None or run[0].call.prompt is None:
            return ()
        # Whatever came before the query is history that the caller passed along.
        first = replace(run[0], news=[run[0].call.prompt])
        items = self.items([first, *run[1:]], notes, depth + 1)
        # A tracer gives a nameless agent the name of the one that it runs inside.
        return tuple(
            replace(item, agent="") if isinstance(item, Reply) and item.agent == caller else item
            for item in items
        )


def _openings(thread: Thread) -> list[_Opening]:
    openings, waiting = [], dict[str, _Opening]()
    for link in thread.links:
        for item in link.news:
            if isinstance(item, Result) and (opening := waiting.pop(item.call_id, None)):
                opening.result, opening.until = item.text, link.index
        for call in link.call.reply.calls if link.call.reply else ():
            openings.append(_Opening(thread, link, call, call.result.text if call.result else None))
            waiting[call.id] = openings[-1]
    return openings


def _runs(thread: Thread) -> list[list[Link]]:
    """A thread cut at each user message, since an agent that is a tool may keep its history."""
    runs: list[list[Link]] = []
    for link in thread.links:
        if not runs or any(isinstance(item, User) for item in link.news):
            runs.append([])
        runs[-1].append(link)
    return runs


def _caller(openings: list[_Opening], run: list[Link]) -> _Opening | None:
    last = run[-1].call.reply
    answer = last.text.strip() if last else ""
    best = max(openings, key=lambda opening: _fit(opening, run, answer), default=None)
    if best is None or not _fit(best, run, answer):
        return None
    if best.result is not None and best.result.strip() != answer:
        note = "A sub-agent's answer is replayed in place of what its tool made of it"
        run[0].call.notes.add(note, best.call.name)
    return best


def _fit(opening: _Opening, run: list[Link], answer: str) -> int:
    """How surely a run is the work behind a call. 0 if it is not."""
    first, result = run[0].call, opening.result
    if first.prompt is None or first.trace != opening.link.call.trace:
        return 0
    given = is_given(opening.call, first.prompt) or _is_whole_input(opening.call, first.prompt)
    inside = first.tool == opening.call.name
    if answer and result is not None and answer == result.strip():
        return 4 + 2 * given + inside
    if result is None:
        return 2 * (given and first.setup != opening.link.call.setup) + inside
    wrapped = bool(answer) and (answer in result or as_text([answer])[2:-2] in result)
    own_agent = first.agent not in ("", opening.link.call.agent)
    return 2 * (given and (wrapped or inside)) + (inside and own_agent)


def _is_whole_input(call: ToolCall, prompt: User) -> bool:
    """A tool with several parameters passes them on as JSON."""
    return bool(call.args) and loose_object(prompt.text) == call.args
