"""What a count for Claude leaves out or guesses, in words for the user."""

from collections.abc import Iterator

from ....core.messages import Message
from ....request import Request
from ..caveats import image_caveats, uncounted
from .blocks import is_thinking, readable_text
from .definitions import has_schema, output_of, tools_of
from .models import DEFAULT_MODEL, Claude


def request_caveats(request: Request, model: Claude) -> Iterator[str]:
    yield "Claude's tokenizer is not public, so its counts are estimates."
    if not request.model:
        yield f"The request names no model, so it is counted as {DEFAULT_MODEL}."
    elif not model.documented:
        yield f"{request.model} has no rules of its own, so its nearest relative's are used."
    if model.is_newer:
        yield "No bills from Claude 4.7 on were measured, so Anthropic's 30% is added to text."
    if request.is_partial:
        yield "History held on the server is not counted."
    tools = tools_of(request)
    if request.body.get("mcp_servers") or not all(map(has_schema, tools)):
        yield "Anthropic's own tools, such as web search, and MCP servers are not counted."
    if any(tool.get("defer_loading") for tool in tools):
        yield "Deferred tools are not counted."
    if output_of(request):
        yield "The prompt that Anthropic adds for structured output is not counted."


def message_caveats(message: Message) -> Iterator[str]:
    for part in message.parts:
        if part.kind == "image":
            yield from image_caveats(part, "Anthropic")
        elif is_thinking(part):
            yield "Thinking is counted as it is shown, and can be a summary of what is billed."
        elif part.kind == "other" and not readable_text(part):
            yield uncounted(part)
