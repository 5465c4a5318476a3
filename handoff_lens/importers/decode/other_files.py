"""Files that people drop by mistake, named as what they are."""

import csv
import io
import re
from itertools import islice

from ...core.errors import InputError

_COPY = "Paste its text as a 'User:' and 'Assistant:' chat, or export the conversation as JSON."
_EXPORT = "Export the conversations as JSON or JSON Lines, which keep roles and tool calls."
_UNPACK = "Unpack it first. Only gzip is read as it is."
_ZIP = rb"PK\x03\x04"
# The first that matches a file's start names it.
_KINDS = [
    (rb"\s*%PDF-", "a PDF", _COPY),
    (rb"\x89PNG", "a picture (PNG)", _COPY),
    (rb"\xff\xd8\xff", "a picture (JPEG)", _COPY),
    (rb"GIF8[79]a", "a picture (GIF)", _COPY),
    (rb"RIFF....WEBP", "a picture (WebP)", _COPY),
    (rb"II[*+]\x00|MM\x00[*+]", "a picture (TIFF)", _COPY),
    (rb"BM....\x00{4}", "a picture (BMP)", _COPY),
    (rb"....ftyp(hei[cx]|mif1|avif)", "a picture (HEIC or AVIF)", _COPY),
    (rb"\s*(<\?xml[^>]*>\s*)?(<![^>]*>\s*)*<svg", "a picture (SVG)", _COPY),
    (rb"\x00...ftyp|RIFF....(WAVE|AVI )|ID3[\x02-\x04]|OggS\x00", "a sound or a video", _COPY),
    (_ZIP + rb".*(xl/(workbook|worksheets|_rels)|opendocument\.spread)", "a spreadsheet", _EXPORT),
    (_ZIP + rb".*(word/(document|_rels)|opendocument\.text)|\{\\rtf", "a text document", _COPY),
    (rb"\xd0\xcf\x11\xe0", "a spreadsheet or a document of an older Office", _EXPORT),
    (rb"PAR1\x15", "a Parquet table", _EXPORT),
    (_ZIP, "a zip archive", _UNPACK),
    (rb".{257}ustar[\x00 ]", "a tar archive", _UNPACK),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b", "a compressed file", _UNPACK),
    (rb"\s*<(!(?i:doctype html)|html|\?xml)", "a web page or XML", _COPY),
]
_HEADER_CELL = re.compile(r"[^{}\[\]\n:?!]{0,60}(?<!\.)")
_ROWS = 20
# Less than the longest field that the csv module takes.
_SAMPLE = 130_000


def refuse_by_signature(start: bytes) -> None:
    for signature, kind, advice in _KINDS:
        if re.match(signature, start, re.DOTALL):
            raise _refusal(kind, advice)


def refuse_a_table(text: str) -> None:
    """Call this only on text that could not be read, since prose can look like a table."""
    if any(_is_table(text[:_SAMPLE], delimiter) for delimiter in ",;\t"):
        raise _refusal("a CSV table", _EXPORT)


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


def _refusal(kind: str, advice: str) -> InputError:
    return InputError(f"this is {kind}, which is not a supported format. {advice}")
