"""Replies that are data for the app: a structured answer, or a router's choice."""

import re
from collections.abc import Iterator
from typing import Any

from ...core.dialects import Json, pick
from ..decode.values import as_dict, as_list, as_name, as_text, dig, unpack
from ..log import Reply, Setup

_ROUTE_KEY = re.compile(r"next|route|goto|destination|(^|_)(agent|worker|target)", re.IGNORECASE)
_WORD = re.compile(r"[\w-]{2,40}")


def output_schema(body: Json) -> Json | None:
    """The schema that a request to any of the three APIs asks the answer to follow."""
    holder = pick(body, "text", "output_config")
    wanted = dig(holder, "format") or pick(body, "response_format", "output_format")
    return as_dict(dig(wanted, "json_schema", "schema") or dig(wanted, "schema")) or None


def choice_of(reply: Reply, setup: Setup, body: Json) -> str:
    """The option that a reply picks. Whether it is a router's shows in who speaks next."""
    if reply.calls:
        # LangChain may ask for structured output as a forced call of the only tool.
        is_forced = isinstance(body.get("tool_choice"), dict) and len(setup.tools) == 1
        return _picked(reply.calls[0].args, setup.tools[0]["parameters"]) if is_forced else ""
    words = reply.text.strip()
    if _WORD.fullmatch(words):
        return words if not setup.tools and words.lower() in setup.instructions.lower() else ""
    return _picked(as_dict(unpack(words)), setup.output) if words.startswith("{") else ""


def answer_in_call(reply: Reply) -> str:
    """The JSON of a last reply that gives its structured answer as a call, as LangChain may ask."""
    if len(reply.calls) != 1 or reply.sent is None:
        return ""
    call, wanted = reply.calls[0], reply.sent.body.get("tool_choice")
    if call.result:
        is_answer = call.result.text.startswith("Returning structured response")
    else:
        # Such a tool is named after the class of the answer, and the model must call some tool.
        is_answer = call.name[:1].isupper() and wanted in ("required", {"type": "any"})
    return as_text(call.args) if is_answer else ""


def values_in(answer: str) -> list[str]:
    """The texts and numbers of a JSON answer, which survive however a tool prints it."""
    data = unpack(answer)
    return [] if isinstance(data, str) else [leaf for leaf in _leaves(data) if leaf]


def _picked(data: Json, schema: Json | None) -> str:
    words = {key: value for key, value in data.items() if isinstance(value, str)}
    named = (value for key, value in words.items() if _ROUTE_KEY.search(key))
    listed = (value for key, value in words.items() if value in _options(schema, key))
    return next((value.strip() for value in (*named, *listed) if 0 < len(value) <= 60), "")


def _options(schema: Json | None, key: str) -> list[Any]:
    field = dig(schema, "properties", key)
    if name := as_name(dig(field, "$ref")).rpartition("/")[2]:
        field = dig(schema, "$defs", name)
    return as_list(dig(field, "enum"))


def _leaves(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _leaves(each)
    elif data is not None and not isinstance(data, bool):
        yield str(data)
