"""Who begins a turn, where only the log as a whole can tell."""

from collections.abc import Iterator, Sequence

from ..messages.transfers import Target, target_of
from .speakers import same_name
from .turns import Cue, LoggedTurn


def restarts_each_turn(turns: Sequence[LoggedTurn]) -> bool:
    """No agent hands off to itself, so a turn that hands off to the last holder began elsewhere."""
    holder = ""
    for turn in turns:
        names = [target.name for target in _handoffs(turn.cues)]
        if names and holder and same_name(names[0], holder):
            return True
        holder = names[-1] if names else holder
    return False


def silent_supervisor(cues: Sequence[Cue]) -> str:
    """LangGraph's state may drop a supervisor's handoffs, so that a worker seems to begin."""
    for index, cue in enumerate(cues):
        if not cue.reply.agent or (cue.setup and cue.setup.sent):
            break
        if "supervisor" in cue.reply.agent.lower():
            sent_on = any(not target.back for target in _handoffs(cues[:index]))
            return cue.reply.agent if index and not sent_on else ""
    return ""


def _handoffs(cues: Sequence[Cue]) -> Iterator[Target]:
    targets = (target_of(call) for cue in cues for call in cue.reply.calls)
    return (target for target in targets if target and target.sure)
