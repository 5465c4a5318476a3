"""Follows a fact through the summaries of a replay.

A scenario's summary is the same text in every mode, whatever that mode's summariser was given. So
it counts as passing on only what the summariser read.
"""

from html import escape
from typing import Literal

from ..core.search import Haystack, Needle
from ..core.texts import readable
from ..run import Exchange, Run
from ..timeline import Timeline
from .request_search import RequestSearch, words_of

Fate = Literal["arrives", "depends", "left out", "never read"]


def summary_in(run: Run, timeline: Timeline, exchange: Exchange) -> Exchange | None:
    """The summariser's call whose reply this request holds, if there is one."""
    start = timeline.moments[exchange.moment].start
    earlier = run.asides[: run.asides.index(exchange)] if exchange in run.asides else run.asides
    for aside in reversed(earlier):
        if aside.purpose == "summary" and timeline.moments[aside.moment].start <= start:
            forms = _forms_of(aside)
            if any(form in part.text for part in exchange.request.parts() for form in forms):
                return aside
    return None


def fate_of(
    needle: Needle, run: Run, timeline: Timeline, exchange: Exchange, search: RequestSearch
) -> Fate:
    """Whether a text reaches a request: by itself, or through each summary on the way."""
    summary = summary_in(run, timeline, exchange)
    if summary is None:
        return "arrives" if search.holds(needle, exchange.request) else "never read"
    messages = (each for message in exchange.request.messages for each in search.quoted(message))
    rest = "\n".join(readable(part) for message in messages for part in message.parts)
    for form in _forms_of(summary):
        rest = rest.replace(form, "\n")
    if needle.is_in(Haystack(rest)):
        return "arrives"
    before = fate_of(needle, run, timeline, summary, search)
    if before not in ("arrives", "depends"):
        return before
    if summary.is_assumed:
        return "depends"
    return before if needle.is_in(Haystack(words_of(summary.reply))) else "left out"


def _forms_of(summary: Exchange) -> tuple[str, str]:
    """A summary follows its heading. LangChain's next summariser reads it as XML."""
    text = "\n\n" + words_of(summary.reply)
    return text, escape(text, quote=False)
