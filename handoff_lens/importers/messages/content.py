"""A message's content: text, or blocks as OpenAI, Anthropic, LangChain and GenAI spans write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...core import dialects
from ...core.dialects import Json, pick
from ...core.errors import InputError
from ...core.item_types import words
from ...core.python_text import read_python
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, check_count, unpack
from ..log import Notes, ToolCall, ToolResult, shorten

NOT_REPLAYED = "Left out, because a scenario cannot hold it"
UNREAD = "Messages were read as empty, and what they hold under unknown keys was left out"

_BESIDE_CONTENT = words(
    "role name sender id type status target tool_call_id tool_name finish_reason stop_reason "
    "model usage timestamp reasoning reasoning_content audio additional_kwargs response_metadata "
    "usage_metadata cache_control"
)
# Other SDKs' tool traffic. To drop it as an attachment would be to half-read their formats.
_FOREIGN = ("tool-", "dynamic-tool", "toolCall", "toolUse", "toolResult", "function_result")
# Nearly every handoff has none, and a day's log has a great many handoffs. It is never changed.
_NO_ARGUMENTS: Json = {}
_PRINTED = re.compile(r"(ChatCompletionMessage|Response[A-Z]\w+|[A-Z]\w+Block)\(\w+=")


class UnknownShape(InputError):
    """A message of a format that is not supported."""


@dataclass
class Content:
    parts: list[Json] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(part["text"] for part in self.parts if part.get("text"))


def read_content(value: Any, notes: Notes) -> Content:
    content = Content()
    blocks = value if isinstance(value, list) else [value]
    check_count(len(blocks), "parts in a message")
    for block in map(restored, blocks) if isinstance(value, list) else blocks:
        if isinstance(block, dict):
            _read_block(block, content, notes)
        elif block is not None:
            content.parts.append({"text": as_text(block)})
    cited = any(pick(block, "citations") and pick(block, "text") for block in blocks)
    if cited and all("text" in part for part in content.parts):
        # Anthropic cuts a sentence into blocks wherever a citation starts or ends.
        content.parts = [{"text": "".join(part["text"] for part in content.parts)}]
    return content


def count_unread(record: Json, notes: Notes) -> None:
    """A message or a block that seems to be empty may keep its words or calls under another key."""
    for key, value in record.items():
        if key not in _BESIDE_CONTENT and value and isinstance(value, str | list | dict):
            notes.count(UNREAD, str(key), hash(repr(record)))


def restored(value: Any) -> Any:
    """A client's object, which `json.dump(..., default=str)` saves as its repr."""
    return read_python(value) if isinstance(value, str) and _PRINTED.match(value) else value


def read_call(call: Json, notes: Notes) -> ToolCall:
    call_id, tool, arguments = dialects.call_in(call)
    name = as_name(tool)
    if not name:
        raise InputError("a tool call has no name.")
    return ToolCall(as_name(call_id), name, _arguments(arguments, name, notes))


def read_output(value: Any, notes: Notes) -> str:
    """A tool's result as text. Data that is not a list of blocks is kept as JSON."""
    if not (isinstance(value, list) and value and all(map(_is_block, value))):
        return as_text(value)
    content = read_content(value, notes)
    if any("image" in part for part in content.parts):
        notes.add(NOT_REPLAYED, "images in tool results")
    return content.text


def is_definition(tool: Any) -> bool:
    """Whether this defines one tool, and does not merely name one or several."""
    fields = unpack(tool)
    name = dialects.flat_tool(as_dict(fields)).get("name")
    return isinstance(fields, dict) and isinstance(name or "", str)


def check_tools(body: Json) -> None:
    for tool in as_list(pick(body, "tools", "functions")):
        if not is_definition(tool):
            raise InputError(
                f"the tools hold {shorten(as_text(tool))} in place of a definition. Each needs an "
                "object with one name and its parameters."
            )


def read_tools(value: Any, notes: Notes) -> tuple[Json, ...]:
    """Tool definitions in the scenario's shape."""
    tools = []
    for tool in _without_namespaces(value, notes):
        function = dialects.flat_tool(tool)
        schema = unpack(function.get("parameters"))
        if name := as_name(function.get("name")):
            described = {"name": name, "description": as_text(function.get("description"))}
            tools.append({**described, "parameters": as_dict(schema) or None})
        else:
            notes.add(NOT_REPLAYED, f"the hosted tool {as_name(tool.get('type'))}")
    return tuple(tools)


def _without_namespaces(value: Any, notes: Notes) -> Iterator[Json]:
    for tool in map(as_dict, map(unpack, as_list(value))):
        if tool.get("type") == "namespace":
            note = "The functions of a namespace are replayed as plain tools"
            notes.add(note, as_name(tool.get("name")))
            yield from as_records(tool.get("tools"))
        else:
            yield tool


def loose_object(value: Any) -> Json | None:
    """An object that may have been saved as JSON text or with `str()`."""
    value = unpack(value)
    if isinstance(value, str) and value.startswith("{'") and len(value) < 100_000:
        try:
            value = read_python(value)
        except InputError:
            return None
    return value if isinstance(value, dict) else None


def _is_block(value: object) -> bool:
    block = as_dict(value)
    if block.get("type") == "document":
        return bool(pick(block.get("source"), "type"))
    kind = dialects.block_kind(block) if block.get("type") else "other"
    if kind == "image":
        return bool(dialects.image_in(block) or block.get("file_id"))
    return kind == "text" and "text" in block


def _read_block(block: Json, content: Content, notes: Notes) -> None:
    kind, given = dialects.block_kind(block), as_name(block.get("type"))
    if kind == "text":
        content.parts.append({"text": as_text(dialects.words_in(block))})
        if not content.parts[-1]["text"]:
            count_unread(block, notes)
    elif kind == "call":
        content.calls.append(read_call(block, notes))
    elif kind == "result":
        call_id, output = dialects.result_in(block)
        content.results.append(ToolResult(as_name(call_id), read_output(output, notes)))
    elif kind == "image" and (url := dialects.image_in(block)):
        content.parts.append({"image": url})
    elif not given or given.startswith(_FOREIGN):
        raise UnknownShape(f"unknown content '{shorten(given or next(iter(block), ''), 40)}'.")
    elif kind == "reasoning":
        notes.add(NOT_REPLAYED, kind)
    else:
        notes.count(NOT_REPLAYED, f"{given} content", hash(repr(block)))


def _arguments(value: Any, tool: str, notes: Notes) -> Json:
    arguments = {} if value in (None, "", []) else loose_object(value)
    if arguments is None:
        notes.add("Arguments that are not a JSON object are kept as text under 'input'", tool)
        return {"input": as_text(value)}
    return arguments or _NO_ARGUMENTS
