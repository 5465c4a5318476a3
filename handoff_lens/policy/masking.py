"""Puts labels such as `[card]` in place of forbidden values."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ..core.escapes import unescaped
from ..core.fields import read_data, replaced_at, write_data
from ..core.transcript import parsed
from .hidden import label_for
from .secrets import DROPPED, HIDDEN, Hit, Secret, Secrets, label_of

_JSON_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')
_ROUNDS = 5


class _Stretch(NamedTuple):
    start: int
    end: int
    label: str


def masked_text(text: str, secrets: Secrets) -> str:
    """A text that was valid JSON still is."""
    # A label can bring a new word's edge with it, so the search is repeated until it is clean.
    for _ in range(_ROUNDS):
        hits = secrets.find(text)
        if not hits:
            return text
        found = _stretches(text, hits)
        is_json = text.lstrip()[:1] in ("{", "[", '"') and parsed(text) is not None
        text = "".join(_json_pieces(text, found)) if is_json else _spliced(text, found)
    # The rules match whatever is put in, so nothing is left.
    return "{}" if is_json else HIDDEN


def masked_result(tool: str, text: str, secrets: Secrets) -> str:
    """Also hide what a search leaves in a forbidden field, such as a short value or a flag.

    Words that name such a field, and in which its value cannot be found, are dropped. To raise
    would end the conversation, since the result stays in its history.
    """
    if not secrets.fields_of(tool):
        return masked_text(text, secrets)
    hidden = _with_fields_masked(tool, text, secrets)
    data = read_data(hidden)
    if data is None:
        return DROPPED if secrets.untied(tool, hidden) else hidden
    left = _without_untied(tool, data, secrets)
    return hidden if left == data else write_data(left)


def _without_untied(tool: str, data: Any, secrets: Secrets, key: str = "") -> Any:
    """Data less each text that tells of a forbidden field in words that cannot be masked."""
    if isinstance(data, list):
        return [_without_untied(tool, item, secrets, key) for item in data]
    if isinstance(data, dict):
        return {name: _without_untied(tool, item, secrets, name) for name, item in data.items()}
    if type(data) is not str or " " not in data:
        return data
    if (inner := read_data(data)) is not None:
        left = _without_untied(tool, inner, secrets)
        return data if left == inner else write_data(left)
    # MCP gives a tool's whole result under `text`.
    return DROPPED if secrets.untied(tool, data, is_whole=key == "text") else data


def _with_fields_masked(tool: str, text: str, secrets: Secrets) -> str:
    hidden = masked_text(text, secrets)
    # A label in place of a number leaves a Python value unreadable, and its other fields unseen.
    is_as_readable = hidden == text or read_data(hidden) is not None
    if not secrets.held_by(tool, hidden if is_as_readable else text):
        return hidden
    data = read_data(text)
    if data is None:
        found = _stretches(text, secrets.after_keys(tool, text))
        return masked_text(_spliced(text, found), secrets)
    for rule in secrets.fields_of(tool):
        data = replaced_at(data, rule.path, partial(_field_label, secrets, rule))
    return masked_text(write_data(data), secrets)


def _field_label(secrets: Secrets, rule: Secret, value: Any) -> str:
    if not isinstance(value, str):
        return label_for([rule], write_data(value))
    if secrets.is_label(value):
        return value
    # Another rule may hide the same value, and it must have one label wherever it stands.
    alike = [hit.rule for hit in secrets.find(value) if hit.end - hit.start == len(value)]
    return label_for([rule, *alike], str(value))


def _stretches(text: str, hits: list[Hit]) -> list[_Stretch]:
    """Hits that overlap become one stretch, with one label."""
    groups: list[list[Hit]] = []
    ends: list[int] = []
    for hit in hits:
        if groups and hit.start < ends[-1]:
            groups[-1].append(hit)
            ends[-1] = max(hit.end, ends[-1])
        else:
            groups.append([hit])
            ends.append(hit.end)
    return [_labelled(text, group, end) for group, end in zip(groups, ends, strict=True)]


def _labelled(text: str, hits: list[Hit], end: int) -> _Stretch:
    start, rule = hits[0].start, hits[0].rule
    if len(hits) == 1 and not (isinstance(rule, Secret) and rule.pass_to):
        return _Stretch(start, end, label_of(rule))
    whole = [hit for hit in hits if (hit.start, hit.end) == (start, end)]
    known = {hit.value for hit in whole if hit.value is not None}
    # Where two known values can both be spelt this way, the label stands for what is written.
    value = known.pop() if len(known) == 1 else unescaped(text[start:end])[0]
    return _Stretch(start, end, label_for([hit.rule for hit in whole or hits[:1]], value))


def _spliced(text: str, hits: list[_Stretch], start: int = 0, end: int | None = None) -> str:
    pieces = []
    for hit in hits:
        pieces += [text[start : hit.start], hit.label]
        start = hit.end
    return "".join([*pieces, text[start:end]])


def _json_pieces(text: str, hits: list[_Stretch]) -> Iterator[str]:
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


def _hidden_value(text: str, value: re.Match[str], hits: list[_Stretch]) -> str:
    if value[0].startswith('"'):
        string = '"' + _spliced(text, hits, value.start() + 1, value.end() - 1) + '"'
        if parsed(string) is not None:
            return string
    return f'"{hits[0].label}"'
