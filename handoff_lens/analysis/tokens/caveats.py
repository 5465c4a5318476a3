"""What a count leaves out or guesses, in words for the user."""

from collections.abc import Iterator

from ...core.messages import Message, Part
from ...request import Request
from .definitions import is_function, output_schema
from .images import DEFAULT_SIZE, image_size
from .models import Model

_FILES = "Files are not counted."
_SERVER_HISTORY = "History or a prompt held on OpenAI's server is not counted."
_UNCOUNTED = {
    "reasoning": "Reasoning items are not counted; those since the last user message are billed.",
    "file": _FILES,
    "input_file": _FILES,
    "input_audio": "Audio is not counted.",
    "item_reference": _SERVER_HISTORY,
    "compaction": "Compacted history is encrypted and is not counted.",
}


def request_caveats(request: Request, model: Model) -> Iterator[str]:
    body = request.body
    if not request.model:
        yield f"The request names no model, so it is counted as {model.name}."
    elif model.name not in request.model.lower():
        yield f"{request.model} is not a known OpenAI model, so it is counted as {model.name}."
    elif not model.measured:
        yield f"No bills for {model.name} were measured, so its nearest relative's rules are used."
    if any(body.get(key) for key in ("previous_response_id", "conversation", "prompt")):
        yield _SERVER_HISTORY
    if not all(map(is_function, body.get("tools") or [])):
        yield "Hosted and custom tools, such as web search, are not counted."
    if output_schema(request):
        yield "The count for structured output is approximate."
    if isinstance(body.get("reasoning"), dict) and body["reasoning"].get("mode") == "pro":
        yield "Pro reasoning mode bills more input than is counted."


def message_caveats(message: Message) -> Iterator[str]:
    for part in message.parts:
        if part.kind == "image":
            yield from image_caveats(part, "OpenAI")
        elif part.kind == "other":
            yield uncounted(part)


def uncounted(part: Part) -> str:
    return _UNCOUNTED.get(part.name, f"Items of type {part.name} are not counted.")


def image_caveats(image: Part, maker: str) -> Iterator[str]:
    yield f"Images are estimated from {maker}'s published formulas."
    if image_size(image.text) is None:
        yield "An image of unknown size is taken to be {} × {} pixels.".format(*DEFAULT_SIZE)
