"""Undoes JSON's escapes and typographic spellings, so that a pattern meets plain characters."""

import re
from bisect import bisect_left
from collections.abc import Callable

from .search import Span

_ESCAPE = re.compile(r"""\\{1,16}(?:u([0-9a-fA-F]{4})|([nrt"'/]|xa0))|&(amp|lt|gt);""")
# LangChain's summariser reads a history as XML.
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f\u3000]")
_HYPHENS = "\u2010-\u2015\u2212\u30fc"
_ODD_HYPHEN = re.compile(rf"(?<=\d)[{_HYPHENS}](?=\d)")
# Full-width letters, digits and signs, and the digits of Arabic, Persian and Hindi.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966) for digit in range(10)
}
_ODD_SIGN = re.compile(f"[{_HYPHENS}{''.join(map(chr, _PLAIN))}]")


def unescaped(text: str) -> tuple[str, Callable[[Span], Span] | None]:
    """A text with JSON's and XML's escapes undone, and the way back to its own positions."""
    if "\\" not in text and "&" not in text:
        return _with_plain_spaces(text), None
    places: list[int] = []
    shifts = [0]

    def undo(escape: re.Match[str]) -> str:
        places.append(escape.start() - shifts[-1])
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        if escape[3]:
            return _ENTITIES[escape[3]]
        if escape[1]:
            return chr(int(escape[1], 16))
        return {"n": "\n", "r": "\r", "t": "\t", "xa0": " "}.get(escape[2], escape[2])

    def back(span: Span) -> Span:
        start, end = (edge + shifts[bisect_left(places, edge)] for edge in span)
        return start, end

    return _with_plain_spaces(_ESCAPE.sub(undo, text)), back


def _with_plain_spaces(text: str) -> str:
    return text if text.isascii() else _ODD_SPACE.sub(" ", text)


def with_plain_signs(text: str) -> str:
    """A text of the same length, with digits and the hyphens between them as ASCII has them."""
    if text.isascii() or not _ODD_SIGN.search(text):
        return text
    return _ODD_HYPHEN.sub("-", text).translate(_PLAIN)
