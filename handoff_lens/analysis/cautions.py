"""What a reader should know before acting on a verdict."""

from collections.abc import Iterator, Sequence

from ..text.words import quote, shortlist
from .column import Column
from .coverage import rules_met, unknown_names
from .expectations import Expectations
from .request_search import RequestSearch

IDLE = "Some rules protect nothing here, since the conversation lacks the"
# Well past the usual error of an estimate.
_BILL_TOLERANCE = 0.1


def cautions(
    columns: Sequence[Column], best: Column | None, expectations: Expectations
) -> Iterator[str]:
    yield from _absent_secrets(columns, expectations)
    policy = expectations.policy
    if policy and (names := list(unknown_names(policy, rules_met(expectations)))):
        yield f"{IDLE} {shortlist(names, 5)}."
    if best and (personal := best.of_kind("personal-data")):
        kinds = dict.fromkeys(finding.about for finding in personal)
        sent = (f"{k} to {shortlist(f.agent for f in personal if f.about == k)}" for k in kinds)
        yield f"{best.mode.title} sends {'; '.join(sent)}. No rule forbids that."
    if best and best.loses_an_image:
        yield (
            f"{best.mode.title} loses an image, and no check can see inside one. "
            "If the agent needs it, choose a mode that keeps it."
        )
    yield from dict.fromkeys(each for column in columns for each in about_the_log(column))


def about_the_log(column: Column) -> Iterator[str]:
    """What the checks and the counts cannot show of recorded requests."""
    if column.partial:
        yield (
            "The provider's server holds this app's history, and its requests have only what is "
            "new. What the rest loses or leaks is not checked, and its tokens are not counted."
        )
    if not (column.mode.is_recorded or column.mode.policy):
        yield from _secrets_in_asides(column.expectations)
    if gap := bill_gap(column):
        yield gap


def _secrets_in_asides(expectations: Expectations) -> Iterator[str]:
    """A replay lacks the log's other calls, so its checks cannot show that they still leak."""
    search = RequestSearch()
    kinds = dict.fromkeys(
        (aside.receiver_name, expectations.about(aside.receiver, exposure.rule))
        for aside in (expectations.recorded.asides if expectations.recorded else ())
        if aside.purpose != "retry"
        for exposure in search.exposures(expectations.secrets(aside.receiver), aside.request)
    )
    for name, what in kinds:
        yield (
            f"In the log, {name} receives {what}, which it must not see. No replay makes that "
            "call, and rewiring alone does not stop it."
        )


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
    # A kind is meant for every conversation, so it is no sign of a typo that this one has none.
    rules = (r if isinstance(r, str) else r.field or r.pattern for _, r in expectations.absent)
    texts = [quote(text, 40) for text in dict.fromkeys(rules) if text and text not in leaked]
    if texts:
        yield (
            f"No mode could leak {shortlist(texts)}, which the conversation does not hold. "
            "Check the spelling."
        )
