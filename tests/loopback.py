"""A scripted server on 127.0.0.1: Chat Completions, Responses and Anthropic's Messages.

with Loopback(Reply(calls=[("lookup", {"id": 1})]), "Found it.") as server:
    client = OpenAI(base_url=server.url, api_key="test")
"""

import hashlib
import json
import os
import re
import string
import threading
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

API_KEY = "sk-loopback-0123456789abcdefghij"
_SHORT_ID = re.compile(rb'"(call|fc|msg)_(?:call_)?[0-9_]+"')
_TEXT_SIGNS = (b"output_text.delta", b'"delta": {"content"', b'"text_delta"')
CHAT_USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
RESPONSES_USAGE = {
    "input_tokens": 11,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 7,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 18,
}


@dataclass(frozen=True)
class Reply:
    """One answer, in whichever API and form the request asks for. A string is `Reply(text)`."""

    text: str = ""
    calls: Sequence[tuple[str, dict]] = ()
    status: int = 200
    """From 400 up, `text` is the error's message."""
    delay: float = 0
    """Seconds before the first byte."""
    hold: threading.Event | None = None
    """A stream stops after its first piece of text until this is set."""
    gzip: bool = False
    body: dict | bytes | None = None
    """Sent as it is, in place of a reply built from `text` and `calls`."""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    body: dict | None


class Loopback:
    """Gives `replies` in order, then asks `respond(body)`. With neither left it answers 400.

    With `real_ids`, ids are as long and as random as OpenAI's, which a transcript is billed for.
    """

    def __init__(
        self,
        *replies: Reply | str,
        respond: Callable[[dict], Reply | str] | None = None,
        real_ids: bool = False,
    ):
        self.real_ids = real_ids
        self.replies = deque(replies)
        self.respond = respond or (lambda body: Reply("The script has run out.", status=400))
        self.received: list[Received] = []
        self.stopped = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies: Reply | str):
        self.replies.extend(replies)

    @property
    def bodies(self):
        return [each.body for each in self.received]

    def environment(self):
        """For a subprocess that must reach this server and nothing else."""
        own = ("OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        return inherited | {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": API_KEY,
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
            "LANGSMITH_TRACING": "false",
            "no_proxy": "127.0.0.1",
        }

    def answer(self, received):
        with self._lock:
            self.received.append(received)
            number = len(self.received)
            reply = self.replies.popleft() if self.replies else None
        reply = self.respond(received.body) if reply is None else reply
        return Reply(reply) if isinstance(reply, str) else reply, number


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # A client may hang up in the middle of a reply.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.path, headers, json.loads(data) if data else None)
        reply, number = self.server.loopback.answer(received)
        self.server.loopback.stopped.wait(reply.delay)
        content_type, pieces = _render(reply, received, number)
        if self.server.loopback.real_ids:
            pieces = [_SHORT_ID.sub(_real_id, piece) for piece in pieces]
        self._send(reply, content_type, pieces)

    do_GET = do_POST

    def _send(self, reply, content_type, pieces):
        self.send_response(reply.status)
        # Without retry-after-ms a retrying client sleeps for half a second.
        headers = {"content-type": content_type, "transfer-encoding": "chunked"}
        headers |= {"retry-after-ms": "1"} | ({"content-encoding": "gzip"} if reply.gzip else {})
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for data in (
            _gzipped(self._held(reply, pieces)) if reply.gzip else self._held(reply, pieces)
        ):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data) if data else b"")
        self.wfile.write(b"0\r\n\r\n")

    def _held(self, reply, pieces):
        for piece in pieces:
            yield piece
            has_text = any(sign in piece for sign in _TEXT_SIGNS)
            while reply.hold and has_text and not reply.hold.wait(0.01):
                if self.server.loopback.stopped.is_set():
                    return

    def log_message(self, *_):
        pass


def _real_id(match):
    digest, kind = hashlib.sha256(match[0]), match[1]
    if kind != b"call":
        return b'"%s_%s"' % (kind, digest.hexdigest()[:50].encode())
    letters = (string.ascii_letters + string.digits).encode()
    return b'"call_%s"' % bytes(letters[byte % len(letters)] for byte in digest.digest()[:24])


def _gzipped(pieces):
    packer = zlib.compressobj(wbits=31)
    for piece in pieces:
        yield packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH)
    yield packer.flush()


def _render(reply, received, number):
    request = received.body or {}
    if isinstance(reply.body, bytes):
        return "text/event-stream" if request.get("stream") else "application/json", [reply.body]
    if reply.body is not None or reply.status >= 400:
        error = {"error": {"message": reply.text, "type": "loopback_error", "code": None}}
        return "application/json", [_json(error if reply.body is None else reply.body)]
    is_chat = "/chat/completions" in received.path
    is_anthropic = received.path.partition("?")[0].endswith("/messages")
    build = _completion if is_chat else _message if is_anthropic else _response
    whole = build(reply, request, number)
    if not request.get("stream"):
        return "application/json", [_json(whole)]
    if is_chat:
        chunks = [b"data: %s\n\n" % _json(chunk) for chunk in _chunks(whole, request)]
        return "text/event-stream", [*chunks, b"data: [DONE]\n\n"]
    if is_anthropic:
        events = list(_anthropic_events(whole))
    else:
        events = [{**event, "sequence_number": n} for n, event in enumerate(_events(whole))]
    lines = [
        b"event: %s\ndata: %s\n\n" % (event["type"].encode(), _json(event)) for event in events
    ]
    return "text/event-stream", lines


def _json(value):
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def _calls(reply, number):
    for place, (name, args) in enumerate(reply.calls):
        arguments = json.dumps(args, ensure_ascii=False, separators=(",", ":"))
        yield f"call_{number}_{place}", {"name": name, "arguments": arguments}


def _completion(reply, request, number):
    calls = [{"id": id_, "type": "function", "function": f} for id_, f in _calls(reply, number)]
    message = {"role": "assistant", "content": reply.text or None}
    message |= {"tool_calls": calls} if calls else {}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    head = {"id": f"chatcmpl-{number}", "object": "chat.completion", "created": 1}
    return {**head, "model": request.get("model"), "choices": [choice], "usage": CHAT_USAGE}


def _chunks(completion, request):
    head = {**completion, "object": "chat.completion.chunk", "usage": None}
    choice = completion["choices"][0]
    for delta in _deltas(choice["message"]):
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if (request.get("stream_options") or {}).get("include_usage"):
        yield {**head, "choices": [], "usage": CHAT_USAGE}


def _deltas(message):
    yield {"role": "assistant", "content": ""}
    yield from ({"content": piece} for piece in _pieces(message["content"] or ""))
    for index, call in enumerate(message.get("tool_calls", [])):
        function = call["function"]
        yield {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
        for piece in _pieces(function["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def _response(reply, request, number):
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    message = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": [part]}
    items = [message] if reply.text else []
    for id_, function in _calls(reply, number):
        items.append({"type": "function_call", "id": f"fc_{id_}", "call_id": id_, **function})
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": request.get("model"),
        "status": "completed",
        "error": None,
        "tools": request.get("tools", []),
        "output": [{**item, "status": "completed"} for item in items],
        "usage": RESPONSES_USAGE,
    }


def _events(response):
    started = {**response, "status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": started}
    for index, item in enumerate(response["output"]):
        events = _message_events(item) if item["type"] == "message" else _call_events(item)
        for kind, event in [*events, ("output_item.done", {"item": item})]:
            yield {
                "type": f"response.{kind}",
                "output_index": index,
                "item_id": item["id"],
                **event,
            }
    yield {"type": "response.completed", "response": response}


def _message_events(item):
    part, place = item["content"][0], {"content_index": 0, "logprobs": []}
    yield "output_item.added", {"item": {**item, "status": "in_progress", "content": []}}
    yield "content_part.added", {**place, "part": {**part, "text": ""}}
    yield from (("output_text.delta", {**place, "delta": text}) for text in _pieces(part["text"]))
    yield "output_text.done", {**place, "text": part["text"]}
    yield "content_part.done", {**place, "part": part}


def _call_events(item):
    yield "output_item.added", {"item": {**item, "status": "in_progress", "arguments": ""}}
    for piece in _pieces(item["arguments"]):
        yield "function_call_arguments.delta", {"delta": piece}
    yield "function_call_arguments.done", {"name": item["name"], "arguments": item["arguments"]}


def _message(reply, request, number):
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    for place, (name, args) in enumerate(reply.calls):
        id_ = f"toolu_{number}_{place}"
        blocks.append({"type": "tool_use", "id": id_, "name": name, "input": args})
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "content": blocks,
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 11, "output_tokens": 7},
    }


def _anthropic_events(message):
    usage = {**message["usage"], "output_tokens": 1}
    started = {**message, "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": started}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty = {**block, "text": ""}
            deltas = [{"type": "text_delta", "text": text} for text in _pieces(block["text"])]
        else:
            empty, pieces = {**block, "input": {}}, _pieces(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}
