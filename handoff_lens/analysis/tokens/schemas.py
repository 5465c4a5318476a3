"""Tool schemas as the model reads them: a TypeScript-like namespace."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from ...core.dialects import Json
from .meter import compact
from .models import Model

_MAX_DEPTH = 32
# Definitions that refer to one another would otherwise expand without practical end.
_MAX_EXPANSIONS = 200


def render_tools(functions: Sequence[Json], model: Model) -> str:
    body = "".join(map(_function, functions))
    if model.family == "gpt-5":
        return f"# Tools\n\n## Namespace: functions\n\n### Tool definitions\n{body.rstrip()}"
    return f"# Tools\n\n## functions\n\nnamespace functions {{\n\n{body}}} // namespace functions"


def render_format(output: Json) -> str:
    schema = compact(_without_constraints(output.get("schema", {})))
    description = _comment(output.get("description"))
    return f"# Response Formats\n\n## {output.get('name', '')}\n\n{description}{schema}"


@dataclass(frozen=True)
class _Place:
    """Where in a tool's schema the renderer is."""

    root: Json
    depth: int = 0
    open_refs: tuple[str, ...] = ()
    expansions: Iterator[int] = field(default_factory=count)

    def deeper(self) -> "_Place":
        return replace(self, depth=self.depth + 1)


def _function(function: Json) -> str:
    schema = _as_object(function.get("parameters"))
    argument = ""
    if schema.get("properties"):
        argument = f"_: {_heading(schema)}{_object(schema, _Place(schema))}"
    description = _comment(function.get("description"))
    return f"{description}type {function.get('name', '')} = ({argument}) => any;\n\n"


def _type(schema: object, place: _Place) -> str:
    if not isinstance(schema, dict) or place.depth > _MAX_DEPTH:
        return "any"
    if "$ref" in schema:
        return _reference(str(schema["$ref"]), place)
    if values := _as_list(schema.get("enum")):
        return " | ".join(map(compact, values))
    if "const" in schema:
        return compact(schema["const"])
    if options := _as_list(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")):
        return " | ".join(_type(option, place.deeper()) for option in options)
    if isinstance(schema.get("type"), list):
        return _union(schema, place)
    return _single(schema, place)


def _reference(ref: str, place: _Place) -> str:
    path = ref.split("/")
    if ref in place.open_refs or next(place.expansions) >= _MAX_EXPANSIONS:
        return path[-1]
    target = place.root
    for key in path[1:]:
        target = _as_object(target.get(key))
    inside = replace(place.deeper(), open_refs=(*place.open_refs, ref))
    return _heading(target) + _type(target, inside)


def _union(schema: Json, place: _Place) -> str:
    options = [_single({**schema, "type": kind}, place) for kind in schema["type"]]
    if heading := _heading(schema):
        return "\n" + "".join(f"{heading} | {option}\n" for option in options)
    return " | ".join(options)


def _single(schema: Json, place: _Place) -> str:
    kind = schema.get("type") or ("object" if "properties" in schema else "any")
    if kind == "array":
        return _array(_type(schema.get("items"), place.deeper()))
    if kind == "object":
        return _object(schema, place)
    return "number" if kind == "integer" else str(kind)


def _array(item: str) -> str:
    if re.fullmatch(r"\w+", item):
        return f"{item}[]"
    return f"Array<\n{item}\n>" if "\n" in item else f"Array<{item}>"


def _object(schema: Json, place: _Place) -> str:
    required = _as_list(schema.get("required"))
    rows = [
        _property(name if name in required else f"{name}?", _as_object(value), place)
        for name, value in _as_object(schema.get("properties")).items()
    ]
    if not rows:
        return "object"
    if all(row.endswith(",") and "\n" not in row for row in rows):
        return "{ " + " ".join(rows).removesuffix(",") + " }"
    return "{\n" + "\n".join(rows) + "\n}"


def _property(label: str, schema: Json, place: _Place) -> str:
    kind = _type(schema, place.deeper())
    gap = "\n" if kind.startswith(("\n", "//")) else " "
    default = f" // default: {compact(schema['default'])}" if "default" in schema else ""
    return f"{_heading(schema)}{label}:{gap}{kind.lstrip()},{default}"


def _heading(schema: Json) -> str:
    comments = _comment(schema.get("title")), _comment(schema.get("description"))
    return "//\n".join(filter(None, comments))


def _comment(text: object) -> str:
    lines = str(text).strip().split("\n") if text else []
    return "".join(f"// {line.strip()}".rstrip() + "\n" for line in lines)


def _without_constraints(schema: object) -> object:
    if isinstance(schema, list):
        return [_without_constraints(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    hidden = ("required", "additionalProperties")
    return {key: _without_constraints(value) for key, value in schema.items() if key not in hidden}


def _as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
