"""Puts labels such as `[card]` in place of forbidden values."""

import re
from collections.abc import Iterator

from ..core.fields import read_data, replaced_at, write_data
from ..core.transcript import parsed
from .secrets import HIDDEN, Hit, Secrets, label_of

_JSON_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')
_ROUNDS = 5


def masked_text(text: str, secrets: Secrets) -> str:
    """A text that was valid JSON still is."""
    # A label can bring a new word's edge with it, so the search is repeated until it is clean.
    for _ in range(_ROUNDS):
        hits = secrets.find(text)
        if not hits:
            return text
        hits = _merged(hits)
        is_json = text.lstrip()[:1] in ("{", "[", '"') and parsed(text) is not None
        text = "".join(_json_pieces(text, hits)) if is_json else _spliced(text, hits)
    # The rules match whatever is put in, so nothing is left.
    return "{}" if is_json else HIDDEN


def masked_result(tool: str, text: str, secrets: Secrets) -> str:
    """Also hide what a search leaves in a forbidden field, such as a short value or a flag."""
    hidden = masked_text(text, secrets)
    if not secrets.fields_of(tool):
        return hidden
    # A label in place of a number leaves a Python value unreadable, and its other fields unseen.
    is_as_readable = hidden == text or read_data(hidden) is not None
    if not secrets.held_by(tool, hidden if is_as_readable else text):
        return hidden
    data = read_data(text)
    if data is None:
        return masked_text(_spliced(text, _merged(secrets.after_keys(tool, text))), secrets)
    for rule in secrets.fields_of(tool):
        data = replaced_at(data, rule.path, label_of(rule))
    return masked_text(write_data(data), secrets)


def _merged(hits: list[Hit]) -> list[Hit]:
    merged: list[Hit] = []
    for hit in hits:
        if merged and hit.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(hit.end, merged[-1].end))
        else:
            merged.append(hit)
    return merged


def _spliced(text: str, hits: list[Hit], start: int = 0, end: int | None = None) -> str:
    pieces = []
    for hit in hits:
        pieces += [text[start : hit.start], label_of(hit.rule)]
        start = hit.end
    return "".join([*pieces, text[start:end]])


def _json_pieces(text: str, hits: list[Hit]) -> Iterator[str]:
    """Only keys and values are touched, and a number that is hidden becomes a string."""
    done = first = 0
    for value in _JSON_VALUE.finditer(text):
        while first < len(hits) and hits[first].end <= value.start():
            first += 1
        if first == len(hits):
            break
        last = first
        while last < len(hits) and hits[last].start < value.end():
            last += 1
        if last > first:
            yield text[done : value.start()] + _hidden_value(text, value, hits[first:last])
            done = value.end()
    yield text[done:]


def _hidden_value(text: str, value: re.Match[str], hits: list[Hit]) -> str:
    if value[0].startswith('"'):
        string = '"' + _spliced(text, hits, value.start() + 1, value.end() - 1) + '"'
        if parsed(string) is not None:
            return string
    return f'"{label_of(hits[0].rule)}"'
