"""Checks that a summary keeps the ids which its summariser read."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from ...core.search import Haystack
from ...text.words import quote, shortlist
from ..needs import codes_in
from ..request_search import words_of
from .finding import Finding, Seen

# A date, an amount or a count may be put in other words. An id may not.
_FIGURE = re.compile(r"\d{4}-\d\d-\d\d.*|\d{1,4}(?:[.-]\d{1,4}){0,2}|[\d,]+[.,]\d+|\d+-?[a-z]+")
_ALIKE = 0.75


def unfaithful_summaries(seen: Seen) -> Iterator[Finding]:
    """The ids that a summariser read, and that its reader gets changed or not at all.

    A summary is meant to leave things out, so a dropped id blocks nothing. It leaves open whether
    the reader has what it needs, since an agent that never saw an id cannot be seen to use it.
    """
    for aside in seen.run.asides_at(seen.moment.key):
        if aside.purpose != "summary" or aside.is_assumed:
            continue
        summary = words_of(aside.reply)
        shown = "\n".join(part.text for part in aside.request.parts())
        written, read = Haystack(summary), Haystack(shown)
        needle = seen.expectations.tracer.needle
        new = [each for each in _ids(summary) if not needle(each).is_in(read)]
        dropped = []
        for text in _ids_so_far(seen):
            if not needle(text).is_in(read) or needle(text).is_in(written):
                continue
            if changed := get_close_matches(text, new, 1, _ALIKE):
                detail = (
                    f"The summary for {seen.agent} changes {quote(text)} to {quote(changed[0])}."
                )
                yield seen.finding("missing", text, detail, about="an id that a summary changed")
            elif not seen.search.holds(needle(text), seen.request):
                dropped.append(text)
        # A replay's agent whose needs are stated is judged by those, as in any mode that cuts.
        step = seen.moment.visit.step
        if dropped and (seen.mode.is_recorded or not (step and step.needs)):
            ids = shortlist(map(quote, dropped), 5)
            detail = (
                f"The summary for {seen.agent} drops {ids}. No check shows that it can do without."
            )
            yield seen.finding("summary", ", ".join(dropped), detail)


def _ids_so_far(seen: Seen) -> list[str]:
    """Each id in the conversation that the reader may see. The user's come first."""
    ids: dict[str, None] = {}
    for event in sorted(seen.timeline.before(seen.moment), key=lambda each: each.kind != "user"):
        text = event.call.output if event.call else event.text
        secret = Haystack("\n".join(v for v, _ in seen.expectations.forbidden_in(seen.agent, text)))
        for each in _ids(text):
            if not seen.expectations.tracer.needle(each).is_in(secret):
                ids[each] = None
    return list(ids)


def _ids(text: str) -> list[str]:
    return [code for code in dict.fromkeys(codes_in(text)) if not _FIGURE.fullmatch(code)]
