"""What changed against an older log, as words, as JSON and as HTML."""

from ..core.dialects import Json
from ..sets.difference import Change, Difference
from ..sets.money_flow import source_title
from ..text.words import change, counted, percent, shortlist
from .chips import chip
from .markup import Html, div, span, table, tag
from .money import money
from .terminal import table as text_table

_FAILURES = {"leaks": "Leaks", "lost_values": "Loses a value", "other_failures": "Other failures"}
_STATES = {"changed": "changed", "within_noise": "within the noise", "not_checked": "not checked"}
_HEAD = ["", "Older", "New", "Change", ""]
# These are what a user looks for, so they are shown even if they did not change.
_MAIN = (*_FAILURES, "cost")


def difference_json(difference: Difference) -> Json:
    """Each figure is the mean of a conversation."""
    return {
        "files": sorted(difference.older.audit.files),
        "conversations": difference.older.conversations,
        "unreadable": len(difference.older.unreadable),
        "mode": difference.new.baseline.mode.id,
        "summary": _summary(difference),
        "changes": [
            {
                "kind": each.kind,
                "name": each.name,
                "older": None if each.older is None else round(each.older, 9),
                "new": None if each.new is None else round(each.new, 9),
                "state": each.state,
            }
            for each in difference.changes
        ],
        "warnings": _warnings(difference),
    }


def difference_lines(difference: Difference, runs: int) -> list[str]:
    rows = [[*_cells(difference, each, runs), _STATES[each.state]] for each in difference.changes]
    return [
        f"Against the older log: {_summary(difference)}",
        *text_table([[each.lower() for each in _HEAD], *rows], left=(0, 4)),
        _basis(difference),
        *(f"warning: {line}" for line in _warnings(difference)),
    ]


def difference_html(difference: Difference, runs: int, *, folded: bool = True) -> Html:
    """With `folded`, the figures that did not change wait behind a click."""
    shown = [c for c in difference.changes if not folded or c.state == "changed" or c.kind in _MAIN]
    rest = [each for each in difference.changes if each not in shown]
    more = tag("summary", "hl-sub", f"{counted(len(rest), 'more figure')}, of tools and sources")
    return div(
        "hl-difference",
        tag("h3", "", "What changed since the older log"),
        tag("p", "", _summary(difference)),
        _table(difference, shown, runs),
        tag("details", "", more, _table(difference, rest, runs)) if rest else "",
        div("hl-sub hl-basis", " ".join([_basis(difference), *_warnings(difference)])),
    )


def _summary(difference: Difference) -> str:
    changed = [each for each in difference.changes if each.state == "changed"]
    if not changed:
        return "No difference is beyond the noise."
    # A single source is news only if nothing else is.
    named = [each for each in changed if each.kind != "cost_by_source"] or changed
    return f"Beyond the noise: {shortlist(map(_in_words, named), 4)}."


def _in_words(each: Change) -> str:
    rises = _rises(each)
    if each.kind == "tool_calls":
        return f"{each.name} is called {'more' if rises else 'less'} often"
    if each.kind in _FAILURES:
        return f"{'more' if rises else 'fewer'} {each.kind.replace('_', ' ')}"
    cost = f"a {'higher' if rises else 'lower'} bill"
    title = source_title(each.name)
    return f"{cost} for {title[0].lower()}{title[1:]}" if each.name else cost


def _basis(difference: Difference) -> str:
    older, new = difference.older, difference.new
    return (
        f"The older log, {shortlist(sorted(older.audit.files))}, has "
        f"{counted(older.conversations, 'conversation')}, and the new one {new.conversations:,}. "
        f"Both are measured under {new.baseline.mode.title}. Calls are per conversation. "
        "A small log can hide a real change in the noise."
    )


def _warnings(difference: Difference) -> list[str]:
    older = difference.older
    lines = [f"In the older log: {w}" for w in older.warnings if w not in difference.new.warnings]
    if older.unreadable:
        lines.append(f"{counted(len(older.unreadable), 'older conversation')} could not be read.")
    if difference.mixes_bills:
        lines.append("Only one of the logs has bills, so their costs are not compared.")
    return lines


def _table(difference: Difference, changes: list[Change], runs: int) -> Html:
    rows = [[*_cells(difference, each, runs), _mark(each)] for each in changes]
    return table(_HEAD, rows, numeric=(1, 2, 3))


def _cells(difference: Difference, each: Change, runs: int) -> list[str]:
    def shown(value: float | None) -> str:
        if value is None:
            return "-"
        if each.kind in _FAILURES:
            return percent(value)
        return f"{value:.3g}" if each.kind == "tool_calls" else money(difference.new, value * runs)

    titles = {
        "cost": "Billed a month",
        "cost_by_source": source_title(each.name),
        "tool_calls": f"Calls of {each.name}",
    }
    return [(titles | _FAILURES)[each.kind], shown(each.older), shown(each.new), _size(each)]


def _size(each: Change) -> str:
    if each.older is None or each.new is None or each.state == "not_checked":
        return ""
    if each.kind in _FAILURES and each.older != each.new:
        points = percent(abs(each.new - each.older)).removesuffix("%")
        return f"{'+' if _rises(each) else '−'}{points} points"
    if not each.older or not each.new:
        return "same" if each.older == each.new else "new" if each.new else "gone"
    return change(round(each.new, 9), round(each.older, 9))


def _mark(each: Change) -> Html:
    if each.state != "changed":
        return span("hl-faint", _STATES[each.state])
    # Only the app's owner knows whether more calls of a tool are good.
    tone = "warn" if each.kind == "tool_calls" else "bad" if _rises(each) else "good"
    return chip(tone, "up" if _rises(each) else "down")


def _rises(each: Change) -> bool:
    return (each.new or 0) > (each.older or 0)
