"""Warnings about what a set's figures rest on."""

from collections import Counter
from collections.abc import Collection, Iterator

from ..analysis.tariff import tariff_of
from ..importers import figure_notes
from ..text.words import counted, shortlist
from .examine import Examined, Plan

# What each note of an import means for the totals.
_OF_A_MODE = {
    "never-triggers": "never triggers, so it shortens nothing.",
    "breaks-cache": "cuts results that it had sent whole. That breaks the prompt cache, so "
    "fewer tokens can cost more.",
}
_EFFECTS = {
    figure_notes.KEPT_APART: (
        "the log cannot tell which calls belong together. Pieces may count as conversations, "
        "which lowers the means. The recorder's labels settle this."
    ),
    figure_notes.BEGINS_LATE: (
        "the first calls are not in the file. A conversation counts once for each file that has a "
        "part of it, so join the files of one log into one."
    ),
    figure_notes.JOINED_BY_LABEL: (
        "calls that repeat no history were joined by their label. Check that each label is one "
        "person's."
    ),
    figure_notes.SHARED_LABEL: "a label seems to be several people's, so its runs were kept apart.",
    figure_notes.REPLIED_TWICE: (
        "an agent replied twice in a row. Only its first request was checked."
    ),
    figure_notes.NO_TOOLS: "the trace holds no tool definitions, so the tokens are too low.",
    figure_notes.NO_INSTRUCTIONS: "the trace holds no instructions, so the tokens may be too low.",
    figure_notes.NO_SCHEMA: (
        "the trace holds no schema for a JSON answer, so the tokens may be too low."
    ),
}


def file_warnings(files: Collection[str]) -> Iterator[str]:
    # Both are read, since a rotated log can have the same name and other calls.
    if doubled := sorted(name for name in files if f"{name}.gz" in files):
        yield (
            f"The set holds {shortlist(doubled)} both plain and gzipped. A conversation that is in "
            "both counts twice."
        )


def conversation_warnings(plan: Plan, examined: Collection[Examined]) -> Iterator[str]:
    counts = Counter(note for each in examined for note in each.notes)
    for note, effect in _EFFECTS.items():
        if counts[note]:
            yield f"In {counted(counts[note], 'conversation')}, {effect}"
    for mode in plan.modes:
        kinds = [{f.kind for f in each.outcomes[mode.id].findings} for each in examined]
        for kind, effect in _OF_A_MODE.items():
            if count := sum(kind in each for each in kinds):
                yield f"In {counted(count, 'conversation')}, {mode.title} {effect}"
    with_asides = sum(each.has_asides for each in examined)
    if with_asides and any(not mode.is_recorded for mode in plan.modes):
        yield (
            f"In {counted(with_asides, 'conversation')}, the app made calls that no replay makes, "
            "such as a guardrail's. A replayed mode's tokens and month lack them. The change and "
            "the advice count them in every mode."
        )
    partial = sum(each.is_partial for each in examined)
    if partial and any(mode.is_recorded for mode in plan.modes):
        yield (
            f"In {counted(partial, 'conversation')}, the provider's server holds the history. "
            "As recorded has only what was new, so the rest is neither checked nor counted."
        )
    models = sorted({model for each in examined for model in each.models})
    if unlisted := [model for model in models if not tariff_of([model], plan.price)]:
        yield f"There is no price for {shortlist(unlisted)}, so modes are ranked by their tokens."
    handed = {tool for each in examined for tool in each.split_tools}
    idle = [tool for split in plan.splits for tool in split.tools if tool not in handed]
    if examined and idle:
        yield f"The split names tools that its agent never calls: {shortlist(idle)}."
