"""Text that holds a conversation in a form which cannot be read: tables and markup."""

import csv
import io
import re
from itertools import islice

from ...core.errors import InputError

_EXPORT = "Export the conversations as JSON or JSON Lines, which keep roles and tool calls."
_HEADER_CELL = re.compile(r"[^{}\[\]\n:?!]{0,60}(?<!\.)")
_ROWS = 20
# Less than the longest field that the csv module takes.
_SAMPLE = 130_000


def refuse_markup(text: str) -> None:
    """Call this before the text is read, or a chat inside it would be read with its tags."""
    if re.match(r"\s*(<(!doctype|html|svg|\?xml)|\{\\rtf)", text, re.IGNORECASE):
        raise _refusal("a web page, XML or rich text")


def refuse_a_table(text: str) -> None:
    """Call this only on text that could not be read, since prose can look like a table."""
    if any(_is_table(text[:_SAMPLE], delimiter) for delimiter in ",;\t"):
        raise _refusal("a CSV table")


def _is_table(text: str, delimiter: str) -> bool:
    try:
        read = csv.reader(io.StringIO(text), delimiter=delimiter)
        rows = list(islice(filter(None, read), _ROWS))
    except csv.Error:
        return False
    # A title may stand above the header.
    header = next((row for row in rows[:3] if len(row) > 1), None)
    if header is None or header[0].startswith(("- ", " ")):
        return False
    alike = sum(len(row) == len(header) for row in rows)
    return alike >= max(2, len(rows) / 2) and all(map(_HEADER_CELL.fullmatch, header))


def _refusal(kind: str) -> InputError:
    return InputError(f"this is {kind}, which is not a supported format. {_EXPORT}")
