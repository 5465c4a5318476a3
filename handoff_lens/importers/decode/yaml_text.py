"""YAML as people type it: `no`, `007`, `12:30` and dates stay the text that was written."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ... import limits
from ...errors import InputError
from .values import too_deep

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,3999})(\.\d+)?([eE][-+]?\d{1,3})?\Z", re.ASCII)
# Only below these keys does a scenario or a log hold JSON. Everywhere else a scalar is text.
_JSON_KEYS = {"args", "result", "parameters", "version", "arguments", "input_schema", "usage"}
# In a longer text, finding the line would hold up the error for seconds.
_SEARCHED_LENGTH = 500_000
_PROSE_KEYS = {"user", "say", "query", "result", "greeting", "instructions", "content", "text"}
# As in `Order #7731`, `#general` and `room # 4`.
_NO_REMARK = re.compile(r"[ \t]+#\S| # \d")
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"


def read_yaml(text: str, warnings: list[str]) -> Any:
    """The data. `warnings` gets a sentence if a comment seems to have swallowed words."""
    try:
        _check_size(text)
        node = yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise too_deep() from None
        mark = error.problem_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        hint = _unseen_cause(text, mark.line + 1) if mark else ""
        raise InputError(f"{where}not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}.") from None
    if node is None:
        return None
    data = _build(node, typed=False, depth=0)
    if lines := sorted(set(_lines_cut_short(node, "", text))):
        where = ("line " if len(lines) == 1 else "lines ") + ", ".join(map(str, lines[:20]))
        warnings.append(
            "YAML takes a # after a space to begin a comment, so put quotes around a text that "
            f"has one. The rest of the line was left out: {where}."
        )
    return data


def tree_of(text: str) -> yaml.Node | None:
    """YAML's tree of a YAML or JSON document, which knows the line of each value."""
    try:
        tree: yaml.Node | None = yaml.compose(text if len(text) < _SEARCHED_LENGTH else "", _Loader)
    except (yaml.YAMLError, UnicodeError):
        return None
    return tree


def _lines_cut_short(node: yaml.Node, key: str, text: str) -> Iterator[int]:
    """Where an unquoted text runs into a `#` that does not look like the start of a remark."""
    if isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            yield from _lines_cut_short(value, str(name.value), text)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _lines_cut_short(item, key, text)
    elif isinstance(node, yaml.ScalarNode) and not node.style:
        end = node.end_mark.index
        in_prose = key in _PROSE_KEYS and node.value and text.startswith(" # ", end)
        if in_prose or _NO_REMARK.match(text, end):
            yield node.end_mark.line + 1


def _unseen_cause(text: str, line: int) -> str:
    """A wrong kind of space looks right in an editor, and may only trip the next line."""
    nearby = list(enumerate(text.split("\n", line)[:line], 1))[-2:]
    for number, words in reversed(nearby):
        if re.match(r" *\t", words):
            return f" Line {number} is indented with a tab: use spaces."
        if re.search(r"(^ *-?|:)\xa0", words):
            return f" Line {number} has a no-break space: use a plain one."
    return ""


def _check_size(text: str) -> None:
    """Measure depth and alias expansion on the flat event stream, before anything recurses."""
    total, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=_Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            # Long texts weigh more, or an alias could repeat a megabyte for the price of a word.
            sizes[event.anchor] = 1 + len(event.value) // 100
            total += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, limits.YAML_VALUES if _is_open(event, opened) else 0)
        _check_limits(len(opened), total)


def _is_open(alias: yaml.AliasEvent, opened: list[tuple[str | None, int]]) -> bool:
    return any(anchor == alias.anchor for anchor, _ in opened)


def _check_limits(depth: int, values: int = 0) -> None:
    if depth > limits.NESTING:
        raise too_deep()
    if values > limits.YAML_VALUES:
        raise InputError(
            f"with its aliases expanded, the YAML is over the limit of {limits.YAML_VALUES:,} "
            "values. Save it as JSON, or split it."
        )


def _build(node: yaml.Node, typed: bool, depth: int) -> Any:
    _check_limits(depth)
    if isinstance(node, yaml.SequenceNode):
        return [_build(item, typed, depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, typed, depth + 1)
    if node.tag == _NULL:
        return None
    plain = isinstance(node, yaml.ScalarNode) and not node.style
    spelling = node.value.lower() if node.value in ("True", "False") else node.value
    return json.loads(spelling) if typed and plain and _is_json(spelling) else node.value


def _is_json(spelling: str) -> bool:
    if not JSON_NUMBER.match(spelling):
        return spelling in ("true", "false")
    return spelling.lstrip("-").isdigit() or math.isfinite(float(spelling))


def _mapping(node: yaml.MappingNode, typed: bool, depth: int) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if key.tag == _MERGE:
            merged = {**_merged(_build(value, typed, depth), line), **merged}
        elif not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: a key must be text.")
        elif key.value in own:
            raise InputError(f"line {line}: the key '{key.value}' appears twice.")
        else:
            own[key.value] = _build(value, typed or _holds_json(key.value, value), depth)
    return {**merged, **own}


def _holds_json(key: str, value: yaml.Node) -> bool:
    if key == "result" and isinstance(value, yaml.ScalarNode):
        # A result is sent as text, so `12.50` must not become a number that is spelt `12.5`.
        return _is_json(value.value) and json.dumps(json.loads(value.value)) == value.value
    return key in _JSON_KEYS or (key == "input" and isinstance(value, yaml.MappingNode))


def _merged(value: Any, line: int) -> dict[str, Any]:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise InputError(f"line {line}: '<<' can merge only mappings.")
    return {key: item for source in reversed(sources) for key, item in source.items()}
