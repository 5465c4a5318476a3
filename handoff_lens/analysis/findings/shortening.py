"""What a mode that summarises, clears or trims did to a replay's requests."""

from collections.abc import Iterator

from ...core.messages import Part
from ...modes import Mode
from ...modes.wiring import Cleared, SummaryPast, Triggered, Trimmed
from ...run import ASSUMED_SUMMARY_TOKENS, Run
from ..caching import MINIMUM
from ..changes import SUMMARY_HEADINGS, how_cut
from ..tokens import count_tokens
from .finding import Finding, Seen

_WHEN = {
    SummaryPast: "no worker's history reaches {:,} tokens",
    Cleared: "no worker's history has both over {:,} tokens and over three results",
    Trimmed: "no result has over {:,} characters and is older than the last two turns",
}


def assumed_summaries(seen: Seen) -> Iterator[Finding]:
    """A summary without a text leaves the run open, even where no fact is known to rest on it."""
    if any(aside.is_assumed for aside in seen.run.asides_at(seen.moment.key)):
        detail = (
            f"What {seen.agent} gets depends on the summary, for which no text is given. "
            f"The cost assumes {ASSUMED_SUMMARY_TOKENS} tokens."
        )
        yield seen.finding("depends-on-summary", "", detail)


def broken_cache(seen: Seen) -> Iterator[Finding]:
    """A result that the agent's last request had whole, and was long enough to cache, is cut."""
    if not any(isinstance(keep, Cleared | Trimmed) for keep in _keeps(seen.mode)):
        return
    earlier = reversed(seen.run.exchanges[: seen.run.exchanges.index(seen.exchange)])
    last = next((each for each in earlier if each.agent == seen.agent), None)
    if last is None:
        return
    whole = {p.call_id for p in last.request.parts() if p.kind == "result" and not _is_cut(p)}
    for number, message in enumerate(seen.request.messages, 1):
        if any(_is_cut(part) and part.call_id in whole for part in message.parts):
            if count_tokens(last.request).total < MINIMUM:
                return
            detail = (
                f"A result that {seen.agent} had whole is now cut, so no cache can serve the "
                "request from there on. That can cost more than the cut saves."
            )
            yield seen.finding("breaks-cache", "", detail, number)
            return


def never_triggers(run: Run, mode: Mode) -> Iterator[Finding]:
    """The run is then that of the plain mode, and shows nothing about this one."""
    keeps = [keep for keep in _keeps(mode) if isinstance(keep, Triggered)]
    if not keeps or run.error:
        return
    parts = [part for each in run.exchanges for part in each.request.parts()]
    is_cut = any(map(_is_cut, parts))
    is_summarised = any(part.text.startswith(SUMMARY_HEADINGS) for part in parts)
    first = next((each for each in run.exchanges if each.delegation), run.exchanges[0])
    for keep in dict.fromkeys(keeps):
        if not (is_summarised if isinstance(keep, SummaryPast) else is_cut):
            why = _WHEN[type(keep)].format(keep.threshold)
            detail = f"{mode.title} never triggers on this conversation: {why}."
            yield Finding("never-triggers", first.agent, "", detail, first.moment, first.delegation)


def _keeps(mode: Mode) -> list[object]:
    return [part.wiring.keep for part in mode.parts]


def _is_cut(part: Part) -> bool:
    return part.kind == "result" and bool(how_cut(part.text))
