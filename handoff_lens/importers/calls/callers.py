"""Finds the tool call that an agent's work was done for. If two fit equally, none is chosen."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import islice

from ..decode.values import as_text
from ..figure_notes import KEPT_APART
from ..log import ToolCall, ToolResult, User
from ..messages.content import loose_object
from ..messages.transfers import target_of
from .links import DISTINCTIVE, MOST_CANDIDATES, Link, Thread, inputs_of, is_given, story_of
from .structured import answer_in_call, values_in

_NEVER = 10**18


@dataclass(eq=False, slots=True)
class _Opening:
    """A tool call, and the stretch of the file during which it was under way."""

    thread: Thread
    link: Link
    call: ToolCall
    result: str | None
    until: int = _NEVER
    unexplained: str | None = None
    """The result without the answers of the runs that it has taken, once there are some."""


class Callers:
    """Holds the calls that are under way. Ask it about runs in the order of their starts."""

    def __init__(self, threads: list[Thread], runs: list[list[Link]]) -> None:
        openings = (each for thread in threads for each in _openings(thread))
        self._ahead = sorted(openings, key=lambda each: each.link.index)[::-1]
        self._ending: list[tuple[int, int, _Opening]] = []
        self._pools: dict[int, dict[_Opening, None]] = {}
        self._work: dict[int, int | None] = {}
        """A hash of the work between each question and answer, or None if runs differ in it."""
        for run in runs:
            work = story_of(item for link in run for item in link.items())
            if self._work.setdefault(_ends(run), work) != work:
                self._work[_ends(run)] = None

    def claim(self, thread: Thread, run: list[Link]) -> ToolCall | None:
        self._advance(run[0].index)
        first, answer = run[0].call, _answer(run)
        if first.prompt is None:
            return None
        for pool in self._candidates(run, first.prompt, answer):
            others = (each for each in islice(pool, MOST_CANDIDATES) if each.thread is not thread)
            fits = {each: _fit(each, run, answer) for each in others}
            if not (most := max(fits.values(), default=0)):
                continue
            best = [each for each, fit in fits.items() if fit == most]
            all_weighed = len(pool) <= MOST_CANDIDATES or bool(first.trace)
            is_plain = all_weighed and len({each.thread.story for each in best}) == 1
            # If several runs did exactly the same, choosing the wrong one changes nothing.
            if not is_plain and (best[0].result is None or self._work[_ends(run)] is None):
                for call in (first, *(each.link.call for each in best)):
                    call.notes.add(KEPT_APART)
                return None
            first_free = min(best, key=lambda each: (each.unexplained is not None, each.until))
            return self._take(first_free, run, answer)
        return None

    def _take(self, opening: _Opening, run: list[Link], answer: str) -> ToolCall:
        result = opening.result
        # One call may run a whole team, and give back the answers of all its members.
        rest = result if opening.unexplained is None else opening.unexplained
        opening.unexplained = _without(answer, rest or "").strip()
        if not opening.unexplained:
            self._close(opening)
        if result is not None and result.strip() != answer and not _prints(answer, result):
            note = "A sub-agent's answer is replayed in place of what its tool made of it"
            run[0].call.notes.add(note, opening.call.name)
        return opening.call

    def _candidates(self, run: list[Link], prompt: User, answer: str) -> list[dict[_Opening, None]]:
        """The calls that share something with a run, the smallest group first."""
        first, words = run[0].call, prompt.text.strip()
        keys = [("input", words), ("input", _whole(loose_object(words))), ("result", answer)]
        if "\n" in words:
            # A team puts its own words around the task.
            keys += [("input", line.strip()) for line in words.splitlines()[-MOST_CANDIDATES:]]
        if first.trace:
            keys.append(("run", first.trace))
        pools = (self._pools.get(hash((first.conversation, first.trace, key))) for key in keys)
        found = sorted(filter(None, pools), key=len)
        few = {each: None for pool in found if len(pool) <= MOST_CANDIDATES for each in pool}
        return [few, *(pool for pool in found if len(pool) > MOST_CANDIDATES)]

    def _advance(self, index: int) -> None:
        while self._ahead and self._ahead[-1].link.index < index:
            opening = self._ahead.pop()
            if opening.until > index:
                heappush(self._ending, (opening.until, len(self._ahead), opening))
                for key in _keys(opening):
                    self._pools.setdefault(key, {})[opening] = None
        while self._ending and self._ending[0][0] <= index:
            self._close(heappop(self._ending)[2])

    def _close(self, opening: _Opening) -> None:
        for key in _keys(opening):
            pool = self._pools.get(key, {})
            pool.pop(opening, None)
            if not pool:
                self._pools.pop(key, None)


def _openings(thread: Thread) -> Iterator[_Opening]:
    openings, waiting = [], dict[str, _Opening]()
    for link in thread.links:
        for item in link.news:
            if isinstance(item, ToolResult) and (opening := waiting.pop(item.call_id, None)):
                opening.result, opening.until = item.text, link.index
        for call in link.call.reply.calls if link.call.reply else ():
            openings.append(_Opening(thread, link, call, call.result.text if call.result else None))
            waiting[call.id] = openings[-1]
    # Handoffs were already matched when the calls were sorted into threads.
    return (
        o for o in openings if o.result is not None or o.link.call.trace or not target_of(o.call)
    )


def _keys(opening: _Opening) -> set[int]:
    call = opening.link.call
    inputs = inputs_of(opening.call)
    endings = [text.rpartition("\n")[2].strip() for text in inputs]
    keys = [("input", text) for text in (*inputs, *endings, _whole(opening.call.args)) if text]
    if opening.result:
        keys.append(("result", opening.result.strip()))
    if call.trace:
        keys.append(("run", call.trace))
    return {hash((call.conversation, call.trace, key)) for key in keys}


def _whole(arguments: object) -> str:
    """A tool with several parameters passes them on as JSON."""
    return json.dumps(arguments, sort_keys=True, default=str) if arguments else ""


def _answer(run: list[Link]) -> str:
    last = run[-1].call.reply
    return (answer_in_call(last) or last.text.strip()) if last else ""


def _ends(run: list[Link]) -> int:
    prompt = run[0].call.prompt
    return hash((prompt.text if prompt else "", _answer(run)))


def _fit(opening: _Opening, run: list[Link], answer: str) -> int:
    """How surely a run is the work behind a call. 0 if it is not."""
    first, caller, result = run[0].call, opening.link.call, opening.result
    assert first.prompt is not None
    if not first.trace and _is_a_strangers(opening, run):
        return 0
    call, words = opening.call, first.prompt.text
    given = is_given(call, first.prompt) or (bool(call.args) and loose_object(words) == call.args)
    inside = bool(first.tool) and first.tool in (call.name, call.id)
    own_agent = first.agent not in ("", caller.agent)
    is_framed = any(len(text) >= DISTINCTIVE and text in words for text in inputs_of(call))
    if opening.unexplained is not None:
        is_member = bool(answer) and _is_in(answer, opening.unexplained)
        return 3 * (is_member and (given or is_framed or inside))
    if answer and result is not None and answer == result.strip():
        quoted = any(text and text in words for text in inputs_of(call))
        # A short answer such as "Done." may be anybody's.
        is_tied = given or quoted or first.trace or len(answer) >= DISTINCTIVE
        return 5 + 2 * given + inside if is_tied else 0
    if result is None:
        return 2 * (given and first.setup != caller.setup) + inside
    wrapped = bool(answer) and (_is_in(answer, result) or _prints(answer, result))
    # An app may keep any part of a structured answer, and a run is one person's.
    likely = inside or bool(first.setup.output) or bool(first.tool and own_agent)
    is_asked = given or (is_framed and wrapped and first.setup != caller.setup)
    return is_asked * (3 if wrapped else 2 * likely) + (inside and own_agent)


def _is_a_strangers(opening: _Opening, run: list[Link]) -> bool:
    """Whether a run is some user's turn, or had a history that is not the caller's."""
    first, thread = run[0].call, opening.thread
    if KEPT_APART in first.notes or run[-1].index > opening.until:
        return True
    if not thread.has_seen_results(run[0].news):
        return True
    if first.setup.instructions and first.setup == thread.links[0].call.setup:
        return not is_given(opening.call, first.prompt) or first.setup == opening.link.call.setup
    passed = (item for item in run[0].news if isinstance(item, User) and item is not first.prompt)
    return not all(map(thread.knows, passed)) and not is_given(opening.call, first.prompt)


def _prints(answer: str, result: str) -> bool:
    """Whether a result is a structured answer, printed as the object that it was read into."""
    values = values_in(answer)
    return bool(values) and all(_is_in(value, result) for value in values)


def _is_in(text: str, result: str) -> bool:
    return any(spelling in result for spelling in _spellings(text))


def _without(answer: str, result: str) -> str:
    """What a result says beside an answer. Nothing, if it does not hold the answer."""
    held = (spelling for spelling in _spellings(answer) if spelling and spelling in result)
    return next((result.replace(spelling, "", 1) for spelling in held), "")


def _spellings(text: str) -> Iterator[str]:
    yield text
    yield as_text([text])[2:-2]
    yield repr(text)[1:-1]
