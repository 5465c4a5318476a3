"""What Python's `print` and `pprint` write. It is read from the syntax tree and never run."""

import ast
import re
import warnings
from itertools import islice
from typing import Any

from . import limits
from .errors import InputError, too_deep

CLASS = "__class__"
"""The key under which `AIMessage(content="")` keeps its constructor's name."""

_STRING = r"""'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}|"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}"""
_STRING += r"""|'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?"""
_TOKEN = re.compile(rf"{_STRING}|\w+|[^\s,:=)\]}}]", re.DOTALL)
_ANGLED = re.compile(rf"{_STRING}|<[\w.]++(?:: ([^<>\n]{{1,200}})| [^<>\n]{{1,200}})>", re.DOTALL)
_JSON_WORDS = {"true": True, "false": False, "null": None, "nan": "NaN", "inf": "Infinity"}


def read_python(text: str) -> Any:
    """One value, or a list of them if the text has several."""
    _check_size(text)
    values = [_statement(statement) for statement in _parse(_ANGLED.sub(_readable, text)).body]
    return values[0] if len(values) == 1 else values


def _check_size(text: str) -> None:
    if next(islice(_TOKEN.finditer(text), limits.REPR_VALUES, None), None):
        raise InputError(
            f"the Python repr is over the limit of {limits.REPR_VALUES:,} values. Save it as JSON."
        )


def _readable(match: re.Match[str]) -> str:
    """`<Role.USER: 'user'>` is its value, and `<Foo object at 0x1>` is nothing."""
    return (match[1] or "None") if match[0].startswith("<") else match[0]


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.lstrip(" \t"))
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise too_deep() from None
        raise InputError(f"line {error.lineno}: not a valid Python repr: {error.msg}.") from None
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except ValueError as error:
        raise InputError(f"not a valid Python repr: {error}.") from None


def _statement(node: ast.stmt) -> Any:
    if not isinstance(node, ast.Expr | ast.Assign):
        raise _is_code(node)
    return _value(node.value, 0)


def _value(node: ast.expr, depth: int) -> Any:
    if depth > limits.NESTING:
        raise too_deep()
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_value(item, depth + 1) for item in items]
        case ast.Dict(keys, values) if all(keys):
            pairs = zip(filter(None, keys), values, strict=True)
            return {str(_value(key, depth + 1)): _value(item, depth + 1) for key, item in pairs}
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return _constructed(name, node, depth + 1)
    return _scalar(node)


def _constructed(name: str, call: ast.Call, depth: int) -> Any:
    given = [_value(argument, depth) for argument in call.args]
    fields = {str(keyword.arg): _value(keyword.value, depth) for keyword in call.keywords}
    if name == "dict":
        return fields
    # A message's one positional argument is its content.
    positional = {"content": given[0] if len(given) == 1 else given} if given else {}
    return {CLASS: name, **positional, **fields}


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
