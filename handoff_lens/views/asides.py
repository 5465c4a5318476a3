"""The calls that were made beside a request, such as a guardrail's or a summariser's."""

from collections.abc import Iterator, Sequence

from ..analysis.column import Column
from ..analysis.request_search import words_of
from ..core.messages import Message
from ..run import Exchange
from ..text.words import counted
from .cards import toggle
from .folding import Marks, fold, opening
from .markup import Html, div, tag

_PREVIEW = (120, 2)
_MOST_CARDS = 3


def aside_rows(columns: Sequence[Column], moment: str) -> Html:
    """One row of the board, if any column made such a call for this request."""
    if not any(column.run.asides_at(moment) for column in columns):
        return Html()
    lanes = (div("hl-lane", _calls(column, moment)) for column in columns)
    return div("hl-row", div("hl-label", tag("b", "", "Other calls")), lanes)


def _calls(column: Column, moment: str) -> Iterator[Html]:
    for aside in column.run.asides_at(moment):
        marks = Marks(forbidden=tuple(column.expectations.forbidden(aside.receiver)))
        tokens = counted(column.counter.count(aside.request).total, "token")
        again = ", in another try," if aside.purpose == "retry" else ""
        yield div("hl-caption", tag("b", "", aside.receiver_name), f"{again} receives {tokens}")
        yield from _messages(aside.request.messages, marks)
        yield from _reply(column, aside, marks)


def _messages(messages: Sequence[Message], marks: Marks) -> Iterator[Html]:
    if len(messages) > _MOST_CARDS:
        # A card for each would push the columns' own requests off the screen.
        text = "\n\n".join(f"{message.role}: {_text(message)}" for message in messages)
        yield _card("user", counted(len(messages), "message"), text, marks)
        return
    for number, message in enumerate(messages, 1):
        source = "instructions" if message.is_instructions else "user"
        yield _card(source, f"{number} · {message.role}", _text(message), marks)


def _text(message: Message) -> str:
    return "\n".join(f"{p.name}({p.text})" if p.name else p.text for p in message.parts)


def _reply(column: Column, aside: Exchange, marks: Marks) -> Iterator[Html]:
    if words := words_of(aside.reply):
        yield _card("answers", _reply_caption(column, aside), words, marks)


def _reply_caption(column: Column, aside: Exchange) -> str:
    if aside.purpose != "summary":
        return "its reply"
    if aside.is_assumed:
        return "a stand-in for its summary"
    if column.mode.is_recorded:
        return "its summary"
    step = column.timeline.moments[aside.moment].visit.step
    return f"its summary, {'model-written' if step and step.summary_by_model else 'as given'}"


def _card(source: str, caption: str, text: str, marks: Marks) -> Html:
    folded, hides = fold(text, [opening(text, 0, *_PREVIEW)], marks)
    return div(
        f"hl-card hl-{source}",
        div("hl-caption", caption),
        div("hl-text", folded, dir="auto"),
        toggle(len(text)) if hides else "",
    )
