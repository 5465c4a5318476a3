"""Puts a policy into a client of `openai` or `anthropic`.

Neither library has a public hook that can change a request and raise as itself, so two private
methods of the one client are wrapped. They stand above its HTTP client, which may be shared, and
which the recorder listens to. So a log holds what was really sent and answered.
"""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, closing
from dataclasses import dataclass
from typing import Any

from ..core.callers import NAMED_AGENT, current_labels
from ..core.clients import clients_of, endpoints_of
from ..core.dialects import Json
from .errors import PolicyError
from .guard import Guard
from .restoring import Restorer
from .streams import StreamedReply, WholeReply

_COUNTING = ("/responses/input_tokens", "/messages/count_tokens")
_NO_CONVERSATION = re.compile(
    r"/(?:embeddings|moderations|(?:audio|images)/\w+|(?:files|uploads|vector_stores|containers)"
    r"(?:/.*)?)$"
)
_USE_ANOTHER = "If it holds no secret, send it through a client that is not protected."
# Keys of a request's `extensions`, and of the client's own attributes.
_REPLY, _PROTECTION = "policy_reply", "_policy_protection"


def protect(target: object, guard: Guard, agent: str | None) -> None:
    """Apply the guard to each request of the clients in `target`, and of their later copies."""
    if _is_configurable(target):
        _refuse_configurable()
    clients = clients_of(target)
    for client in clients:
        held = vars(client).get(_PROTECTION)
        is_same = held and (held.guard.policy, held.agent) == (guard.policy, agent)
        if held and not (is_same or held.is_inherited):
            raise PolicyError(
                "This client is already protected, with another policy or for another agent. "
                "Give each agent a client of its own, such as client.with_options()."
            )
    for client in clients:
        _Protection(guard, agent, endpoints_of(client)).put_into(client)
    if hasattr(target, "configurable_fields") and "_async_client" in vars(target):
        # ChatOpenAI hands its clients on to the models that this makes. ChatAnthropic does not.
        vars(target)["configurable_fields"] = _refuse_configurable


def _is_configurable(target: object) -> bool:
    """Whether it is one of LangChain's models that choose or make a client at each call."""
    return hasattr(target, "_configurable_fields") or bool(getattr(target, "config_specs", None))


def _refuse_configurable(**_: object) -> None:
    raise PolicyError(
        "A configurable model can make a new client at each call, which would not be protected. "
        "Make a model for each setting, and protect each one."
    )


@dataclass(frozen=True, repr=False)
class _Protection:
    guard: Guard
    agent: str | None
    endpoints: tuple[str, ...]
    is_inherited: bool = False
    """Whether the client is a copy of a protected one, and so may be given another agent."""

    def put_into(self, client: Any) -> None:
        kind = type(client)

        def build_request(*args: Any, **options: Any) -> Any:
            return self._protected(kind._build_request(client, *args, **options))

        def process_response(*, response: Any, **options: Any) -> Any:
            if reply := response.request.extensions.get(_REPLY):
                _pass_through(response, reply)
            return kind._process_response(client, response=response, **options)

        def copy(**options: Any) -> Any:
            clone = kind.copy(client, **options)
            _Protection(self.guard, self.agent, self.endpoints, is_inherited=True).put_into(clone)
            return clone

        client._build_request, client._process_response = build_request, process_response
        client.copy = client.with_options = copy
        vars(client)[_PROTECTION] = self
        if hasattr(client, "websocket_base_url"):
            client.websocket_base_url = _refusing_url(type(client.base_url))

    def _protected(self, request: Any) -> Any:
        path = request.url.path.rstrip("/")
        caller = current_labels() | ({"agent": self.agent} if self.agent else {})
        extensions = {**request.extensions, NAMED_AGENT: self.agent}
        if request.method in ("GET", "DELETE") or path.endswith("/cancel"):
            return request
        if path.endswith((*self.endpoints, *_COUNTING)):
            body, restorer = self._conversation(_body_of(request), caller)
            if restorer and not self.guard.is_replay:
                reply = StreamedReply if body.get("stream") else WholeReply
                extensions[_REPLY] = lambda: reply(restorer.argument)
        elif not _NO_CONVERSATION.search(path):
            raise PolicyError(f"A policy cannot be applied to a request to {path}. {_USE_ANOTHER}")
        elif "json" in request.headers.get("content-type", ""):
            body = self.guard.words(_body_of(request), caller)
        else:
            return request
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        headers = request.headers.copy()
        headers.pop("content-length", None)
        # Half of a surrogate pair has no UTF-8 form, and this writes it as its JSON escape.
        content = text.encode("utf-8", "backslashreplace")
        return type(request)(
            request.method, request.url, headers=headers, content=content, extensions=extensions
        )

    def _conversation(self, body: Json, caller: Json) -> tuple[Json, Restorer | None]:
        try:
            return self.guard.request(body, caller)
        except PolicyError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise PolicyError(
                f"This request cannot be read, so it was not sent: {error}"
            ) from error


def _body_of(request: Any) -> Json:
    try:
        body = json.loads(request.content)
    except (ValueError, RuntimeError):  # The second is for a body that is a stream.
        body = None
    if not isinstance(body, dict):
        raise PolicyError("This request's body is not a JSON object, so it was not sent.")
    return body


def _pass_through(response: Any, new_reply: Callable[[], StreamedReply | WholeReply]) -> None:
    """Change what the client reads from a response. These bytes are already decompressed."""
    reply, kind = new_reply(), type(response)
    if hasattr(response, "_content"):
        response._content = reply.feed(response.content) + reply.finish()
        return

    def iter_bytes(chunk_size: int | None = None) -> Iterator[bytes]:
        # `read` keeps what it was given, and later readers must not have that changed again.
        del response.iter_bytes
        with closing(kind.iter_bytes(response, chunk_size)) as chunks:
            yield from filter(None, map(reply.feed, chunks))
        yield reply.finish()

    async def aiter_bytes(chunk_size: int | None = None) -> AsyncIterator[bytes]:
        del response.aiter_bytes
        async with aclosing(kind.aiter_bytes(response, chunk_size)) as chunks:
            async for chunk in chunks:
                if passed := reply.feed(chunk):
                    yield passed
        yield reply.finish()

    response.iter_bytes, response.aiter_bytes = iter_bytes, aiter_bytes


def _refusing_url(url_class: type) -> Any:
    """An address that raises when it is read. Each WebSocket of a client starts from this one."""

    def refuse(self: object) -> None:
        raise PolicyError(
            f"A policy cannot be applied to a WebSocket, only to HTTP. {_USE_ANOTHER}"
        )

    members = {"_uri_reference": property(refuse), "__repr__": object.__repr__}
    return object.__new__(type("NoWebSocket", (url_class,), members))
