"""Walks the arguments of the tool calls in a request or a reply, in each of the three APIs."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ..core.transcript import parsed

Change = Callable[[str, str], str]
"""Gives an argument's new text, from the tool's name and the old text."""

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
# The keys on the way from a body or a streamed event down to a call.
_TO_CALLS = (
    *("messages", "choices", "message", "tool_calls", "function", "custom", "function_call"),
    *("input", "output", "response", "item", "content", "content_block"),
)
# Built-in tools that the app runs. Their calls have no name.
_BUILT_IN = ("computer_call", "shell_call", "local_shell_call", "apply_patch_call")
_ACTIONS = ("action", "actions", "operation")


def with_arguments(node: Any, change: Change) -> Any:
    """A copy in which `change` has seen each text among the arguments of each call."""
    if isinstance(node, list):
        return [with_arguments(each, change) for each in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") in _BUILT_IN:
        tool, keys = node["type"].removesuffix("_call"), list(_ACTIONS)
    elif isinstance(node.get("name"), str) and _is_run_by_app(node):
        tool, keys = node["name"], ["arguments", "input"]
    else:
        return node | {key: with_arguments(node[key], change) for key in _TO_CALLS if key in node}
    in_tool = partial(change, tool)
    return node | {key: changed_value(node[key], in_tool) for key in keys if key in node}


def changed_value(value: Any, change: Callable[[str], str]) -> Any:
    """Arguments with each text changed. JSON inside a text stays JSON, at any depth."""
    if isinstance(value, list):
        return [changed_value(each, change) for each in value]
    if isinstance(value, dict):
        return {change(key): changed_value(each, change) for key, each in value.items()}
    if not isinstance(value, str):
        return value
    # JSON that was cut short counts too, since some frameworks complete it and run the tool.
    if re.match(r'\s*(?:\{\s*"|\[\s*["\[{])', value):
        return _STRING.sub(lambda string: _changed_string(string[0], change), value)
    return change(value)


def _changed_string(string: str, change: Callable[[str], str]) -> str:
    text = parsed(string)
    changed = changed_value(text, change)
    return string if changed == text else json.dumps(changed, ensure_ascii=False)


def _is_run_by_app(node: dict[str, Any]) -> bool:
    """A hosted tool has run by the time that its call is seen, and that call must not be edited."""
    is_call = "arguments" in node or "input" in node
    return is_call and not str(node.get("type")).startswith(("mcp_", "server_"))
