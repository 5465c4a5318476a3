"""Tells a text that a filter edited from one that it wrote, and says what the edit took out."""

import re
from difflib import SequenceMatcher

from ..core.fields import join_path
from .sources import Fields

# What redactors leave: [card], <EMAIL_ADDRESS>, **** or XXXX.
_LABEL = re.compile(r"\[[^\][\n]{1,60}\]|<[^<>\n]{1,60}>|[*█•#]{2,}|\b[Xx]{3,}\b|REDACTED|…")
_WORD = re.compile(r"\w+")
# Comparing takes the square of the length, and the start of a text tells enough.
_MOST_WORDS = 600
_ALIKE = 0.6
# A short text such as "yes" is inside other texts by chance, so it must stand by itself.
_DISTINCTIVE_LENGTH = 20

# How the frameworks' own texts begin, and the summary of the Agents SDK's snippet.
_CUTS = {"[cleared]": "cleared", "[Trimmed": "trimmed"}
SUMMARY_HEADINGS = ("Here is a summary of the conversation to date:", "Summary of the chat so far:")


def how_cut(result: str) -> str:
    """What a framework did to shorten a tool's result. Empty if it did nothing."""
    return next((how for start, how in _CUTS.items() if result.startswith(start)), "")


def quotes(words: str, text: str) -> bool:
    """Whether `words` pass a text on word for word."""
    text = text.strip()
    if len(text) >= _DISTINCTIVE_LENGTH:
        return text in words
    # Several relayed answers arrive as the paragraphs of one.
    return not text or f"\n\n{text}\n\n" in f"\n\n{words.strip()}\n\n"


def likeness(sent: str, original: str) -> float:
    """How surely `sent` is an edit of `original`, up to 1. It is 0 if it seems not to be."""
    is_redacted = set(_LABEL.findall(sent)) - set(_LABEL.findall(original))
    ours = _WORD.findall(_LABEL.sub(" ", sent[: 20 * _MOST_WORDS]).lower())[:_MOST_WORDS]
    theirs = _WORD.findall(original[: 20 * _MOST_WORDS].lower())[:_MOST_WORDS]
    if not ours or not theirs:
        return _ALIKE if is_redacted and theirs else 0
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    same = sum(block.size for block in blocks)
    score = same / len(ours) if is_redacted else 2 * same / (len(ours) + len(theirs))
    is_cut_short = len(sent) >= _DISTINCTIVE_LENGTH and original.startswith(sent.rstrip(". "))
    return max(score, _ALIKE) if score >= _ALIKE or is_cut_short else 0


def what_went(original: str, sent: str) -> tuple[str, list[str]]:
    """A few words on an edit, and the fields or the stretches of text that it removed."""
    before, after = Fields(original), Fields(sent)
    if before.is_data and after.is_data:
        had, has = _fields(before), _fields(after)
        gone = [
            f"{path}: {', '.join(values)}"
            for path, values in had.items()
            if has.get(path) != values
        ]
        if not gone:
            return "compacted" if len(sent) < len(original) else "reworded", gone
        left = len(had.keys() & has.keys())
        return f"{left} of {len(had)} fields" if left < len(had) else "masked", gone
    theirs, ours = original.split(), sent.split()
    edits = SequenceMatcher(None, theirs[:_MOST_WORDS], ours[:_MOST_WORDS], False).get_opcodes()
    gone = [
        " ".join(theirs[start:end])
        for tag, start, end, _, _ in edits
        if tag in ("replace", "delete")
    ]
    if len(theirs) > _MOST_WORDS:
        gone.append(f"Only the first {_MOST_WORDS} words were compared.")
    is_masked = set(_LABEL.findall(sent.rstrip("…"))) - set(_LABEL.findall(original))
    return "masked" if is_masked else "cut" if len(sent) < len(original) else "reworded", gone


def _fields(result: Fields) -> dict[str, list[str]]:
    return {join_path(path): values for path, values in result.values.items()}
