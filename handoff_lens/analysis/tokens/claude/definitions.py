"""What Claude reads before the messages: tools, the output schema and Anthropic's own prompts."""

import json

from ....core.dialects import Json, pick
from ....request import Request
from ..definitions import output_schema
from .models import Claude

# The documented size of the system prompt that extended thinking adds.
_THINKING_PROMPT = 29
_NO_PARAMETERS = {"type": "object", "properties": {}}


def render_definitions(request: Request) -> str:
    """Write the tools and the output schema as JSON, alike for every API that they came in."""
    loaded = [tool for tool in tools_of(request) if not tool.get("defer_loading")]
    schemas = [_schema(tool) for tool in loaded if has_schema(tool)]
    if output := output_of(request):
        schemas.append(output)
    return "\n".join(json.dumps(schema, ensure_ascii=False) for schema in schemas)


def prompt_tokens(request: Request, model: Claude) -> int:
    """Count the system prompts that Anthropic adds for tools and for thinking."""
    tokens = 0
    if request.body.get("tools") or request.body.get("functions"):
        tokens += model.sizes.forced_choice if forces_a_call(request) else model.sizes.free_choice
    if pick(request.body.get("thinking"), "type") == "enabled":
        tokens += _THINKING_PROMPT
    return tokens


def forces_a_call(request: Request) -> bool:
    choice = request.body.get("tool_choice")
    kind = pick(choice, "mode", "type") or choice
    return kind in ("any", "tool", "required", "function")


def tools_of(request: Request) -> list[Json]:
    return [*request.tools, *(request.body.get("functions") or [])]


def has_schema(tool: Json) -> bool:
    """Tell a user's tool from one of Anthropic's, whose definition is not in the request."""
    return "parameters" in tool or tool.get("type") in (None, "function")


def output_of(request: Request) -> object:
    """Find the schema of the structured output that a request asks for, if any."""
    native = pick(request.body.get("output_config"), "format") or request.body.get("output_format")
    return pick(native or output_schema(request), "schema")


def _schema(tool: Json) -> object:
    return {
        "description": tool.get("description") or "",
        "name": tool.get("name"),
        "parameters": tool.get("parameters") or _NO_PARAMETERS,
    }
