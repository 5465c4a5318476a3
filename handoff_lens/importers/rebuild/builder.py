"""A log to a scenario: turns, and the delegations nested in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...core.dialects import Json
from ...core.errors import InputError
from ...scenario import Scenario
from ..calls.structured import answer_in_call
from ..figure_notes import NO_SUB_AGENT
from ..log import Item, Log, Notes, Reply, Setup, ToolCall, User, opening
from ..messages import transfers
from ..native import validate
from .draft_visit import DraftVisit
from .history_carrier import carrier_of
from .openers import restarts_each_turn, silent_supervisor
from .pairing import pair
from .roster import write_roster
from .speakers import Speaker, Speakers, offers_handoff_to, same_name
from .turns import Cue, LoggedTurn, cues_of, split_turns


def build(log: Log) -> tuple[Scenario, list[DraftVisit]]:
    """The scenario, and the visit that takes each of its turns."""
    greeting, turns, last_setup = split_turns(pair(log.items, log.notes), log.notes)
    if not turns:
        raise InputError("the log holds no user message, so there is no conversation to replay.")
    builder = _Builder(log.notes, restarts_each_turn(turns))
    if leader := silent_supervisor(turns[0].cues):
        log.notes.add("A worker speaks first, but the first agent was taken to be", leader)
        builder.speakers.identify(builder.speakers.first, leader, None)
    drafts = [builder.add_turn(turn) for turn in turns]
    builder.finish(last_setup)
    roster = write_roster(builder.speakers, builder.called)
    first = builder.speakers.first
    written = [_write_turn(turn, draft, first) for turn, draft in zip(turns, drafts, strict=True)]
    title = log.title or opening(log.items) or None
    setups = (each.setup for each in builder.speakers.all if each.setup)
    api = next((setup.api for setup in setups), None)
    history = carrier_of(log, turns)
    return validate(
        {
            "title": title,
            "api": api,
            "history": history,
            **roster,
            "greeting": greeting,
            "turns": written,
        }
    ), drafts


def _write_turn(turn: LoggedTurn, draft: DraftVisit, first: Speaker) -> Json:
    parts = list(turn.user.parts)
    return {
        "user": parts[0]["text"] if len(parts) == 1 and "text" in parts[0] else parts,
        "to": None if draft.speaker is first else draft.speaker.name,
        "steps": draft.write(),
    }


def _is_namesake(draft: DraftVisit, name: str, owing: Iterable[str]) -> bool:
    """Whether a name such as `supervisor` means a team's own leader, and not one further up."""
    above = any(each.speaker.answers_to(name) for each in draft.chain[1:])
    return above and any(map(draft.speaker.answers_to, owing))


def _is_chosen(draft: DraftVisit, choice: str, after: Cue) -> bool:
    """Whether a new agent speaks next. One with a prompt of its own may just be a later step."""
    name = after.reply.agent
    is_new = all(each.speaker.differs_from(name, after.setup) for each in draft.chain)
    return is_new and (not after.reply.brief or not name or same_name(choice, name))


def _task_in(call: ToolCall) -> str:
    """Under a usual name, or else the longest argument, if it is a phrase and no mere value."""
    if task := transfers.sub_task(call):
        return task
    texts = [value for value in call.args.values() if isinstance(value, str)]
    longest = max(texts, key=len, default="")
    return (transfers.task_of(call)[0] or (longest if len(longest.split()) > 2 else "")).strip()


@dataclass(frozen=True)
class _Handoff:
    call: ToolCall
    to: Speaker


class _Builder:
    def __init__(self, notes: Notes, restarts: bool) -> None:
        self.notes = notes
        self.restarts = restarts
        self.speakers = Speakers(notes)
        self.called: set[str] = set()
        self._reached = {self.speakers.first}
        self._holder = self.speakers.first
        self._answered = False
        self._words = ""

    def add_turn(self, turn: LoggedTurn) -> DraftVisit:
        self._words = turn.user.text or self._words
        root = DraftVisit(self._opener(turn.cues[0]) if turn.cues else self._holder)
        last = self._play(root, turn.cues)
        self._holder = last.speaker
        self._answered = bool(last.steps) and not last.steps[-1][1]
        if not self._answered:
            self.notes.add("Where the log has no answer, a replay gives an empty one")
        return root

    def finish(self, setup: Setup | None) -> None:
        """A saved request's instructions and tools are those of the agent that was to reply."""
        if setup is None:
            return
        returned = self._answered or offers_handoff_to(setup, self._holder)
        speaker = self.speakers.first if returned else self._holder
        self.speakers.equip(speaker, setup)
        if len(self.speakers.all) > 1:
            owner = speaker.name or "the first agent"
            self.notes.add("The file's one set of instructions and tools was given to", owner)

    def _opener(self, cue: Cue) -> Speaker:
        first, holder = self.speakers.first, self._holder
        untold = holder is not first and holder.differs_from(cue.reply.agent, cue.setup) is None
        if untold and self.restarts:
            self.notes.add(
                "A handoff is repeated, so each turn was taken to begin at the first agent"
            )
            return first
        if untold:
            self.notes.add("Taken to keep the conversation into the next turn", holder.name)
        elif not cue.setup and not first.aliases and self.speakers.is_new(cue.reply.agent):
            # Only an agent that was reached can begin a turn, and the others have their names.
            holder = first
        speaker = self.speakers.identify(holder, cue.reply.agent, cue.setup)
        return speaker if speaker in self._reached else first

    def _play(self, draft: DraftVisit, cues: Sequence[Cue]) -> DraftVisit:
        """Take the replies in order, and give the visit that holds the conversation after them."""
        owed = Counter(cue.reply.agent for cue in cues if transfers.is_scripted_handback(cue.reply))
        for cue, after in zip(cues, [*cues[1:], None], strict=False):
            if transfers.is_scripted_handback(cue.reply):
                owed[cue.reply.agent] -= 1
                draft = self._leave(draft, self._hand_back(draft, cue.reply))
                continue
            name = "" if _is_namesake(draft, cue.reply.agent, +owed) else cue.reply.agent
            speaker = self.speakers.identify(draft.speaker, name, cue.setup)
            draft = self._leave(draft, self._move(draft, speaker, cue.reply))
            draft = self._route(draft, cue.reply, after) or self._add_reply(draft, cue.reply, after)
        return draft

    def _leave(self, draft: DraftVisit, following: DraftVisit) -> DraftVisit:
        """A sub-agent that gives way straight after a tool has that tool's result as its answer."""
        is_return = following in draft.chain[1:]
        if is_return and (call := draft.last_call) and call["result"]:
            self.notes.add(
                "A tool's result went straight back as a sub-agent's answer, as with "
                "return_direct. A replay makes one more request, in which the agent repeats it",
                call["call"],
            )
            draft.add(call["result"], [])
        return following

    def _route(self, draft: DraftVisit, reply: Reply, after: Cue | None) -> DraftVisit | None:
        """Follow a router's choice of who goes next. None if the reply is no such thing."""
        if not reply.choice:
            return None
        router = draft.speaker
        if after and _is_chosen(draft, reply.choice, after):
            worker = self.speakers.chosen(router, reply.choice, after.reply.agent, after.setup)
            self.notes.add("A router's choice was read as a delegation", reply.choice)
            child = self._open(draft, worker, after.reply.brief)
            draft.add("", [child], reply)
        elif router.is_router:
            # It has chosen to stop, which the user never sees.
            child = draft
            draft.add("", [], reply)
        else:
            return None
        router.forms.update(call.name for call in reply.calls)
        return child

    def _hand_back(self, draft: DraftVisit, reply: Reply) -> DraftVisit:
        self.notes.add("The supervisor's hand-back messages were removed, since a replay adds them")
        author = next((each for each in draft.chain if each.speaker.answers_to(reply.agent)), None)
        name = reply.text.removeprefix("Transferring back to ")
        if author and author.parent and author.parent.speaker.name:
            return author.parent
        target = transfers.Target(name, back=True)
        speaker = self.speakers.reach(draft.speaker, target, "")
        return next((each for each in draft.chain if each.speaker is speaker), draft)

    def _move(self, draft: DraftVisit, speaker: Speaker, reply: Reply) -> DraftVisit:
        """Follow a change of speaker that no call announced, or a new task for the same one."""
        has_answered = bool(draft.steps) and not draft.steps[-1][1]
        if draft.parent and draft.speaker is speaker and has_answered and reply.brief:
            self.notes.add(
                "An agent's tasks in a row were read as a delegation each",
                speaker.name or "an unnamed agent",
            )
            child = self._open(draft.parent, speaker, reply.brief)
            draft.parent.add("", [child])
            return child
        for above in draft.chain:
            beside = above.latest_children if above is not draft else []
            for each in (above, *beside):
                if each.speaker is speaker:
                    return each
        change = f"{draft.speaker.name or 'the first agent'} → {speaker.name or 'an unnamed agent'}"
        self.notes.add("A change of speaker without a handoff call was read as one", change)
        child = self._open(draft, speaker, reply.brief)
        draft.add("", [child])
        return child

    def _add_reply(self, draft: DraftVisit, reply: Reply, after: Cue | None) -> DraftVisit:
        if after is None and (answer := answer_in_call(reply)):
            self.notes.add("A structured answer in a call was read as words", reply.calls[0].name)
            draft.add(answer, [], reply)
            return draft
        handoffs = self._handoffs(draft.speaker, reply, after)
        actions: list[Json | DraftVisit] = []
        following: list[DraftVisit] = []
        for call in reply.calls:
            if handoff := next((each for each in handoffs if each.call is call), None):
                following.append(self._follow(draft, handoff, actions, after))
            elif call.work or transfers.sub_task(call):
                actions += self._nest_all(draft, call)
            elif not self._drop_ignored(draft.speaker, call, bool(handoffs)):
                actions.append(self._call(call))
        if draft.steps and not draft.steps[-1][1]:
            self.notes.add(
                "A replay joins an agent's replies in a row",
                draft.speaker.name or "the first agent",
            )
        draft.add(reply.text, actions, reply)
        return following[0] if following else draft

    def _handoffs(self, sender: Speaker, reply: Reply, after: Cue | None) -> list[_Handoff]:
        setup = after.setup if after else None
        changed = sender.differs_from(after.reply.agent, setup) if after else None
        targets = [(call, transfers.target_of(call)) for call in reply.calls if not call.work]
        named = [(call, to) for call, to in targets if to and not transfers.is_ignored(call)]
        taken = [(call, to) for call, to in named if to.sure]
        if not taken and changed is not False:
            likely = [(call, to) for call, to in named if changed or transfers.is_plausible(call)]
            heir = after.reply.agent if after else ""
            taken = sorted(likely, key=lambda pair: not same_name(pair[1].name, heir))[:1]
            for call, _ in taken if not changed else []:
                self.notes.add("Read as a handoff from its name alone", call.name)
        setup = setup if len(taken) == 1 else None
        found = [_Handoff(c, self.speakers.reach(sender, to, c.name, setup)) for c, to in taken]
        return [handoff for handoff in found if handoff.to is not sender]

    def _follow(
        self,
        draft: DraftVisit,
        handoff: _Handoff,
        actions: list[Json | DraftVisit],
        after: Cue | None,
    ) -> DraftVisit:
        sender, tool = draft.speaker, handoff.call.name
        sender.routes[tool] = handoff.to
        query, others = transfers.task_of(handoff.call)
        if others:
            self.notes.add("Left out of handoffs, which hold only a query", *others)
        if above := next((each for each in draft.chain if each.speaker is handoff.to), None):
            sender.returns.add(tool)
            return above
        if handoff.to is self.speakers.first:
            self.notes.add(
                "A sub-agent that began a turn hands back. That is written as a delegation, since "
                "a turn's steps are those of the agent that began it"
            )
        child = self._open(draft, handoff.to, query or (after.reply.brief if after else ""))
        child.task = query.strip()
        actions.append(child)
        return child

    def _nest_all(self, draft: DraftVisit, call: ToolCall) -> list[DraftVisit]:
        if not call.work:
            self.notes.add(NO_SUB_AGENT, str(call.args["subagent_type"]))
            task = User(({"text": transfers.sub_task(call)},))
            call = replace(call, work=((task, Reply(call.result.text if call.result else "")),))
        members = zip(call.work, transfers.members_of(call), strict=True)
        return [self._nest(draft, call, work, member) for work, member in members]

    def _nest(
        self, draft: DraftVisit, call: ToolCall, work: Sequence[Item], member: str
    ) -> DraftVisit:
        items = pair(work, self.notes)
        cues = cues_of(items)
        name, setup = (cues[0].reply.agent, cues[0].setup) if cues else ("", None)
        if member or len(call.work) > 1:
            speaker = self.speakers.member(draft.speaker, call.name, name or member, setup)
        else:
            speaker = self.speakers.for_tool(draft.speaker, call.name, name, setup)
        query = next((item.text for item in items if isinstance(item, User)), "")
        # A fork of deepagents gets its task behind a note, which is no part of the query.
        if query.startswith("[") and query.endswith(f"]\n\n{_task_in(call)}"):
            query = _task_in(call)
        child = self._open(draft, speaker, query)
        child.task, child.is_tool = _task_in(call), True
        self._leave(self._play(child, cues), draft)
        return child

    def _open(self, draft: DraftVisit, speaker: Speaker, query: str) -> DraftVisit:
        self._reached.add(speaker)
        draft.speaker.delegated[speaker] = None
        if not query:
            self.notes.add(
                "The log has no query, so the latest user message stands in for",
                speaker.name or "an unnamed agent",
            )
        return draft.open(speaker, query or self._words, derived=not query)

    def _drop_ignored(self, sender: Speaker, call: ToolCall, handed_off: bool) -> bool:
        target = transfers.target_of(call)
        if not target or not (transfers.is_ignored(call) or (handed_off and not call.result)):
            return False
        sender.routes[call.name] = self.speakers.reach(sender, target, call.name)
        self.notes.add(
            "A second handoff in one reply was not followed, and is left out, so replays have "
            "fewer tokens than were sent",
            call.name,
        )
        return True

    def _call(self, call: ToolCall) -> Json:
        self.called.add(call.name)
        if call.result is None:
            self.notes.add("The log has no result, so an empty one stands in for", call.name)
        if call.name.startswith("transfer_to_"):
            self.notes.add("Kept as an ordinary call, since no agent took over", call.name)
        result = call.result.text if call.result else ""
        return {"call": call.name, "args": call.args, "result": result}
