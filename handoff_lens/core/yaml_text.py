"""YAML as people type it: `no`, `007`, `12:30` and dates stay the text that was written."""

import json
import math
import re
from typing import Any

import yaml

from .errors import InputError, too_deep
from .yaml_events import expanded_events, loader_for

JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,3999})(\.\d+)?([eE][-+]?\d{1,3})?\Z", re.ASCII)
# Only below these keys does a scenario or a log hold JSON. Everywhere else a scalar is text.
_JSON_KEYS = {"args", "result", "parameters", "version", "arguments", "input_schema", "usage"}
# In a longer text, finding the line would hold up the error for seconds.
_SEARCHED_LENGTH = 500_000
_PROSE_KEYS = {"user", "say", "query", "result", "greeting", "instructions", "content", "text"}
# As in `Order #7731`, `#general` and `room # 4`.
_NO_REMARK = re.compile(r"[ \t]+#\S| # \d")
# Only a comment that is set off by two spaces, with a space after its #, is surely no text.
_MAY_BE_TEXT = re.compile(r" #|[ \t]+#\S")
_FORBIDDEN = "must_not_see"
_NULL = "tag:yaml.org,2002:null"
_NULLS = {"", "~", "null", "Null", "NULL"}
_MERGE = "tag:yaml.org,2002:merge"


def read_yaml(text: str, warnings: list[str], *, may_hold_json: bool = True) -> Any:
    """The data. `warnings` gets a sentence if a comment seems to have swallowed words.

    Without `may_hold_json`, as for a policy, every scalar is text whatever its key is.
    """
    try:
        reader = _Reader(text, may_hold_json)
        data = reader.document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise too_deep() from None
        mark = error.problem_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        hint = _unseen_cause(text, mark.line + 1) if mark else ""
        if "alias" in str(error.context):
            hint += ' Write "*" in quotes.'
        raise InputError(f"{where}not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}.") from None
    if lines := sorted(reader.lines_cut_short):
        where = ("line " if len(lines) == 1 else "lines ") + ", ".join(map(str, lines[:20]))
        warnings.append(
            "YAML takes a # after a space to begin a comment, so put quotes around a text that "
            f"has one. The rest of the line was left out: {where}."
        )
    return data


def tree_of(text: str) -> yaml.Node | None:
    """YAML's tree of a YAML or JSON document, which knows the line of each value."""
    try:
        searched = text if len(text) < _SEARCHED_LENGTH else ""
        tree: yaml.Node | None = yaml.compose(searched, loader_for(text))
    except (yaml.YAMLError, UnicodeError):
        return None
    return tree


def _unseen_cause(text: str, line: int) -> str:
    """A wrong kind of space looks right in an editor, and may only trip the next line."""
    nearby = list(enumerate(text.split("\n", line)[:line], 1))[-2:]
    for number, words in reversed(nearby):
        if re.match(r" *\t", words):
            return f" Line {number} is indented with a tab: use spaces."
        if re.search(r"(^ *-?|:)\xa0", words):
            return f" Line {number} has a no-break space: use a plain one."
    return ""


class _Reader:
    """Builds the data straight from the parser's events. A tree in between doubles the time."""

    def __init__(self, text: str, may_hold_json: bool) -> None:
        self._may_hold_json = may_hold_json
        self.lines_cut_short: set[int] = set()
        self._text = text
        self._events = expanded_events(text)

    def document(self) -> Any:
        first = next(self._events, None)
        data = self._value(first, "", typed=False) if first else None
        if second := next(self._events, None):
            raise InputError(
                f"line {_line(second)}: not valid YAML: a second document follows "
                "the first. Put each in a file of its own."
            )
        return data

    def _value(self, event: Any, key: str, typed: bool) -> Any:
        """The value that begins with `event`. `key` is the nearest one above it."""
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, key, typed)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(key, typed)
        items = []
        while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(item, key, typed))
        return items

    def _scalar(self, event: Any, key: str, typed: bool) -> Any:
        value, is_plain = _joined(event.value), not event.style
        if is_plain and key == _FORBIDDEN and not typed:
            self._refuse_if_cut(event)
        elif is_plain and self._is_cut_short(event, key):
            self.lines_cut_short.add(event.end_mark.line + 1)
        if event.tag == _NULL or (event.implicit[0] and value in _NULLS):
            return None
        spelling = value.lower() if value in ("True", "False") else value
        return json.loads(spelling) if typed and is_plain and _is_json(spelling) else value

    def _refuse_if_cut(self, event: Any) -> None:
        """YAML reads `Project #heron` as `Project`, which would leave the rest unprotected."""
        comment = _MAY_BE_TEXT if event.value else _NO_REMARK
        if comment.match(self._text, event.end_mark.index):
            raise InputError(
                f"line {event.end_mark.line + 1}: YAML takes a # after a space to begin a comment, "
                "which may have cut this forbidden text short. Put quotes around the text."
            )

    def _is_cut_short(self, event: Any, key: str) -> bool:
        """Whether a text runs into a `#` that does not look like the start of a remark."""
        end = event.end_mark.index
        in_prose = key in _PROSE_KEYS and event.value and self._text.startswith(" # ", end)
        return bool(in_prose or _NO_REMARK.match(self._text, end))

    def _mapping(self, above: str, typed: bool) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            line = _line(key)
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError(f"line {line}: a key must be text.")
            name, start = _joined(key.value), next(self._events)
            if key.tag == _MERGE or (name == "<<" and key.implicit[0]):
                merged = {**_merged(self._value(start, name, typed), line), **merged}
            elif name in own:
                raise InputError(f"line {line}: the key '{name}' appears twice.")
            else:
                holds_json = typed or (self._may_hold_json and _holds_json(name, start))
                is_forbidden = above == _FORBIDDEN and name in ("pattern", "field")
                own[name] = self._value(start, above if is_forbidden else name, holds_json)
        return {**merged, **own} if merged else own


def _joined(text: str) -> str:
    """Join the halves of an emoji that was written as two escapes."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_json(spelling: str) -> bool:
    if not JSON_NUMBER.match(spelling):
        return spelling in ("true", "false")
    return spelling.lstrip("-").isdigit() or math.isfinite(float(spelling))


def _holds_json(key: str, start: yaml.Event) -> bool:
    if key == "result" and isinstance(start, yaml.ScalarEvent):
        # A result is sent as text, so `12.50` must not become a number that is spelt `12.5`.
        return _is_json(start.value) and json.dumps(json.loads(start.value)) == start.value
    return key in _JSON_KEYS or (key == "input" and isinstance(start, yaml.MappingStartEvent))


def _merged(value: Any, line: int) -> dict[str, Any]:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise InputError(f"line {line}: '<<' can merge only mappings.")
    return {key: item for source in reversed(sources) for key, item in source.items()}


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
