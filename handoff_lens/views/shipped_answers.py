"""The board's row of what a real model did with each column's request."""

import json
import re
from collections.abc import Iterator, Sequence
from statistics import mode
from typing import NamedTuple

from ..analysis.column import Column
from ..analysis.needs import argument_values
from ..core.messages import Part
from ..core.search import Haystack
from ..core.transcript import parsed
from ..live.answer import Answer
from ..live.shipped import shipped
from ..request import Request
from ..run import Exchange
from .chips import chip
from .folding import Marks, excerpt, fold
from .live import holds, texts
from .markup import Html, div, join, span, tag

# An argument such as `deliver_by` reads as "by Friday".
_LINK = re.compile(r"(?:^|_)(at|by|for|from|on|to|until)$")
_MEANINGS = {
    "good": "Kept: a needed value",
    "bad": "Invented: this is nowhere in the request",
    "plain": "In the request, but not a needed value",
}


class _Argument(NamedTuple):
    tool: str
    name: str
    value: str
    tone: str


def answers_row(columns: Sequence[Column], key: str, marks: Marks) -> Html:
    """Empty unless answers ship for exactly one of these requests."""
    exchanges = [column.run.by_moment.get(key) for column in columns]
    found = [(each, shipped().answers_to(each.request) if each else ()) for each in exchanges]
    if not any(answers for _, answers in found):
        return Html()
    model = shipped().model
    forced = ", made to call the tool" if "tool_choice" in shipped().settings else ""
    label = div(
        "hl-label",
        tag("b", "", "A small real model"),
        div("hl-sub", model.rpartition("/")[2].removesuffix("-Instruct"), forced),
        title=f"{model}, at temperature {shipped().settings['temperature']}",
    )
    cells = (
        _cell(answers, exchange, marks) if exchange and answers else div("hl-gap", "not asked")
        for exchange, answers in found
    )
    return div("hl-row hl-shipped", label, (div("hl-cell", cell) for cell in cells))


def _cell(answers: Sequence[Answer], exchange: Exchange, marks: Marks) -> Html:
    """A typical answer in short, how all of them fared, and each one whole on a click."""
    scripted = _arguments(exchange.reply.parts, exchange.request, marks)
    wanted = {each.name for each in scripted if _is_needed(each.value, marks)}
    read = [list(_arguments(answer.parts, exchange.request, marks)) for answer in answers]
    telling = [[each for each in arguments if each.name in wanted] for arguments in read]
    outcomes = [tuple(each.tone for each in arguments) for arguments in telling]
    typical = mode(
        _in_short(answer, arguments, marks)
        for answer, arguments, outcome in zip(answers, telling, outcomes, strict=True)
        if outcome == mode(outcomes)
    )
    counts = (f"{n.text} in {sum(holds(each, n) for each in answers)}" for n in marks.needed)
    summary = tag(
        "summary",
        "",
        div("", typical),
        span("hl-shipped-link", "more"),
        div("hl-sub", f"{len(answers)} tries: {', '.join(counts)}"),
    )
    whole = (_whole(*pair, marks) for pair in zip(answers, read, strict=True))
    return tag("details", "hl-card", summary, tag("ol", "", whole))


def _in_short(answer: Answer, arguments: Sequence[_Argument], marks: Marks) -> Html:
    tools = dict.fromkeys(part.name for part in answer.parts if part.kind == "call")
    if not tools:
        return join("Says: ", excerpt(" ".join(texts(answer)), marks, 40))
    if not arguments:
        return join("Calls ", ", ".join(tools))
    words: list[str] = []
    for argument in arguments:
        link = _LINK.search(argument.name)
        name = link[1] if link else argument.name.replace("_", " ")
        meaning = f"{argument.name} of {argument.tool}. {_MEANINGS[argument.tone]}."
        words.append(f" {name} " if words else f"{name.capitalize()} ")
        words.append(chip(argument.tone, argument.value, meaning))
    return join(words)


def _whole(answer: Answer, arguments: Sequence[_Argument], marks: Marks) -> Html:
    text = "\n".join(texts(answer))
    notes = [chip("bad", f"invented {each.value}") for each in arguments if each.tone == "bad"]
    notes += [chip("warn", "cut short by its length limit")] if answer.cut_short else []
    marked = div("hl-text hl-code", fold(text, [(0, len(text))], marks)[0])
    return tag("li", "", marked, div("hl-chips", notes))


def _is_needed(value: str, marks: Marks) -> bool:
    return any(needle.is_in(Haystack(value)) for needle in marks.needed)


def _arguments(parts: Sequence[Part], request: Request, marks: Marks) -> Iterator[_Argument]:
    sent = json.dumps(request.body, ensure_ascii=False).casefold()
    for call in (part for part in parts if part.kind == "call"):
        for name, value in argument_values(parsed(call.text)):
            # Word by word, since an address that is put together from fields is not invented.
            if any(word.strip(",.") not in sent for word in value.casefold().split()):
                tone = "bad"
            elif _is_needed(value, marks):
                tone = "good"
            else:
                tone = "plain"
            yield _Argument(call.name, name, value, tone)
