"""The cost of what a request defines: its tools and its response format."""

from handoff_lens.analysis.tokens.meter import Meter
from handoff_lens.analysis.tokens.schemas import render_format, render_tools
from handoff_lens.request import Json, Request


def definition_tokens(request: Request, meter: Meter) -> int:
    functions = [tool for tool in request.tools if tool.get("name")]
    output = output_schema(request)
    sections = [render_tools(functions, meter.model)] if functions else []
    sections += [render_format(output)] if output else []
    if not sections:
        return 0
    tokens = _sections("\n\n".join(sections), request, meter)
    if functions:
        return tokens + meter.rules.tools + _choice(request.body.get("tool_choice"), meter)
    return tokens + (meter.api == "responses" and meter.model.family == "gpt-4")


def output_schema(request: Request) -> Json:
    """The structured output that a request asks for, in the flat shape of Responses."""
    text = request.body.get("text")
    output = text.get("format") if isinstance(text, dict) else request.body.get("response_format")
    if not isinstance(output, dict) or output.get("type") != "json_schema":
        return {}
    return _flat(output, "json_schema")


def _sections(text: str, request: Request, meter: Meter) -> int:
    """Chat appends definitions to a leading system message, and the seam can merge tokens."""
    first = request.messages[0] if request.messages else None
    if meter.api == "chat" and first and first.role == "system":
        ending = first.parts[-1].text if first.parts[-1].kind == "text" else ""
        return meter.text(f"{ending}\n\n{text}") - meter.text(ending)
    return meter.text(text) + meter.rules.own_message


def _choice(choice: object, meter: Meter) -> int:
    if choice == "required":
        return meter.rules.required_choice
    name = _flat(choice, "function").get("name") if isinstance(choice, dict) else None
    if name and meter.rules.named_choice is not None:
        return meter.rules.named_choice + meter.text(str(name))
    return 0


def _flat(value: Json, key: str) -> Json:
    nested = value.get(key)
    return nested if isinstance(nested, dict) else value
