"""The modes as a list to scan, and one mode in full."""

from collections.abc import Iterable

from ..analysis.alignment import Source
from ..modes import Mode
from ..modes.advice import FORMS, HANDING_BACK, KINDS, Kind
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


def group_heading(name: str, meaning: str) -> Html:
    return div(
        "hl-guide-row hl-guide-heading",
        div("", tag("h3", "", name), span("hl-caption", meaning)),
        div("hl-caption", "→ Goes in to the sub-agent"),
        div("hl-caption", "← Comes back to the parent"),
    )


def row(mode: Mode) -> Html:
    """Each kind has its own place in the row, so that modes can be compared down the page."""
    name = mode_name(mode), " ", span("hl-caption", mode.framework_name)
    return div(
        "hl-guide-row",
        div("", name, div("hl-sub", mode.advice.choose_when)),
        _blocks(KINDS, mode.advice.goes_in, _form(mode)),
        _blocks(_RETURNABLE, mode.advice.comes_back, _condition(mode)),
    )


def details(mode: Mode) -> Html:
    return div(
        "hl-guide",
        div("hl-sub", f"{mode.framework_name} · {mode.built_with} · ", tag("code", "", mode.id)),
        diagram(mode),
        tag("h3", "", "Choose it when"),
        tag("p", "", mode.advice.choose_when),
        tag("h3", "", "Traps"),
        tag("ul", "", (tag("li", "", with_code(trap)) for trap in mode.advice.traps)),
    )


def mix_details(mode: Mode) -> Html:
    """Who gets what in a mix, and the traps of all its modes."""
    shares = [*mode.own, ("Any other sub-agent", mode.parts[0])]
    traps = dict.fromkeys(trap for part in mode.parts for trap in part.advice.traps)
    return div(
        "hl-guide",
        div("hl-sub", f"{mode.framework_name} · ", tag("code", "", mode.id)),
        tag("ul", "", (tag("li", "", f"{who} gets {m.gets}: {m.title}.") for who, m in shares)),
        tag("h3", "", "Traps"),
        tag("ul", "", (tag("li", "", with_code(trap)) for trap in traps)),
    )


def diagram(mode: Mode) -> Html:
    going = _blocks(mode.advice.goes_in, mode.advice.goes_in)
    coming = _blocks(mode.advice.comes_back, mode.advice.comes_back)
    back = "hl-guide-back" if (mode.wiring.shape != "handoff") else "hl-guide-back hl-guide-maybe"
    return div(
        "hl-guide-diagram",
        div("hl-guide-agent", "Parent"),
        div(
            "",
            div("hl-guide-lane", _caption("Goes in", _form(mode)), going),
            div("hl-guide-arrow"),
            div(f"hl-guide-arrow {back}"),
            div("hl-guide-lane", coming, _caption("Comes back", _condition(mode))),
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


def _form(mode: Mode) -> str:
    return FORMS[mode.advice.form]


def _condition(mode: Mode) -> str:
    return "" if (mode.wiring.shape != "handoff") else HANDING_BACK
