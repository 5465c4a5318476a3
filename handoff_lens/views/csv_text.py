"""CSV in which users' text cannot become a formula, whatever separator a spreadsheet expects."""

import csv
import io
import re
from collections.abc import Iterable

# Where ; or a tab separates, the quotes around our cell mean nothing, and a new cell starts there.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@])""")


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte-order mark, without which spreadsheets garble all but ASCII."""
    out = io.StringIO()
    safe = ([_FORMULA.sub(r"\1'", c) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(out).writerows(safe)
    return out.getvalue().encode("utf-8-sig", "replace")
