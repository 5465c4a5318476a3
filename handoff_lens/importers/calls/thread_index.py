"""An index of threads, to find those that a call may continue without looking at them all."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ..log import Item, Reply, ToolResult, User
from ..messages.transfers import target_of
from .links import (
    DISTINCTIVE,
    MOST_CANDIDATES,
    Mark,
    Thread,
    facts_of,
    inputs_of,
    is_given,
    marks_of,
)
from .model_call import ModelCall

_Pool = dict[Thread, None]
# What a router says when nobody is to go next.
_ENDINGS = {"finish", "finished", "end", "__end__", "done", "stop", "none"}


class ThreadIndex:
    """Files each thread under what its next request may hold.

    Every key includes the conversation's label, so calls with different labels never match.
    """

    def __init__(self, calls: list[ModelCall]) -> None:
        # Nearly every key has one thread, and a pool for each would fill a large log's memory.
        self._pools: dict[int, _Pool | Thread] = {}
        self._keys: dict[Thread, Sequence[int]] = {}
        self._run_ends = {call.trace: index for index, call in enumerate(calls) if call.trace}
        self._run_starts = {call.trace: call for call in reversed(calls) if call.trace}

    def file(self, thread: Thread) -> None:
        call = thread.last
        if call.reply is None:
            return
        for key in self._keys.pop(thread, ()):
            pool = self._pools[key]
            if isinstance(pool, Thread) or len(pool) == 1:
                del self._pools[key]
            else:
                del pool[thread]
        hints = ["", call.trace, *_hints([*call.inputs, call.reply])]
        keys = [*((tip, hint) for tip in thread.tips for hint in hints), *_offers(thread)]
        self._keys[thread] = array("q", {hash((call.conversation, key)) for key in keys})
        for key in self._keys[thread]:
            pool = self._pools.setdefault(key, thread)
            if isinstance(pool, dict):
                pool[thread] = None
            elif pool is not thread:
                self._pools[key] = {pool: None, thread: None}

    def by_history(self, index: int, call: ModelCall) -> tuple[list[Thread], int, bool]:
        """The threads whose last reply the request repeats, and the place of that reply.

        The third value is false if there were too many to weigh them all.
        """
        for position, mark in _anchors(call.inputs):
            pool = self._pool(call, (mark, ""))
            if not pool:
                continue
            past = call.inputs[: position + 1]
            if len(pool) > MOST_CANDIDATES:
                narrower = (self._pool(call, (mark, h)) for h in (call.trace, *_hints(past)) if h)
                pool = min(filter(None, narrower), key=len, default=pool)
            threads = self._free(_newest(pool), index, call)
            is_sure = mark[0] == "call" and len(mark[1]) >= DISTINCTIVE and len(pool) == 1
            if threads := threads if is_sure else [t for t in threads if _may_have_had(t, past)]:
                best = _best_informed(threads, past)
                return best, position, len(pool) <= MOST_CANDIDATES or _has_had(best[0], past)
        return [], 0, True

    def by_handoff(self, call: ModelCall) -> tuple[list[Thread], bool]:
        """The threads that handed this call its task, behind a filter that hid the handoff."""
        if call.trace:
            threads = _others(self._pool(call, ("handoff", call.trace)), call)
            if threads or not call.prompt:
                return threads, True
        if call.prompt is None:
            return [], True
        pool = self._pool(call, ("handoff of", call.prompt.text.strip()))
        if len(pool) > MOST_CANDIDATES:
            pool = self._pool(call, ("handoff after", _users(call.inputs))) or pool
        users = [item for item in call.inputs if isinstance(item, User) and item is not call.prompt]
        threads = [
            thread
            for thread in _others(pool, call)
            if all(map(thread.knows, users)) and thread.has_seen_results(call.inputs)
        ]
        said = [item for item in call.inputs if isinstance(item, Reply)]
        return _best_informed(threads, said), len(pool) <= MOST_CANDIDATES

    def handing_off(self, call: ModelCall) -> list[Thread]:
        """The threads that wait for some agent to take over."""
        threads = _others(self._pool(call, ("handoff", "")), call)
        return [thread for thread in threads if thread.has_seen_results(call.inputs)]

    def is_sub_task(self, call: ModelCall) -> bool:
        """Whether the last message is the input of a tool that was also given the history."""
        if call.prompt is None:
            return False
        users = [item for item in call.inputs if isinstance(item, User) and item is not call.prompt]
        return any(
            all(map(thread.knows, users)) and not thread.last.setup.resembles(call.setup)
            for thread in _newest(self._pool(call, ("input", call.prompt.text.strip())))
        )

    def _pool(self, call: ModelCall, key: object) -> _Pool:
        pool = self._pools.get(hash((call.conversation, key)), {})
        return {pool: None} if isinstance(pool, Thread) else pool

    def _free(self, threads: list[Thread], index: int, call: ModelCall) -> list[Thread]:
        """Leave out the threads that the labels of runs show this call cannot continue."""
        if not call.trace:
            return threads
        if own := [each for each in threads if each.last.trace == call.trace]:
            return own
        # A run takes up a history at its start, or after calls that saw only the user's message.
        first = self._run_starts[call.trace]
        if first is not call and (len(first.inputs) > 1 or first.prompt != call.prompt):
            return []
        return [each for each in threads if self._run_ends.get(each.last.trace, 0) <= index]


def _newest(pool: _Pool) -> list[Thread]:
    return list(islice(reversed(pool), MOST_CANDIDATES))


def _others(pool: _Pool, call: ModelCall) -> list[Thread]:
    """The threads that may have handed off to this call: other agents in its run and tool."""
    return [
        thread
        for thread in _newest(pool)
        if (thread.last.trace, thread.last.tool) == (call.trace, call.tool)
        and not _is_same_agent(thread.last, call)
    ]


def _is_same_agent(one: ModelCall, other: ModelCall) -> bool:
    if one.agent and other.agent and one.agent != other.agent:
        return False
    # Instructions may hold the customer's own details, so the same tools are enough.
    same_tools = bool(one.setup.tools) and one.setup.tools == other.setup.tools
    return (same_tools and not one.trace) or one.setup.resembles(other.setup)


def _offers(thread: Thread) -> Iterator[tuple[str, object]]:
    """The keys by which to recognise a request that takes up a task of this thread."""
    call, reply = thread.last, thread.last.reply
    assert reply is not None
    yield from (("input", text) for each in reply.calls for text in inputs_of(each))
    for waiting in filter(target_of, islice(reversed(thread.waiting.values()), MOST_CANDIDATES)):
        # A query that the thread has seen as a prompt since was taken up already.
        fresh = waiting in reply.calls
        texts = [t for t in inputs_of(waiting) if fresh or ("user", t) not in thread.seen]
        yield from (("handoff of", text) for text in texts)
    hands_off = any(map(target_of, reply.calls))
    routes = bool(reply.choice) and reply.choice.lower() not in _ENDINGS
    if hands_off or (routes and call.trace):
        yield "handoff", call.trace
    if (hands_off or routes) and call.prompt:
        yield "handoff of", call.prompt.text.strip()
        yield "handoff after", _users(call.inputs)


def _hints(history: list[Item]) -> list[object]:
    """Further keys, which tell apart threads that end on the same words."""
    replies = (item for item in reversed(history) if isinstance(item, Reply) and item.calls)
    return [_users(history), next((("id", reply.calls[-1].id) for reply in replies), "")]


def _users(history: list[Item]) -> tuple[str, ...]:
    return tuple(item.text for item in history if isinstance(item, User))


def _anchors(inputs: list[Item]) -> Iterator[tuple[int, Mark]]:
    """Where a request may repeat an earlier reply, from its end."""
    for position in reversed(range(len(inputs))):
        yield from ((position, mark) for mark in marks_of(inputs[position]))
    # One agent's answer may be passed to the next as a user message.
    for position in reversed(range(len(inputs))):
        item = inputs[position]
        if isinstance(item, User) and (item.name or len(item.text) >= DISTINCTIVE):
            yield position, ("text", item.text.strip())


def _may_have_had(thread: Thread, past: list[Item]) -> bool:
    """Whether a history may be this thread's.

    It is not if it holds a user's words that the thread lacks, or another result for its tools.
    """
    # Its last agent may have been shown history that a policy hid from the agents before.
    past = past[thread.repeated_length(past) :]
    foreign = set()
    for item in past:
        if isinstance(item, User):
            if not thread.knows(item) and not any(
                is_given(each, item) for each in thread.waiting.values()
            ):
                return False
        elif isinstance(item, Reply):
            foreign |= {
                call.id
                for call in item.calls
                if ("call", call.id) not in thread.seen
                and ("tool", call.name) in thread.seen
                and not target_of(call)
            }
    results = (item for item in past if isinstance(item, ToolResult) and item.call_id in foreign)
    return all(("result", result.text) in thread.seen for result in results)


def _has_had(thread: Thread, past: list[Item]) -> bool:
    return all(mark in thread.seen for item in past for mark in marks_of(item))


def _best_informed(threads: list[Thread], past: Iterable[Item]) -> list[Thread]:
    """The threads that have seen the most of a history."""
    if len(threads) < 2:
        return threads
    said = list(past)
    # The result that ends a request is news to its own thread, so it tells nothing.
    while said and isinstance(said[-1], ToolResult):
        said.pop()
    facts = {fact for item in said for fact in facts_of(item)}
    known = [len(facts & thread.seen) for thread in threads]
    most = max(known)
    return [thread for thread, count in zip(threads, known, strict=True) if count == most]
