"""How an Agents SDK app carries its history into the next turn.

A session gives back what a handoff's filter took out, and `to_input_list()` does not.
"""

from collections.abc import Sequence
from contextlib import suppress

from ...core.dialects import is_held_on_server
from ...core.transcript import split_transcript
from ...modes import FRAMEWORKS
from ...request import read_request
from ...scenario import Carrier
from ..log import Log, Sent
from ..messages.transfers import target_of
from .framework import framework_of
from .turns import LoggedTurn


def carrier_of(log: Log, turns: Sequence[LoggedTurn]) -> Carrier:
    openings = [turn.cues[0].reply.sent if turn.cues else None for turn in turns[1:]]
    later = [sent for sent in openings if sent and not is_held_on_server(sent.body)]
    if not later or later[0].memory == "session":
        return "session"
    if later[0].memory != "app":
        replies = [cue.reply for turn in turns[:-1] for cue in turn.cues]
        # A filtered handoff is missing from a session too, so only the other calls tell.
        plain = [reply for reply in replies if not any(map(target_of, reply.calls))]
        framework = framework_of("", log.items)
        has_sessions = framework is not None and FRAMEWORKS[framework].has_sessions
        if not has_sessions or len(plain) == len(replies):
            return "session"
        call_ids = {call.id for reply in plain for call in reply.calls}
        if later[-1] is not openings[-1] or not _is_rewritten(later[-1], call_ids):
            log.notes.add(
                "The log does not show whether the app has a session, and a replay uses one. If it "
                "passes on to_input_list(), set 'history: input_list' in the scenario"
            )
            return "session"
    log.notes.add("The app has no session, so an Agents SDK replay passes on to_input_list()")
    return "input_list"


def _is_rewritten(sent: Sent, call_ids: set[str]) -> bool:
    """Whether a turn begins with a transcript, or without some of the earlier calls."""
    with suppress(ValueError, TypeError, AttributeError):
        parts = list(read_request(sent.body).parts())
        is_folded = any(split_transcript(part.text) for part in parts if part.kind == "text")
        return is_folded or not call_ids <= {part.call_id for part in parts}
    return False
