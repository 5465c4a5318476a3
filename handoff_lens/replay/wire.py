"""Real OpenAI clients whose transport is the script. No socket is ever opened."""

import hashlib
import json
import re
import uuid
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TypeVar

import httpx2

from ..core.callers import current_labels
from ..core.dialects import Json
from ..core.messages import Message
from ..policy.guard import Guard
from ..policy.protect import protect
from ..request import RequestReader
from ..run import Exchange, Settings
from .script import OffScript, Script
from .unsaid import masked_by

Play = Callable[[], Coroutine[None, None, None]]
Client = TypeVar("Client")

# The Agents SDK shapes some fields by whether the host is OpenAI's, so the address must be real.
BASE_URL = "https://api.openai.com/v1"
API_KEY = "replay"

# Quotes inside a message's text are escaped on the wire, so this matches only the JSON's own keys.
_RANDOM_ID = re.compile(rb'(?<=id":")[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=")')


class Wire:
    """Connects each agent's client to the script, and reads what it sends."""

    def __init__(self, script: Script, settings: Settings) -> None:
        self.script = script
        self.settings = settings
        self.fault: OffScript | None = None
        self._reader = RequestReader()
        self._fixed_ids: dict[bytes, bytes] = {}
        policy = script.mode.policy
        self._guard = Guard(policy, is_replay=True) if policy else None

    def protected(self, client: Client, agent: str | None) -> Client:
        """A client with the mode's policy in it, if there is one. None is a caller with no name."""
        if self._guard:
            protect(client, self._guard, agent)
        return client

    def transport(self, agent: str, *, summarises: bool = False) -> httpx2.MockTransport:
        """Each agent has its own, as has its summariser. That tells whose a request is."""
        return httpx2.MockTransport(partial(self._respond, agent, summarises=summarises))

    def _respond(
        self, agent: str, sent: httpx2.Request, *, summarises: bool = False
    ) -> httpx2.Response:
        content = _RANDOM_ID.sub(self._fixed_id, sent.content)
        if summarises:
            # LangChain's summariser reads the history as text, with the ids in it.
            for drawn, fixed in self._fixed_ids.items():
                content = content.replace(drawn, fixed)
        request = self._reader.read(json.loads(content))
        caller = current_labels() | {"agent": "" if summarises else agent}
        masked = partial(masked_by, self._guard, caller) if self._guard else str
        answer = self.script.summarise if summarises else self.script.answer
        try:
            exchange = answer(agent, request, masked)
        except OffScript as fault:
            # The client would report this as a connection error, and hide the cause.
            self.fault = fault
            raise
        return httpx2.Response(200, json=response_to(exchange))

    def _fixed_id(self, match: re.Match[bytes]) -> bytes:
        """The supervisor draws hand-back ids at random. Fixed ones make two runs comparable."""
        if match[0] not in self._fixed_ids:
            fixed = uuid.uuid5(uuid.NAMESPACE_OID, str(len(self._fixed_ids)))
            self._fixed_ids[match[0]] = str(fixed).encode()
        return self._fixed_ids[match[0]]


def response_to(exchange: Exchange) -> Json:
    render = _completion if exchange.request.api == "chat" else _response
    seed = exchange.moment if exchange.purpose == "turn" else f"{exchange.moment} aside"
    return {"model": exchange.request.model, **render(exchange.reply, seed)}


def _completion(reply: Message, moment: str) -> Json:
    finish = "tool_calls" if reply.raw.get("tool_calls") else "stop"
    return {
        "id": _id("chatcmpl-", moment),
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": reply.raw, "finish_reason": finish}],
    }


def _response(reply: Message, moment: str) -> Json:
    output: list[Json] = []
    for part in reply.parts:
        if part.kind == "call":
            call = {"call_id": part.call_id, "name": part.name, "arguments": part.text}
            output.append({"type": "function_call", "id": _id("fc_", part.call_id), **call})
        else:
            content = [{"type": "output_text", "text": part.text, "annotations": []}]
            message = {"role": "assistant", "content": content}
            output.append({"type": "message", "id": _id("msg_", moment), **message})
    return {
        "id": _id("resp_", moment),
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "output": [{**item, "status": "completed"} for item in output],
    }


def _id(prefix: str, seed: str) -> str:
    """Unique, or the frameworks merge items, and of real length, since a transcript quotes it."""
    return prefix + hashlib.sha256(f"{prefix}{seed}".encode()).hexdigest()[:50]
