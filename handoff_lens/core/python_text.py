"""Reads Python values as they are printed: in a pasted log, or as a tool's result.

They are read from the syntax tree and never run.
"""

import ast
import re
import warnings
from datetime import date, datetime
from itertools import islice
from typing import Any

from . import limits
from .errors import InputError, too_deep

CLASS = "__class__"
"""The key under which `AIMessage(content="")` keeps its constructor's name."""
BARE_FIELDS = re.compile(r"\s*[^\W\d]\w*=")
"""How a Pydantic model begins, which prints as its fields with spaces between them."""

_STRING = r"""'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}|"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}"""
_STRING += r"""|'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?"""
_TOKEN = re.compile(rf"{_STRING}|\w+|[^\s,:=)\]}}]", re.DOTALL)
_ANGLED = re.compile(
    rf"{_STRING}|<[\w.|]++: (?P<enum>{_STRING}|-?\d++)>|(?P<object><[^<>\n]*+>)", re.DOTALL
)
_GAP = re.compile(rf"{_STRING}|(?<![\s,(])(?P<gap> )(?=\w+=)", re.DOTALL)
_JSON_WORDS = {"true": True, "false": False, "null": None, "nan": "NaN", "inf": "Infinity"}


def read_python(text: str) -> Any:
    """One value, or a list of them if the text has several. An object keeps its class's name."""
    _check_size(text)
    with warnings.catch_warnings(action="ignore"):
        statements = _parse(text)
    values = [_value(_expression(each), 0, classes=True) for each in statements]
    return values[0] if len(values) == 1 else values


def read_printed_result(text: str) -> Any:
    """The plain data in `str(value)`, which is how both frameworks send a tool's own objects."""
    if BARE_FIELDS.match(text):
        fields = _GAP.sub(lambda found: ", " if found["gap"] else found[0], text.strip())
        text = f"dict({fields})"
    first, *others = _parse(text.strip())
    if others:
        raise _is_code(others[0])
    return _value(_expression(first), 0, classes=False)


def _check_size(text: str) -> None:
    if next(islice(_TOKEN.finditer(text), limits.REPR_VALUES, None), None):
        raise InputError(
            f"the Python repr is over the limit of {limits.REPR_VALUES:,} values. Save it as JSON."
        )


def _as_python(found: re.Match[str]) -> str:
    """`<Role.USER: 'user'>` is its value, and `<Foo object at 0x1>` is that text."""
    return repr(found[0]) if found["object"] else found["enum"] or found[0]


def _parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(_ANGLED.sub(_as_python, text).lstrip(" \t")).body
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_deep() from None
        raise InputError(f"line {error.lineno}: not a valid Python repr: {error.msg}.") from None
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except ValueError as error:
        raise InputError(f"not a valid Python repr: {error}.") from None


def _expression(node: ast.stmt) -> ast.expr:
    if not isinstance(node, ast.Expr | ast.Assign):
        raise _is_code(node)
    return node.value


def _value(node: ast.expr, depth: int, classes: bool) -> Any:
    if depth > limits.NESTING:
        raise too_deep()

    def inner(child: ast.expr) -> Any:
        return _value(child, depth + 1, classes)

    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return list(map(inner, items))
        case ast.Dict(keys, values) if all(keys):
            pairs = zip(filter(None, keys), values, strict=True)
            return {str(inner(key)): inner(item) for key, item in pairs}
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            given = list(map(inner, node.args))
            if name in ("date", "datetime") and given:
                return _date(node, name, given)
            fields = {str(keyword.arg): inner(keyword.value) for keyword in node.keywords}
            if name == "dict" and not given:
                return fields
            return _with_class(name, given, fields) if classes else _plain(node, given, fields)
    return _scalar(node)


def _date(node: ast.Call, name: str, given: list[Any]) -> str:
    try:
        moment = date(*given) if name == "date" else datetime(*given)
        return " ".join([moment.isoformat(), *map(ast.unparse, node.keywords)])
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise _is_code(node) from None


def _with_class(name: str, given: list[Any], fields: dict[str, Any]) -> dict[str, Any]:
    # A message's one positional argument is its content.
    positional = {"content": given[0] if len(given) == 1 else given} if given else {}
    return {CLASS: name, **positional, **fields}


def _plain(node: ast.Call, given: list[Any], fields: dict[str, Any]) -> Any:
    if fields and not given:
        return fields
    # Decimal('1.50') and UUID('...') are their one argument.
    return given[0] if len(given) == 1 and not fields else ast.unparse(node)


def _scalar(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int(number)) if number.bit_length() > 10_000:
            raise InputError(f"line {node.lineno}: a number has too many digits.")
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.Constant(bytes(value)):
            return value.decode(errors="replace")
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return -_scalar(number)
        case ast.Name(word) if word in _JSON_WORDS:
            return _JSON_WORDS[word]
        case ast.Attribute(attr=name):
            return name
    raise _is_code(node)


def _is_code(node: ast.stmt | ast.expr) -> InputError:
    return InputError(
        f"line {node.lineno}, column {node.col_offset + 1}: not a valid Python repr: "
        "this is code, and code is never run."
    )
