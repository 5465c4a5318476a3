"""The modes by what a sub-agent gets, which is the first thing to choose."""

from collections.abc import Iterable

from .advice import PARENTS_VIEW
from .mode import Mode

EVERYTHING, A_PART, A_SUMMARY, THE_QUERY = "Everything", "A part", "A summary", "Only the query"
GROUPS = {
    EVERYTHING: "All that its parent has, private data too",
    A_PART: "The history, with some of it cut",
    A_SUMMARY: "What another model call makes of the history",
    THE_QUERY: "What its parent writes for it",
}


def grouped(modes: Iterable[Mode]) -> dict[str, list[Mode]]:
    groups: dict[str, list[Mode]] = {name: [] for name in GROUPS}
    for mode in modes:
        groups[_group_of(mode)].append(mode)
    return groups


def _group_of(mode: Mode) -> str:
    if mode.wiring.query_only:
        return THE_QUERY
    if mode.advice.form == "summary":
        return A_SUMMARY
    is_whole = mode.wiring.keep is None and set(PARENTS_VIEW) <= set(mode.advice.goes_in)
    return EVERYTHING if is_whole else A_PART
