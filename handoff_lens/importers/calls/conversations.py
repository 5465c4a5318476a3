"""A log's calls sorted into conversations: by their history, and then by the recorder's labels."""

from dataclasses import replace
from itertools import pairwise

from ..figure_notes import JOINED_BY_LABEL, SHARED_LABEL
from ..log import Item, Reply, User, opening
from .links import Link, Mark, Thread, marks_of
from .model_call import ModelCall
from .nesting import Nesting
from .retries import drop_retries
from .summaries import Summaries, add_aside, may_summarise
from .threads import thread_calls

_Line = list[Link]
_SAID = ("user", "text")


def sort_calls(calls: list[ModelCall]) -> tuple[Nesting, list[_Line]]:
    """The links of each conversation, and the nested work that belongs in their calls."""
    threads, asides = _threads(drop_retries(_with_conversations(calls)))
    nesting = Nesting(threads)
    groups = _by_conversation(_by_run(nesting.outer))
    lines = sorted(map(_in_one_line, groups), key=lambda line: line[0].index)
    if asides:
        hosts = {
            _place(link.call): link for line in lines for link in line[::-1] if link.call.reply
        }
        for aside in asides:
            if host := hosts.get(_place(aside)):
                add_aside(host, aside, "other")
    return nesting, lines


def _with_conversations(calls: list[ModelCall]) -> list[ModelCall]:
    """A call from deep inside a run may not know the conversation that the others name."""
    known = {call.trace: call.conversation for call in calls if call.trace and call.conversation}
    return [
        replace(call, conversation=known[call.trace])
        if call.trace in known and not call.conversation
        else call
        for call in calls
    ]


def _threads(calls: list[ModelCall]) -> tuple[list[Thread], list[ModelCall]]:
    """The threads, and the calls of guardrails and middleware that have yet to be placed."""
    spoken = {_place(call) for call in calls if call.reply and not call.aside}
    named = {_place(call) for call in calls if call.trace and call.agent and not call.aside}
    ordinary: set[ModelCall] = set()
    while True:
        summaries = Summaries(calls, ordinary)
        # A guardrail that stopped its run is all that there is to show of it.
        asides = [
            call
            for call in summaries.rest
            if (call.aside and _place(call) in spoken)
            or (_place(call) in named and _is_unread_summary(call))
        ]
        left_out = set(asides)
        threads = thread_calls([call for call in summaries.rest if call not in left_out])
        unplaced = summaries.place(threads)
        if not unplaced:
            return threads, asides
        # After a second miss no call is taken for a summariser's, so that the work stays linear.
        ordinary = set(calls) if ordinary else unplaced


def _is_unread_summary(call: ModelCall) -> bool:
    """A summariser whose summary no request repeats is still no agent, where agents have names."""
    return not (call.agent or call.tool) and may_summarise(call)


def _place(call: ModelCall) -> tuple[str, str]:
    return call.conversation, call.trace


def _by_run(threads: list[_Line]) -> list[list[_Line]]:
    """Threads that share a run are one person's, even if they share no message."""
    groups: dict[int, list[_Line]] = {}
    owners: dict[tuple[str, str], int] = {}
    for number, links in enumerate(threads):
        runs = {_place(link.call) for link in links if link.call.trace}
        met = sorted({owners[run] for run in runs if run in owners}, key=lambda n: -len(groups[n]))
        home = met[0] if met else number
        moved = [links, *(each for other in met[1:] for each in groups.pop(other))]
        groups.setdefault(home, []).extend(moved)
        owners |= {_place(link.call): home for each in moved for link in each if link.call.trace}
    return [sorted(group, key=lambda links: links[0].index) for group in groups.values()]


def _by_conversation(groups: list[list[_Line]]) -> list[list[_Line]]:
    """Join the runs of one label, unless it is plain that the label was used for several people."""
    joined = []
    labelled: dict[str, list[list[_Line]]] = {}
    for group in sorted(groups, key=lambda group: group[0][0].index):
        if label := group[0][0].call.conversation:
            labelled.setdefault(label, []).append(group)
        else:
            joined.append(group)
    remembering = {
        links[0].call.agent
        for group in groups
        for links in group
        if _keeps_history(links) and links[0].call.agent
    }
    for label, parts in labelled.items():
        is_constant = len(labelled) == 1 and _is_constant(parts)
        fresh = _fresh_starts(parts)
        is_shared = is_constant or _is_shared(parts, fresh) or _forgets(parts, fresh, remembering)
        for part in parts if len(parts) > 1 else ():
            part[0][0].call.notes.add(SHARED_LABEL if is_shared else JOINED_BY_LABEL, label)
        joined += parts if is_shared else [[links for part in parts for links in part]]
    return joined


def _is_shared(parts: list[list[_Line]], fresh: set[Link]) -> bool:
    """Runs overlap, begin again with the same words, or forget in an app that keeps its history."""
    keeps_history = any(_keeps_history(links) for part in parts for links in part)
    first = parts[0][0][0]
    for before, part in pairwise(parts):
        start = part[0][0]
        overlaps = start.call.trace and start.index < max(links[-1].index for links in before)
        repeats = start.call.setup == first.call.setup and opening(start.news) == opening(
            first.news
        )
        if overlaps or (start in fresh and (keeps_history or repeats)):
            return True
    return False


def _forgets(parts: list[list[_Line]], fresh: set[Link], remembering: set[str]) -> bool:
    """Whether a later run has no history, at an agent that carries one elsewhere in the log."""
    agent = parts[0][0][0].call.agent
    return agent in remembering and any(start.call.agent == agent for start in fresh)


def _is_constant(parts: list[list[_Line]]) -> bool:
    """Whether runs keep beginning anew under a log's only label, as they do under thread "1"."""
    first = parts[0][0][0].call
    agents: set[str] = set()
    words: set[str] = set()
    anew = 0
    for number, part in enumerate(parts):
        start, links = part[0][0].call, [link for thread in part for link in thread]
        is_met = start.agent in agents if start.agent else start.setup.resembles(first.setup)
        # By the user's words, since a run that has lost its first line has replies too.
        is_new = not start.summarised and words.isdisjoint(_words(start.inputs))
        anew += number > 0 and is_met and is_new
        agents.update(link.call.agent for link in links)
        words.update(text for link in links for text in _words(link.news))
    has_session = first.reply and first.reply.sent and first.reply.sent.memory == "session"
    # An app that keeps no history begins anew at one person's second question too.
    return anew >= (1 if has_session else 2)


def _words(items: list[Item]) -> list[str]:
    return [item.text for item in items if isinstance(item, User)]


def _keeps_history(links: _Line) -> bool:
    return links[0].call.trace != links[-1].call.trace


def _fresh_starts(parts: list[list[_Line]]) -> set[Link]:
    """The first call of each later part, where it shows no sign of an earlier turn."""
    fresh = set()
    asked: set[str] = set()
    for before, part in pairwise(parts):
        calls = (link.call for links in before for link in links)
        asked.update(call.prompt.text for call in calls if call.prompt)
        start = part[0][0]
        has_replies = any(isinstance(item, Reply) for item in start.news)
        # A policy with `answers: none` leaves only the questions of earlier turns.
        has_questions = not asked.isdisjoint(_words(start.news)[:-1])
        if not (start.call.summarised or has_replies or has_questions):
            fresh.add(start)
    return fresh


def _in_one_line(threads: list[_Line]) -> _Line:
    if len(threads) == 1:
        return threads[0]
    starts = {links[0] for links in threads}
    line: _Line = []
    seen: set[Mark] = set()
    asked: set[Mark] = set()
    for link in sorted((each for links in threads for each in links), key=lambda each: each.index):
        if line and link.call.tool and link.call.tool != line[0].call.tool:
            add_aside(line[-1], link.call, "other")
            line[-1].asides += link.asides
            continue
        if line and _begins_turn(link, line, link in starts):
            asked = set()
            news = link.news
            if link in starts and link.call.prompt:
                news = [link.call.prompt]
            link = replace(link, news=_unseen(news, seen, asked))
        elif line and link in starts:
            prompt = link.call.prompt
            is_known = prompt is None or any((k, prompt.text.strip()) in seen for k in _SAID)
            link = replace(link, news=[], brief=prompt.text if prompt and not is_known else "")
        elif line:
            link = replace(link, news=_unseen(link.news, seen, asked))
        line.append(link)
        seen.update(mark for item in link.items() for mark in marks_of(item))
        asked.update(m for item in link.news if isinstance(item, User) for m in marks_of(item))
    return line


def _begins_turn(link: Link, line: _Line, is_start: bool) -> bool:
    """A new run does. Without runs, a question to the first agent does."""
    if link.call.trace:
        return link.call.trace != line[-1].call.trace
    if is_start:
        return link.call.setup.resembles(line[0].call.setup)
    return any(isinstance(item, User) for item in link.news)


def _unseen(news: list[Item], seen: set[Mark], asked: set[Mark]) -> list[Item]:
    """Without what another thread has already brought."""
    return [
        item
        for item in news
        if not (isinstance(item, Reply) and marks_of(item)[0] in seen)
        and not (isinstance(item, User) and marks_of(item)[0] in asked)
    ]
