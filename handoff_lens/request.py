"""A request body, read alike from Chat Completions, Responses and Anthropic's Messages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from .core import dialects
from .core.bodies import keys_of, messages_in, tools_in, with_messages
from .core.dialects import Json
from .core.messages import Message, Part, read_message

Api = Literal["chat", "responses"]


@dataclass(frozen=True, eq=False)
class Request:
    """A request. Responses' `instructions` come first in `messages`, as a system message.

    So does Anthropic's `system`. Its requests are nearest to Chat Completions, and have that `api`.
    """

    api: Api
    messages: tuple[Message, ...]
    body: Json
    served_by: str = ""
    """The model that answered, where the body names only a deployment."""

    @property
    def model(self) -> str:
        return self.served_by or str(self.body.get("model") or "")

    @property
    def tools(self) -> list[Json]:
        return tools_in(self.body)

    @property
    def is_partial(self) -> bool:
        """Whether the provider's server adds history, so that the model reads more than this."""
        return dialects.is_held_on_server(self.body)

    def parts(self) -> Iterator[Part]:
        for message in self.messages:
            yield from message.parts


class RequestReader:
    """Reads the requests of one run and keeps each distinct message once.

    Every request repeats the history, so without sharing, memory would grow with the square of
    the conversation.
    """

    def __init__(self) -> None:
        self._messages: dict[str, Message] = {}
        self._tools: dict[str, Any] = {}

    def read(self, body: Json) -> Request:
        api: Api = "chat" if keys_of(body)[0] == "messages" else "responses"
        messages = [self._message(item) for item in messages_in(body)]
        shared = with_messages(body, [message.raw for message in messages])
        if body.get("tools"):
            _check_tools(body["tools"])
            shared["tools"] = self._tools.setdefault(repr(body["tools"]), body["tools"])
        return Request(api, tuple(messages), shared)

    def _message(self, item: Json) -> Message:
        key = repr(item)
        if key not in self._messages:
            self._messages[key] = read_message(item)
        return self._messages[key]


def read_request(body: Json) -> Request:
    """Read one request body. Raises ValueError if it is of neither API."""
    return RequestReader().read(body)


def _check_tools(tools: object) -> None:
    listed = tools if isinstance(tools, list) else [None]
    if not all(isinstance(t, dict) and isinstance(t.get("function", {}), dict) for t in listed):
        raise ValueError('"tools" must be a list of tool definitions')
    if not all(isinstance(dialects.flat_tool(t or {}).get("name") or "", str) for t in listed):
        raise ValueError("a tool's name must be one text")
