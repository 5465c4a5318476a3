"""Finds the cells of Markdown, CSV, TSV and aligned tables, each with the name of its column."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .search import Span

_LINE = re.compile(r"[^\r\n]+")
_RULER = re.compile(r"[ \t|:+]*+-[ \t|:+-]*+")
_ROW_BREAK = re.compile(r"[ \t]*\r?\n")
_CELLS = {
    "|": re.compile(r"(?:[^|\\\r\n]|\\.?)*+"),
    **{mark: re.compile(rf' *+(?:"(?:[^"]|"")*+")?[^{mark}\r\n]*+') for mark in "\t;,"},
}
_ALIGNED_CELL = re.compile(r"\S++(?: \S++)*+")
_DIGIT = re.compile(r"\d")
_LONGEST_NAME, _MOST_COLUMNS = 60, 200


class Cell(NamedTuple):
    name: str
    start: int
    end: int


def cells_in(text: str, is_key: Callable[[str], bool] = lambda _: False) -> Iterator[Cell]:
    """`is_key` tells the names that are looked for, by which a less plain header is known."""
    yield from _separated_cells(text, is_key)
    if "  " in text:
        yield from _aligned_cells(text, is_key)


def _separated_cells(text: str, is_key: Callable[[str], bool]) -> Iterator[Cell]:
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
        pairs = [] if has_ruler or mark != "|" else [header]
        for row, below in zip(rows, [*rows[1:], []], strict=False):
            yield from (Cell(name, *span) for name, span in zip(names, row, strict=False))
            if _is_later_header(_filled(text, row), _filled(text, below[:2]), is_key):
                names = [text[start:end] for start, end in row]
            elif sum(map(bool, names)) <= 2:
                pairs.append(row)
        for row in pairs:
            filled = [(start, end) for start, end in row if start < end]
            if len(filled) == 2:
                yield Cell(text[slice(*filled[0])], *filled[1])


def _filled(text: str, row: list[Span]) -> list[str]:
    return [text[start:end] for start, end in row if start < end]


def _is_later_header(cells: list[str], below: list[str], is_key: Callable[[str], bool]) -> bool:
    """Whether a row is the real header, below a title or another table with the same separator."""
    if any(cell[0].isdigit() or cell[0] == "[" for cell in cells) or not any(map(is_key, cells)):
        return False
    # "illness,asthma" is a name and its value, unless what stands below the name is no name.
    is_pair = len(cells) == 2 and is_key(cells[0])
    return not is_pair or bool(below and (_DIGIT.search(below[0]) or below[0][0] == "["))


def _aligned_cells(text: str, is_key: Callable[[str], bool]) -> Iterator[Cell]:
    """Columns that two spaces or more set apart. A table ends at an empty line."""
    header: list[Cell] = []
    is_in_table = False
    for line in re.finditer(r"(?m)^.*", text):
        if _RULER.fullmatch(line[0].strip()):
            continue
        row = [Cell(cell[0], *cell.span()) for cell in _ALIGNED_CELL.finditer(line[0])]
        cells, names = [], [cell.name for cell in row]
        if len(row) > 1 or (row and _DIGIT.search(line[0]) and names[0][-1] not in ".)]"):
            cells = _under(header, row)
        if len(row) == 2 and is_key(names[0]):
            # It may be a name and its value or a header, and then it is read as both.
            cells.append(row[1]._replace(name=names[0]))
            is_header = not is_in_table and not re.search(r"[\d\[]", names[1])
        else:
            is_header = 1 < len(row) <= _MOST_COLUMNS and any(map(is_key, names))
        yield from (Cell(c.name, line.start() + c.start, line.start() + c.end) for c in cells)
        if not row or (is_header and not header):
            header = row
        is_in_table = len(row) > 1


def _under(header: list[Cell], row: list[Cell]) -> list[Cell]:
    """Each cell with the name above it. Labels shift a row, so counting is tried first."""
    has_row_numbers = bool(header) and header[0].start > 0
    if len(row) == len(header) + has_row_numbers:
        pairs = zip(header[::-1], row[::-1], strict=False)
        return [cell._replace(name=top.name) for top, cell in pairs]
    # One space may join two cells, so the words right under a name count by themselves too.
    joined = [cell for cell in row if sum(_overlap(cell, top) for top in header) > 1]
    words = [
        Cell("", cell.start + word.start(), cell.start + word.end())
        for cell in joined
        for word in re.finditer(r"\S+", cell.name)
    ]
    return [c._replace(name=top.name) for top in header for c in (*row, *words) if _overlap(c, top)]


def _overlap(one: Cell, other: Cell) -> bool:
    return one.start < other.end and other.start < one.end


def _is_header(names: list[str], line: str, mark: str) -> bool:
    if mark in "|\t":
        return True
    # A sentence has commas too, but with a space after each and several words between them.
    is_sentence = f"{mark} " in line and any(" " in n and not n.istitle() for n in names)
    return not is_sentence and all(len(name) <= _LONGEST_NAME for name in names)


def _rows(text: str, position: int, mark: str) -> tuple[list[list[Span]], bool, int]:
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


def _row(text: str, position: int, mark: str) -> tuple[list[Span], int]:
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
