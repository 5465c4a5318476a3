"""A trial in words, as terminal text and as JSON. None of them holds a conversation's text."""

from ..analysis.column import STATES
from ..core.dialects import Json
from ..sets.trial.mending import Mended
from ..sets.trial.questions import Quote
from ..sets.trial.results import ChangedAction, ModeResult, Result
from ..text.words import counted, dollars, listed, percent, shortlist
from .terminal import table

_MOST_LINES = 10


def calls_and_cost(quote: Quote) -> str:
    """As in "120 calls, about $0.40"."""
    cost = "price unknown" if quote.cost is None else f"about {dollars(quote.cost)}"
    return f"{counted(quote.calls, 'call')}, {cost}" if quote.calls else "no new calls"


def quote_lines(quote: Quote) -> list[str]:
    """What a user must know before anything is sent."""
    lines = [
        f"The trial asks {listed(quote.models)} at {listed(quote.hosts)}: {calls_and_cost(quote)}. "
        "No tool is run."
    ]
    if quote.stored:
        lines.append(f"It reuses {counted(quote.stored, 'stored answer')}.")
    return lines


def quote_warnings(quote: Quote) -> list[str]:
    if not (quote.unmasked and quote.calls):
        return []
    modes = listed(quote.unmasked)
    return [f"The requests of {modes} go out unmasked, and hold values that an agent must not see."]


def verdict_line(each: ModeResult, name: str) -> str:
    doubt = "The sample could have missed a harm in up to"
    if each.state == "failed":
        doubt = "With what the sample could have missed, the harm may reach"
    share = percent(each.evidence.missed)
    line = f"{name}: {STATES[each.state]}. {each.evidence.why} {doubt} {share} of conversations."
    faults = [f"{why.rstrip('.')} ({count:,})" for why, count in each.unanswered.most_common()]
    return f"{line} Failed, and not compared: {shortlist(faults)}." if faults else line


def change_words(change: ChangedAction) -> str:
    first, other = ", ".join(change.first_tools), ", ".join(change.other_tools)
    if first == other:
        does = f"calls {other} with other arguments" if other else "answers with other values"
    elif other:
        does = f"calls {other} in place of {first or 'an answer in words'}"
    else:
        does = f"answers in words in place of calling {first}"
    without = f", without {shortlist(change.left_out)}" if change.left_out else ""
    return f"{change.agent} {does}{without}"


def mended_lines(mended: Mended) -> list[str]:
    result = mended.result
    return [
        *(f"Put back {each.words}." for each in mended.back),
        f"Still left out: {counted(mended.still_out, 'other thing')}.",
        f"The mended policy acts the same in {result.same:,} of {result.asked:,} requests.",
        verdict_line(result, "Mended"),
    ]


def trial_sections(result: Result) -> list[list[str]]:
    rows = [
        [each.mode.id, f"{each.asked:,}", f"{each.same:,}", f"{each.invented:,}", state]
        for each in result.modes
        for state in ["against itself" if each.mode is result.first else STATES[each.state]]
    ]
    changes = [
        f"{len(each.cases):,}  {change_words(each)} ({each.mode.id}), as in "
        f"{each.cases[0].pair.conversation.name} at {each.cases[0].pair.moment}"
        for each in result.changes[:_MOST_LINES]
    ]
    return [
        table([["mode", "asked", "same", "invented", "result"], *rows], left=(0, 4)),
        [verdict_line(each, each.mode.id) for each in result.others],
        ["What differs, most often first:", *changes] if changes else [],
    ]


def trial_json(result: Result) -> Json:
    return {
        "models": result.models,
        "modes": [mode_json(each, is_first=each.mode is result.first) for each in result.modes],
        "differences": [
            {
                "mode": each.mode.id,
                "agent": each.agent,
                "first_tools": list(each.first_tools),
                "tools": list(each.other_tools),
                "left_out": each.left_out,
                "requests": len(each.cases),
                "example": {
                    "conversation": each.cases[0].pair.conversation.name,
                    "request": each.cases[0].pair.moment,
                },
            }
            for each in result.changes
        ],
    }


def mode_json(each: ModeResult, *, is_first: bool = False) -> Json:
    return {
        "mode": each.mode.id,
        "asked": each.asked,
        "same": each.same,
        "invented": each.invented,
        "state": each.state,
        "reason": each.evidence.why,
        "conversations": each.evidence.conversations,
        "could_have_missed": None if is_first else round(each.evidence.missed, 4),
        "failed": each.unanswered.total(),
        "faults": dict(each.unanswered),
    }
