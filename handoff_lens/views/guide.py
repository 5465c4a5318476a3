"""The modes as a list to scan, and one mode in full."""

from collections.abc import Iterable

from ..analysis.alignment import Source
from ..guide import FORMS, HANDING_BACK, KINDS, Entry, Kind
from .headers import mode_name
from .markup import Html, div, join, span, tag

_SOURCES: dict[Kind, Source] = {
    "user": "user",
    "answers": "answers",
    "parent-tools": "tools",
    "sub-tools": "tools",
    "routing": "routing",
    "query": "query",
}
_RETURNABLE: tuple[Kind, ...] = ("answers", "sub-tools", "routing")


def key() -> Html:
    items = (span("", _block(kind), " ", meaning) for kind, (_, meaning) in KINDS.items())
    return div("hl-guide-key hl-sub", items)


def group_heading(framework_name: str) -> Html:
    return div(
        "hl-guide-row hl-guide-heading",
        div("", tag("h3", "", framework_name), span("hl-caption", "When to choose each")),
        div("hl-caption", "→ Goes in to the sub-agent"),
        div("hl-caption", "← Comes back to the parent"),
    )


def row(entry: Entry) -> Html:
    """Each kind has its own place in the row, so that modes can be compared down the page."""
    return div(
        "hl-guide-row",
        div("", mode_name(entry.mode), div("hl-sub", entry.choose_when)),
        _blocks(KINDS, entry.goes_in, _form(entry)),
        _blocks(_RETURNABLE, entry.comes_back, _condition(entry)),
    )


def details(entry: Entry) -> Html:
    mode = entry.mode
    return div(
        "hl-guide",
        div("hl-sub", f"{mode.framework_name} · {mode.built_with} · ", tag("code", "", mode.id)),
        diagram(entry),
        tag("h3", "", "Choose it when"),
        tag("p", "", entry.choose_when),
        tag("h3", "", "Traps"),
        tag("ul", "", (tag("li", "", with_code(trap)) for trap in entry.traps)),
    )


def diagram(entry: Entry) -> Html:
    going = _blocks(entry.goes_in, entry.goes_in)
    coming = _blocks(entry.comes_back, entry.comes_back)
    back = "hl-guide-back" if entry.always_returns else "hl-guide-back hl-guide-maybe"
    return div(
        "hl-guide-diagram",
        div("hl-guide-agent", "Parent"),
        div(
            "",
            div("hl-guide-lane", _caption("Goes in", _form(entry)), going),
            div("hl-guide-arrow"),
            div(f"hl-guide-arrow {back}"),
            div("hl-guide-lane", coming, _caption("Comes back", _condition(entry))),
        ),
        div("hl-guide-agent", "Sub-agent"),
    )


def with_code(sentence: str) -> Html:
    stretches = enumerate(sentence.split("`"))
    return join(tag("code", "", words) if index % 2 else words for index, words in stretches)


def _blocks(places: Iterable[Kind], present: tuple[Kind, ...], note: str = "") -> Html:
    blocks = (_block(kind) if kind in present else _gap(kind) for kind in places)
    return div("", div("hl-guide-blocks", blocks), div("hl-guide-note", note) if note else "")


def _block(kind: Kind) -> Html:
    name, meaning = KINDS[kind]
    return span(f"hl-guide-block hl-{_SOURCES[kind]}", name, title=meaning)


def _gap(kind: Kind) -> Html:
    # The name only gives the gap its width. It is drawn by CSS, unseen, so nothing reads it out.
    return span("hl-guide-block hl-guide-gap", data_name=KINDS[kind][0], aria_hidden="true")


def _caption(direction: str, note: str) -> Html:
    return div("hl-caption", f"{direction}, {note}" if note else direction)


def _form(entry: Entry) -> str:
    return FORMS[entry.form]


def _condition(entry: Entry) -> str:
    return "" if entry.always_returns else HANDING_BACK
