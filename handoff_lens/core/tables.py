"""Finds the cells of Markdown, CSV and TSV tables in a text, each with the name of its column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]+")
_RULER = re.compile(r"[ \t|:+]*+-[ \t|:+-]*+")
_ROW_BREAK = re.compile(r"[ \t]*\r?\n")
_CELLS = {
    "|": re.compile(r"(?:[^|\\\r\n]|\\.?)*+"),
    **{mark: re.compile(rf' *+(?:"(?:[^"]|"")*+")?[^{mark}\r\n]*+') for mark in "\t;,"},
}
_LONGEST_NAME = 60


class Cell(NamedTuple):
    name: str
    start: int
    end: int


def cells_in(text: str) -> Iterator[Cell]:
    """A table of two columns may list names and values, so it is read both ways."""
    position = 0
    while line := _LINE.search(text, position):
        position = line.end()
        mark = next((mark for mark in _CELLS if mark in line[0]), "")
        if not mark:
            continue
        header, position = _row(text, line.start(), mark)
        names = [text[start:end] for start, end in header]
        if not _is_header(names, line[0], mark):
            continue
        rows, has_ruler, position = _rows(text, position, mark)
        for row in rows:
            yield from (Cell(name, *span) for name, span in zip(names, row, strict=False))
        for row in rows if has_ruler or mark != "|" else [header, *rows]:
            filled = [(start, end) for start, end in row if start < end]
            if len(filled) == 2 and sum(map(bool, names)) <= 2:
                yield Cell(text[slice(*filled[0])], *filled[1])


def _is_header(names: list[str], line: str, mark: str) -> bool:
    if mark in "|\t":
        return True
    # A sentence has commas too, but with a space after each and several words between them.
    is_sentence = f"{mark} " in line and any(" " in n and not n.istitle() for n in names)
    return not is_sentence and all(len(name) <= _LONGEST_NAME for name in names)


def _rows(text: str, position: int, mark: str) -> tuple[list[list[tuple[int, int]]], bool, int]:
    """The rows below a header, whether a line of dashes is among them, and where they end."""
    rows, has_ruler = [], False
    while (gap := _ROW_BREAK.match(text, position)) and (line := _LINE.match(text, gap.end())):
        if _RULER.fullmatch(line[0]):
            has_ruler, position = True, line.end()
        elif mark in line[0]:
            row, position = _row(text, line.start(), mark)
            rows.append(row)
        else:
            break
    return rows, has_ruler, position


def _row(text: str, position: int, mark: str) -> tuple[list[tuple[int, int]], int]:
    """Where each cell's value stands, without its padding and quotes, and where the row ends."""
    spans = []
    padding = ' *`"' if mark == "|" else ' "'
    while cell := _CELLS[mark].match(text, position):
        start = cell.end() - len(cell[0].lstrip(padding))
        spans.append((start, start + len(cell[0].strip(padding))))
        position = cell.end()
        if not text.startswith(mark, position):
            break
        position += 1
    return spans, position
