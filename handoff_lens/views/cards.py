"""Pieces of a request, drawn as cards."""

import re
from collections.abc import Sequence

from ..analysis.alignment import SOURCES, Piece, Source
from ..analysis.changes import how_cut, what_went
from ..core.search import Span
from ..text.words import counted
from .folding import Marks, fold, opening
from .markup import Html, div, span, tag

# Only pictures that the request itself holds are drawn. A URL would be fetched.
_DRAWABLE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
# How many characters and lines show while a card is folded.
_PREVIEW = {"instructions": (70, 1), "routing": (34, 1), "tools": (70, 2)}
_WORDS_PREVIEW = (200, 4)
_CHAT_PREVIEW = (400, 5)
_MOST_GONE = 80


def card(pieces: Sequence[Piece], marks: Marks, caption: str = "") -> Html:
    """Pieces that belong together, such as a call and its result, under one count."""
    first = pieces[0]
    tokens = sum(piece.tokens for piece in pieces)
    where = f"message {first.message}, {first.role}" if first.message else "outside the messages"
    contents = [_content(piece, pieces, marks) for piece in pieces if piece.kind != "overhead"]
    size = sum(len(piece.text) for piece in pieces)
    return div(
        f"hl-card hl-{first.source}",
        span("hl-count", f"{tokens:,}", title=f"{SOURCES[first.source]}, {where}"),
        div("hl-caption", caption) if caption else "",
        (content for content, _ in contents),
        div("hl-caution", "and an image as base64 text") if any(map(_pastes_image, pieces)) else "",
        toggle(size) if any(hides for _, hides in contents) else "",
        map(_change, pieces),
    )


def text_card(source: Source, caption: str, *texts: str, extra: Sequence[Html] = ()) -> Html:
    """A card for what a scenario says, which has no count because it is in no request yet."""
    size = _PREVIEW["tools"] if source == "tools" else _CHAT_PREVIEW
    folded = [fold(text, [opening(text, 0, *size)], Marks()) for text in texts]
    classes = "hl-text hl-code" if source == "tools" else "hl-text"
    return div(
        f"hl-card hl-{source}",
        div("hl-caption", caption),
        (div(classes, html, dir="auto") for html, _ in folded),
        toggle(sum(map(len, texts))) if any(hides for _, hides in folded) else "",
        extra,
    )


def image(url: str) -> Html:
    if _DRAWABLE.fullmatch(url):
        return tag("img", "hl-image", src=url, alt="The image in this message")
    return div("hl-sub", f"Image: {url[:200]}")


def marker(piece: Piece) -> Html:
    """The opening or closing line of a transcript."""
    count = span("hl-count", f"{piece.tokens:,}")
    if piece.kind == "tail":
        return div("hl-marker", count, piece.text)
    preamble, _, tag_line = piece.text.rpartition("\n")
    title = tag("summary", "", "one assistant message: ", tag("b", "", tag_line))
    return div("hl-marker", count, tag("details", "", title, preamble))


def _change(piece: Piece) -> Html:
    """Says that a filter or a policy sent other text than the conversation has, and what went."""
    if piece.original is None:
        return Html()
    summary, gone = what_went(piece.original, piece.said)
    lines = [div("", line[:300]) for line in gone[:_MOST_GONE]]
    if len(gone) > _MOST_GONE:
        lines.append(div("", f"and {len(gone) - _MOST_GONE:,} more"))
    label = span("hl-chip hl-changed", f"changed: {how_cut(piece.said) or summary}")
    if not lines:
        return div("hl-change-note", label)
    return tag("details", "hl-change-note", tag("summary", "", label, " show what went"), lines)


def toggle(characters: int) -> Html:
    more = span("hl-more", "more", title=counted(characters, "character"))
    return tag("details", "hl-toggle", tag("summary", "", more, span("hl-less", "less")))


def _content(piece: Piece, beside: Sequence[Piece], marks: Marks) -> tuple[Html, bool]:
    if piece.kind == "image" and _DRAWABLE.fullmatch(piece.text):
        return image(piece.text), False
    text = f"{piece.name}({piece.text})" if piece.kind == "call" else piece.text
    if not text:
        return div("hl-text hl-faint", "(empty)"), False
    classes = "hl-text hl-code" if _is_code(piece) else "hl-text"
    # Bytes spell short words by chance.
    marks = Marks() if piece.kind == "image" else marks
    if _is_secondary(piece, beside) and not any(marks.found(text)):
        return div(f"{classes} hl-secondary", text), True
    folded, hides = fold(text, _preview(piece, text), marks)
    return div(classes, folded, dir="auto"), hides


def _pastes_image(piece: Piece) -> bool:
    """It would be folded out of sight, and is most of what the card costs."""
    return piece.kind == "line" and bool(_DRAWABLE.search(piece.text))


def _is_code(piece: Piece) -> bool:
    return piece.kind in ("call", "schemas", "image", "other") or piece.source in (
        "tools",
        "routing",
    )


def _is_secondary(piece: Piece, beside: Sequence[Piece]) -> bool:
    """Schemas and a transfer's receipt would crowd out the conversation, so they start folded."""
    if piece.kind == "schemas":
        return piece is not beside[0]
    return piece.source == "routing" and piece.kind in ("result", "line") and piece is not beside[0]


def _preview(piece: Piece, text: str) -> list[Span]:
    characters, lines = _PREVIEW.get(piece.source, _WORDS_PREVIEW)
    if piece.gist is None:
        size = _PREVIEW["tools"] if piece.kind in ("image", "schemas") else (characters, lines)
        return [opening(text, 0, *size)]
    start, end = piece.gist
    number = (0, text.find(" ") + 1)
    return [number, (start, min(end, opening(text, start, characters, lines)[1]))]
