"""A trial as HTML: its column in an audit's table, its verdicts, and what differs."""

from ..modes import Mode
from ..sets.trial.results import ChangedAction, Result
from ..text.words import counted, listed, percent
from .chips import chip
from .markup import Html, div, join, span, tag
from .trial import change_words, verdict_line

COLUMN = "Acts the same on a real model"


def trial_cell(result: Result | None, mode: Mode, *, has_button: bool = False) -> Html:
    """The page lays its button over the cell that `has_button`."""
    tried = next((e for e in (result.modes if result else ()) if e.mode.id == mode.id), None)
    if result is None or tried is None or tried.state == "unchecked":
        words = "not checked" if tried else "not tried"
        return span("hl-faint hl-try-it" if has_button else "hl-faint", words)
    share, count = percent(tried.same / tried.asked), f"{tried.same:,} of {tried.asked:,} requests"
    if mode.id == result.first.id:
        return span("", f"{share}, against itself", title=count)
    shown = chip("bad", share, count) if tried.state == "failed" else chip("good", share, count)
    invented = f" and {counted(tried.invented, 'invented value')}" if tried.invented else ""
    return join(shown, invented)


def verdicts(result: Result | None) -> Html:
    if result is None:
        return Html()
    on = f"on {listed(result.models)}"
    return join(div("hl-sub", verdict_line(e, f"{e.mode.title} {on}")) for e in result.others)


def change_line(change: ChangedAction) -> Html:
    count = len(change.cases)
    return div(
        "hl-cause",
        div("", chip("bad" if change.fails else "plain", "acts differently")),
        div("", change_words(change), div("hl-sub", change.mode.title)),
        tag("b", "", f"{count:,}", title=counted(count, "request")),
    )
