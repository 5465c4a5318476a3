"""The cost of what a request defines: its tools and its response format."""

from ...core.dialects import Json
from ...request import Request
from .meter import Meter
from .schemas import render_format, render_tools


def definition_tokens(request: Request, meter: Meter) -> int:
    functions = _functions(request)
    output = output_schema(request)
    sections = [render_tools(functions, meter.model)] if functions else []
    sections += [render_format(output)] if output else []
    if not sections:
        return 0
    # Trimming the instructions can save more than short definitions cost.
    tokens = max(0, _sections("\n\n".join(sections), request, meter))
    if functions:
        return tokens + meter.framing.tools + _choice(request.body.get("tool_choice"), meter)
    return tokens + meter.framing.lone_format


def is_function(tool: Json) -> bool:
    return bool(tool.get("type", "function") == "function")


def output_schema(request: Request) -> Json:
    """The structured output that a request asks for, in the flat shape of Responses."""
    text = request.body.get("text")
    output = text.get("format") if isinstance(text, dict) else request.body.get("response_format")
    if not isinstance(output, dict) or output.get("type") != "json_schema":
        return {}
    return _flat(output, "json_schema")


def _functions(request: Request) -> list[Json]:
    tools = [*request.tools, *(request.body.get("functions") or [])]
    return [tool for tool in tools if is_function(tool)]


def _sections(text: str, request: Request, meter: Meter) -> int:
    """Chat appends definitions to the leading instructions, and the seam can merge tokens."""
    first = request.messages[0] if request.messages else None
    if meter.api != "chat" or not first or first.role not in ("system", "developer"):
        return meter.text(text) + meter.framing.own_message
    instructions = "".join(part.text for part in first.parts if part.kind == "text")
    kept = instructions.rstrip() if meter.model.family == "gpt-5" else instructions
    return meter.text(f"{kept}\n\n{text}") - meter.text(instructions)


def _choice(choice: object, meter: Meter) -> int:
    rules = meter.framing
    if not isinstance(choice, dict):
        return {"none": rules.no_choice, "required": rules.required_choice}.get(str(choice), 0)
    name = _flat(choice, "function").get("name")
    return rules.named_choice + meter.text(str(name)) if name and rules.named_choice else 0


def _flat(value: Json, key: str) -> Json:
    nested = value.get(key)
    return nested if isinstance(nested, dict) else value
