"""Calls sorted into threads. A call that fits two threads equally well joins neither."""

from bisect import bisect_right
from collections import deque
from dataclasses import replace

from ..figure_notes import KEPT_APART
from ..log import Reply, ToolResult, User
from .links import MOST_CANDIDATES, Link, Thread, inputs_of, marks_of
from .model_call import ModelCall
from .thread_index import ThreadIndex

__all__ = ["Link", "marks_of", "thread_calls"]


def thread_calls(calls: list[ModelCall]) -> list[Thread]:
    sorter = _Sorter(calls)
    for index, call in enumerate(calls):
        sorter.add(index, call)
    return sorter.threads


class _Sorter:
    def __init__(self, calls: list[ModelCall]) -> None:
        self.threads: list[Thread] = []
        self._calls = calls
        self._thread_index = ThreadIndex(calls)
        self._stored: dict[str, Thread] = {}
        self._recent: deque[Thread] = deque(maxlen=4 * MOST_CANDIDATES)
        self._follows = {call.follows for call in calls}
        self._opening_instructions: set[str] = set()
        self._greetings: set[str] = set()
        self._prompted: dict[int, list[int]] | None = None

    def add(self, index: int, call: ModelCall) -> None:
        if thread := self._stored.get(call.follows):
            link = Link(index, call, list(call.inputs))
        elif found := self._find(index, call):
            thread, link = found
        else:
            thread, link = self._begin(call), Link(index, call, list(call.inputs))
        thread.extend(link)
        self._thread_index.file(thread)
        self._recent.append(thread)
        if call.response_id and call.response_id in self._follows:
            self._stored[call.response_id] = thread

    def _begin(self, call: ModelCall) -> Thread:
        self.threads.append(Thread())
        if KEPT_APART not in call.notes:
            self._opening_instructions.add(call.setup.instructions)
        if call.inputs and isinstance(call.inputs[0], Reply):
            self._greetings.add(call.inputs[0].text)
        if call.follows and call.follows != call.response_id:
            call.notes.add("Earlier messages are stored at OpenAI, and are not in the file")
        return self.threads[-1]

    def _find(self, index: int, call: ModelCall) -> tuple[Thread, Link] | None:
        repeated, position, is_whole = self._by_history(index, call)
        if not repeated or any(isinstance(item, User) for item in call.inputs[position + 1 :]):
            # Behind a filter, what looks like a stranger's next turn is a turn that was handed on.
            handing, all_weighed = self._thread_index.by_handoff(call)
            if handing and not set(handing) & set(repeated):
                return _handed(_only(handing[::-1], all_weighed, call), index, call)
        if repeated:
            thread = _only(repeated, is_whole, call)
            return (thread, thread.link(index, call, position + 1)) if thread else None
        if thread := self._by_summary(call):
            return thread, thread.link(index, call, 0)
        return _handed(self._by_order(index, call), index, call)

    def _by_history(self, index: int, call: ModelCall) -> tuple[list[Thread], int, bool]:
        threads, position, is_whole = self._thread_index.by_history(index, call)
        anchor, rest = call.inputs[position : position + 1], call.inputs[position:]
        if not threads or not any(isinstance(item, User) for item in rest):
            return threads, position, is_whole
        is_greeting = (
            position == 0 and isinstance(anchor[0], Reply) and anchor[0].text in self._greetings
        )
        if is_greeting:
            return [], 0, True
        # A question in place of the awaited results starts a sub-agent that was given the history.
        if not any(isinstance(item, ToolResult) for item in rest):
            threads = [each for each in threads if not _awaits_results(each)]
            if not call.trace and self._thread_index.is_sub_task(call):
                threads = [each for each in threads if each.waiting]
        if not any(each.last.reply and each.last.reply.calls for each in threads):
            # Instructions may name the customer, and a turn begins at an agent that has spoken.
            met = [each for each in threads if ("setup", call.setup.instructions) in each.seen]
            threads = met or threads
        return threads, position, is_whole

    def _by_summary(self, call: ModelCall) -> Thread | None:
        """A summary may replace the whole history, but the summariser was shown its end."""
        if not call.summarised:
            return None
        quoted = [
            thread
            for thread in dict.fromkeys(reversed(self._recent))
            if thread.last.conversation == call.conversation
            and (prompt := thread.last.prompt)
            and (reply := thread.last.reply)
            and prompt.text.strip() in call.summarised
            and reply.text.strip() in call.summarised
        ]
        return _only(quoted, True, call) if quoted else None

    def _by_order(self, index: int, call: ModelCall) -> Thread | None:
        """A filter may rewrite everything. Then only a log with one handoff under way can tell."""
        if call.trace or call.setup.instructions in self._opening_instructions:
            return None
        threads = self._thread_index.handing_off(call)
        if len(threads) == 1 and threads[0].links[-1].index == index - 1:
            if self._is_taken_up_later(threads[0], index):
                return None
            call.notes.add(
                "A request that repeats nothing was taken to follow the handoff before it"
            )
            return threads[0]
        if threads:
            call.notes.add(KEPT_APART)
        return None

    def _is_taken_up_later(self, thread: Thread, index: int) -> bool:
        """Whether the next request with the thread's question or query goes to a new agent."""
        if self._prompted is None:
            self._prompted = {}
            for number, call in enumerate(self._calls):
                if call.prompt:
                    self._prompted.setdefault(hash(call.prompt.text.strip()), []).append(number)
        last = thread.last
        texts = [text for each in thread.waiting.values() for text in inputs_of(each)]
        for text in [*texts, last.prompt.text.strip()] if last.prompt else texts:
            numbers = self._prompted.get(hash(text), [])
            at = bisect_right(numbers, index)
            if at < len(numbers) and not self._calls[numbers[at]].setup.resembles(last.setup):
                return True
        return False


def _only(threads: list[Thread], all_weighed: bool, call: ModelCall) -> Thread | None:
    """The one thread, or the first of several that have said the very same."""
    if all_weighed and len({thread.story for thread in threads}) == 1:
        return threads[0]
    for each in (call, *(thread.last for thread in threads)):
        each.notes.add(KEPT_APART)
    return None


def _handed(thread: Thread | None, index: int, call: ModelCall) -> tuple[Thread, Link] | None:
    if thread is None:
        return None
    prompt = call.prompt
    brief = prompt.text if prompt and not thread.knows(prompt) else ""
    return thread, replace(thread.link(index, call, len(call.inputs)), brief=brief)


def _awaits_results(thread: Thread) -> bool:
    reply = thread.last.reply
    return bool(reply and reply.calls and not reply.choice)
