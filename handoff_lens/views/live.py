"""A real model's answers, side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import median

from ..analysis.prices import Price
from ..core.search import Haystack, Needle
from ..live.answer import Answer
from ..live.question import Question
from ..text.words import counted, dollars
from .chips import chip
from .folding import Marks, fold, opening
from .headers import mode_name
from .markup import Html, div, span, tag

Answers = Sequence[Answer | None]

# How many characters and lines show while an answer is folded.
_PREVIEW = (280, 6)
_FAR_FEWER = 0.6


def plan(
    questions: Sequence[Question], repeats: int, price_of: Callable[[str], Price | None]
) -> Html:
    """What a click would send, where to, and at what cost."""
    asked = [(each.call, each.estimate) for each in questions if each.call]
    if not asked:
        return Html()
    tokens = repeats * sum(usage.input for _, usage in asked)
    billed = [(price_of(call.model), usage) for call, usage in asked if not call.endpoint.is_local]
    if not billed:
        bill, note = "no cost estimate", "A local host has no list price."
    elif not all(price for price, _ in billed):
        bill, note = "cost unknown", "The price list does not have this model."
    else:
        cost = repeats * sum(price.cost(usage) for price, usage in billed if price)
        bill = f"about {dollars(cost)}"
        note = "At list price, for answers as long as the scripted ones. Reasoning costs more."
    hosts = " and ".join(dict.fromkeys(call.endpoint.host for call, _ in asked))
    calls, host = tag("b", "", counted(len(asked) * repeats, "call")), tag("b", "", hosts)
    return div(
        "hl-plan",
        div("", calls, " to ", host, f" · about {tokens:,} input tokens · ", tag("b", "", bill)),
        div("hl-sub", f"{note} The requests hold the conversation's text, secrets included."),
    )


def answer_board(
    questions: Sequence[Question], answers: Mapping[str, Answers], marks: Marks
) -> Html:
    """`answers` is by the key of a question. Each row is one round of calls."""
    # Copied, because calls go on ending while this is drawn.
    columns = [list(answers.get(each.key, ())) for each in questions]
    headers = (_header(q, column, marks) for q, column in zip(questions, columns, strict=True))
    cards = ([_card(n, each, marks) for n, each in enumerate(column, 1)] for column in columns)
    rounds = zip_longest(*cards, fillvalue=Html())
    return div(
        "hl-live",
        headers,
        (div("hl-cell", card) for row in rounds for card in row),
        style=f"--columns:{len(questions)}",
    )


def holds(answer: Answer, needle: Needle) -> bool:
    return any(needle.is_in(Haystack(part.text)) for part in answer.parts)


def texts(answer: Answer) -> list[str]:
    return [f"{p.name}({p.text})" if p.kind == "call" else p.text for p in answer.parts]


def _header(question: Question, answers: Answers, marks: Marks) -> Html:
    name = mode_name(question.column.mode)
    if question.skipped:
        return div("hl-tally", name, div("hl-sub", f"Skipped. {question.skipped}"))
    ended = [each for each in answers if each]
    good = [each for each in ended if not each.fault]
    failed = len(ended) - len(good)
    latency = f"Median latency {median(each.seconds for each in good):.2f} s" if good else ""
    return div(
        "hl-tally",
        name,
        div("hl-sub", _tokens(question, ended)),
        div("hl-sub", latency if answers else "Not asked yet"),
        div(
            "hl-chips",
            _cut_prompt(question, ended),
            _same_call(question, good),
            _scores(good, marks) if good else "",
            chip("warn", f"no answer in {failed} of {len(answers)}") if failed else "",
        ),
    )


def _tokens(question: Question, answers: Sequence[Answer]) -> str:
    estimate = f"Input tokens: {question.estimate.input:,} estimated"
    counts = sorted({each.input_tokens for each in answers if each.input_tokens is not None})
    if not counts:
        answered = any(not each.fault for each in answers)
        return f"{estimate}, none reported" if answered else estimate
    spread = f" to {counts[-1]:,}" if len(counts) > 1 else ""
    return f"{estimate}, {counts[0]:,}{spread} reported"


def _cut_prompt(question: Question, answers: Sequence[Answer]) -> Html:
    """Tokenizers differ a little, but Ollama cuts a long prompt without a word."""
    counts = (each.input_tokens for each in answers if each.input_tokens)
    if min(counts, default=question.estimate.input) >= _FAR_FEWER * question.estimate.input:
        return Html()
    words = "The server counted far fewer tokens than were sent, so it may have cut the prompt."
    return span("hl-chip hl-warn hl-wraps", f"! {words}")


def _same_call(question: Question, answers: Sequence[Answer]) -> Html:
    """What a model decides shows whether it missed something that it only had to read."""
    if not (answers and question.expected):
        return Html()
    same = sum(question.is_same_call(each.parts) for each in answers)
    expected = ", ".join(f"{call.name}({call.text[:200]})" for call in question.expected)
    words = f"same call in {same} of {len(answers)}"
    return chip(
        "good" if same == len(answers) else "warn", words, f"The conversation calls {expected}"
    )


def _scores(answers: Sequence[Answer], marks: Marks) -> Iterator[Html]:
    """Out of the calls that were answered: a rate limit says nothing about a mode."""
    total = len(answers)
    if marks.needed:
        whole = sum(all(holds(each, n) for n in marks.needed) for each in answers)
        words = f"needed facts in {whole} of {total}"
        yield chip("good" if whole == total else "bad", words, _each(answers, marks.needed))
    if marks.forbidden:
        leaks = sum(any(holds(each, n) for n in marks.forbidden) for each in answers)
        words = f"forbidden text in {leaks} of {total}"
        yield chip("bad" if leaks else "good", words, _each(answers, marks.forbidden))
    if not marks.needed and not marks.forbidden:
        yield chip("plain", "no facts checked", "No text is marked as needed or forbidden here.")


def _each(answers: Sequence[Answer], needles: Sequence[Needle]) -> str:
    counts = {n.text: sum(holds(each, n) for each in answers) for n in needles}
    return "\n".join(f"{text}: {count} of {len(answers)}" for text, count in counts.items())


def _card(number: int, answer: Answer | None, marks: Marks) -> Html:
    if answer is None:
        return div("hl-gap", "waiting…")
    if answer.fault:
        title = div("hl-fault-name", f"{number} · ", tag("b", "", answer.fault))
        detail, hides = fold(answer.detail, [opening(answer.detail, 0, *_PREVIEW)], Marks())
        return div("hl-card hl-fault", title, div("hl-text", detail), _toggle() if hides else "")
    folded = [fold(text, [opening(text, 0, *_PREVIEW)], marks) for text in texts(answer)]
    styles = ["hl-text hl-code" if p.kind == "call" else "hl-text" for p in answer.parts]
    lacking = [needle.text for needle in marks.needed if not holds(answer, needle)]
    return div(
        "hl-card hl-answer",
        span("hl-count", _measures(answer)),
        div("hl-caption", f"{number} · {_form(answer)}"),
        (div(style, html, dir="auto") for style, (html, _) in zip(styles, folded, strict=True)),
        _toggle() if any(hides for _, hides in folded) else "",
        div("hl-chips", (chip("bad", f"lacks {text}") for text in lacking)) if lacking else "",
    )


def _form(answer: Answer) -> str:
    calls = sum(part.kind == "call" for part in answer.parts)
    form = "text" if not calls else "tool call" if calls == 1 else f"{calls} tool calls"
    return f"{form}, cut short by its length limit" if answer.cut_short else form


def _measures(answer: Answer) -> str:
    tokens = f"{counted(answer.output_tokens, 'token')} · " if answer.output_tokens else ""
    return f"{tokens}{answer.seconds:.2f} s"


def _toggle() -> Html:
    summary = tag("summary", "", span("hl-more", "more"), span("hl-less", "less"))
    return tag("details", "hl-toggle", summary)
