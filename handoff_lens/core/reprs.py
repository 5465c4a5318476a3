"""Reads a Python value from its text. Both frameworks send a tool's own objects as `str(value)`."""

import ast
import re
from datetime import date, datetime
from typing import Any

# A Pydantic model prints as its fields with spaces between them, and no brackets.
BARE_FIELDS = re.compile(r"\s*[^\W\d]\w*=")
_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_NOT_PYTHON = re.compile(
    rf"{_STRING}|<[\w.|]+: (?P<enum>{_STRING}|-?\d+)>|(?P<object><[^<>\n]*>)"
    r"|(?<![\s,(])(?P<gap> )(?=\w+=)"
)


def read_repr(text: str) -> Any:
    """Plain data, with an object as its fields. Nothing is run. Raises if it is no such text."""
    source = _NOT_PYTHON.sub(_as_python, text.strip())
    source = f"Model({source})" if BARE_FIELDS.match(source) else source
    return _value(ast.parse(source, mode="eval").body)


def _as_python(found: re.Match[str]) -> str:
    if found["gap"]:
        return ", "
    return repr(found[0]) if found["object"] else found["enum"] or found[0]


def _value(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Dict):
        return {str(_value(k)): _value(v) for k, v in zip(node.keys, node.values, strict=True)}
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return list(map(_value, node.elts))
    if isinstance(node, ast.Call):
        return _object(node)
    if isinstance(node, ast.Name) and node.id in ("nan", "inf"):
        return node.id
    if isinstance(node, ast.Attribute):
        return ast.unparse(node)
    value = ast.literal_eval(node or "")
    return repr(value) if isinstance(value, bytes) else value


def _object(node: ast.Call) -> Any:
    name, given = ast.unparse(node.func).rpartition(".")[2], list(map(_value, node.args))
    if name == "date" and given:
        return date(*given).isoformat()
    if name == "datetime" and given:
        return " ".join([datetime(*given).isoformat(), *map(ast.unparse, node.keywords)])
    if node.keywords and not given:
        return {each.arg: _value(each.value) for each in node.keywords}
    # Decimal('1.50') and UUID('...') are their one argument.
    is_wrapper = len(given) == 1 and not node.keywords
    return given[0] if is_wrapper else ast.unparse(node)
