"""What a reader should know before acting on a verdict."""

from collections.abc import Iterator, Sequence

from ..text.words import listed, quote
from .column import Column
from .expectations import Expectations

_MOST_NAMED = 3
# Well past the usual error of an estimate.
_BILL_TOLERANCE = 0.1


def cautions(
    columns: Sequence[Column], best: Column | None, expectations: Expectations
) -> Iterator[str]:
    yield from _absent_secrets(columns, expectations)
    if best and best.loses_an_image:
        yield (
            f"{best.mode.title} loses an image, and no check can see inside one. "
            "If the agent needs it, choose a mode that keeps it."
        )
    yield from filter(None, map(bill_gap, columns))


def bill_gap(column: Column) -> str:
    """Says so if a log's real bill is far from our estimate, as with another maker's model."""
    billed, estimate = column.bill
    if abs(estimate - billed) <= _BILL_TOLERANCE * billed:
        return ""
    return (
        f"The log was billed {billed:,} input tokens where we estimate {estimate:,}, "
        "so trust the costs only against each other."
    )


def _absent_secrets(columns: Sequence[Column], expectations: Expectations) -> Iterator[str]:
    # A mode's own routing may hold a text that the conversation does not.
    leaked = {f.text for column in columns for f in column.findings if f.kind == "leak"}
    texts = [quote(text, 40) for text in expectations.absent if text not in leaked]
    if texts:
        rest = [f"{len(texts) - _MOST_NAMED} more"] if len(texts) > _MOST_NAMED else []
        yield (
            f"No mode could leak {listed([*texts[:_MOST_NAMED], *rest])}, which the conversation "
            "does not hold. Check the spelling."
        )
