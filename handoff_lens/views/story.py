"""The conversation up to a delegation, cut down to what fits on a slide."""

from ..analysis.expectations import Expectations
from ..text.words import counted
from ..timeline import Event, Moment
from .folding import Marks, excerpt, marks_for
from .markup import Html, div, join, span

_MOST_LINES = 6
_SOURCES = {"user": "user", "call": "tools", "text": "answers", "answer": "answers"}


def storyboard(expectations: Expectations, moment: Moment) -> Html:
    marks = marks_for(expectations, moment)
    events = [e for e in expectations.timeline.before(moment) if e.kind in _SOURCES and _text(e)]
    kept = set(sorted(events, key=lambda e: _interest(e, events, marks))[-_MOST_LINES:])
    lines, skipped = [], 0
    for event in events:
        if event in kept:
            if skipped:
                lines.append(div("hl-skipped", f"⋯ {counted(skipped, 'more message')}"))
            lines.append(_line(event, marks))
        skipped = 0 if event in kept else skipped + 1
    return join(lines)


def _interest(event: Event, events: list[Event], marks: Marks) -> tuple[bool, bool, bool, int]:
    """The two ends, then what holds a marked text, then the user's words, then the newest."""
    is_end = event is events[0] or event is events[-1]
    return is_end, any(marks.found(_text(event))), event.kind == "user", event.index


def _line(event: Event, marks: Marks) -> Html:
    speaker = "The user" if event.kind == "user" else event.visit.agent
    if event.call:
        # A record is described and not shown, since this audience does not read JSON.
        text = event.call.output
        found = [excerpt(text[start:end], marks, 60) for _, ((start, end), *_) in marks.found(text)]
        joints = [", which holds ", ", " if len(found) > 2 else " and ", " and "]
        holds = list(map(join, joints, found))
        size = counted(len(text), "character")
        words = span("hl-faint", f"uses {event.call.call} and gets back {size} of data", holds)
    else:
        words = excerpt(event.text, marks, 150)
    return div(
        "hl-story", div("hl-speaker", speaker), div(f"hl-card hl-{_SOURCES[event.kind]}", words)
    )


def _text(event: Event) -> str:
    return event.call.output if event.call else event.text
