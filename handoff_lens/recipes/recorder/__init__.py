"""Append the model calls of an OpenAI or Anthropic client to a call log. See docs/recorder.md."""

import copy
import json
import logging
import os
import sys
import threading
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import httpx2

from ...core.callers import NAMED_AGENT, Labels, current_labels, recording_as
from ...core.clients import clients_of, endpoints_of
from .credentials import without_secrets
from .replies import read_reply

__all__ = ["record", "recording_as"]

Target = TypeVar("Target")

# JSON allows these raw, but `str.splitlines` and some editors would end the line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

_logger = logging.getLogger(__name__)
_warned: set[str] = set()
# Reentrant, because the garbage collector can finish an abandoned stream in the middle of a write.
_lock = threading.RLock()


def record(target: Target, path: str | os.PathLike[str] = "calls.jsonl") -> Target:
    """Append each model call of `target` to `path`, and return `target`.

    `target` is a client of `openai` or `anthropic`, a `ChatOpenAI` or a `ChatAnthropic`. Recording
    it again moves its log to the new path. Nothing here raises: the first fault for a path is
    logged as a warning.
    """
    with _never_raising(path):
        # Absolute, so that the log stays put when the app changes directory.
        log = Path(path).expanduser().absolute()
        clients = clients_of(target)
        for client in clients:
            _add_hook(client, log)
        for reason in set(filter(None, map(_why_unseen, clients))):
            _logger.warning("This client's calls will not be recorded to %s: %s.", log, reason)
    return target


def _why_unseen(client: object) -> str:
    """Why a client's calls would pass the recorder by, if they would."""
    if (getattr(client, "workload_identity", None) or {}).get("type") == "x509":
        return "with X.509 workload identity, openai sends them through an HTTP client of its own"
    return ""


def _add_hook(client: Any, log: Path) -> None:
    # Neither library has a public way to a client's HTTP client.
    http = _twin(client._client)
    kind = _AsyncHook if hasattr(http, "aclose") else _SyncHook
    others = [each for each in http.event_hooks["response"] if not isinstance(each, _Hook)]
    hook = kind(log, endpoints_of(client))
    http.event_hooks = {**http.event_hooks, "response": [*others, hook]}
    client._client = http


def _twin(http: Any) -> Any:
    """The same connections and settings, with hooks of its own.

    langchain-openai gives many models one cached HTTP client: a hook on that would record them all.
    """
    twin = copy.copy(http)
    if not hasattr(http, "_recorder_original"):
        # Both libraries close the connections when an HTTP client is collected. So the original
        # has to outlive the twin, and the twin has to go without closing them.
        twin._recorder_original = http
        twin.__class__ = _without_finalizer(http.__class__)
    return twin


@cache
def _without_finalizer(base: type) -> type:
    return type(base.__name__, (base,), {"__del__": lambda self: None})


@dataclass(frozen=True)
class _Hook:
    log: Path
    endpoints: tuple[str, ...]

    def watch(self, response: Any, tee: type, stream_base: str) -> None:
        with _never_raising(self.log):
            if not _is_model_call(response, self.endpoints):
                return
            request = response.request
            # Taken now, since a stream may be closed far from the code that asked for it.
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            labels, headers = {"time": now, **current_labels()}, dict(request.headers)
            if agent := request.extensions.get(NAMED_AGENT):
                labels["agent"] = agent
            call = _PendingCall(self.log, labels, request.read(), headers, response.status_code)
            if response.is_stream_consumed:
                # A mock transport or an earlier hook has already read and decompressed it.
                call.finish([response.content], "identity")
                return
            # openai also takes clients of the older httpx, which checks for its own base classes.
            library = httpx2 if isinstance(response, httpx2.Response) else sys.modules["httpx"]
            tee_class = _with_base(tee, getattr(library, stream_base))
            encoding = response.headers.get("content-encoding", "identity")
            response.stream = tee_class(response.stream, call, encoding)


class _SyncHook(_Hook):
    def __call__(self, response: httpx2.Response) -> None:
        self.watch(response, _SyncTee, "SyncByteStream")


class _AsyncHook(_Hook):
    async def __call__(self, response: httpx2.Response) -> None:
        self.watch(response, _AsyncTee, "AsyncByteStream")


def _is_model_call(response: httpx2.Response, endpoints: tuple[str, ...]) -> bool:
    request = response.request
    is_model = request.method == "POST" and request.url.path.rstrip("/").endswith(endpoints)
    return is_model and not response.is_redirect


@cache
def _with_base(tee: type, base: type) -> type:
    return type(tee.__name__, (tee, base), {})


class _Tee:
    """Keeps each chunk as the app reads it, and writes the line when the response is closed."""

    def __init__(self, stream: Any, call: "_PendingCall", encoding: str) -> None:
        self._stream = stream
        self._chunks: list[bytes] = []
        # Runs once: on close, or for a stream that is never closed, on collection or at exit.
        self._finish = weakref.finalize(self, call.finish, self._chunks, encoding)

    @property
    def elapsed(self) -> object:
        """`Response.elapsed` is read from the stream."""
        return getattr(self._stream, "elapsed", None)


class _SyncTee(_Tee):
    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            self._chunks.append(chunk)
            yield chunk

    def close(self) -> None:
        self._finish()
        self._stream.close()


class _AsyncTee(_Tee):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._stream)
        try:
            async for chunk in chunks:
                self._chunks.append(chunk)
                yield chunk
        finally:
            if isinstance(chunks, AsyncGenerator):
                await chunks.aclose()

    async def aclose(self) -> None:
        self._finish()
        await self._stream.aclose()


@dataclass(frozen=True, repr=False)
class _PendingCall:
    """`headers` are held only to find their secrets, should the server echo one."""

    log: Path
    labels: Labels
    body: bytes
    headers: dict[str, str]
    status: int

    def finish(self, chunks: list[bytes], encoding: str) -> None:
        with _never_raising(self.log):
            reply = read_reply(self.status, _decompress(chunks, encoding))
            call = {**self.labels, "request": json.loads(self.body), "response": reply}
            line = json.dumps(without_secrets(call, self.headers), ensure_ascii=False)
            # Half of a surrogate pair has no UTF-8 form, and this writes it as its JSON escape.
            _append(self.log, line.translate(_LINE_BREAKS).encode("utf-8", "backslashreplace"))
        chunks.clear()


def _decompress(chunks: list[bytes], encoding: str) -> bytes:
    response = httpx2.Response(200, headers={"content-encoding": encoding}, content=iter(chunks))
    body = bytearray()
    # An abandoned stream stops short of the end of its compressed frame.
    with suppress(httpx2.DecodingError):
        for part in response.iter_bytes():
            body += part
    return bytes(body)


def _append(log: Path, line: bytes) -> None:
    """One write in append mode, so that lines of different processes do not interleave."""
    with _lock, open(log, "a+b", buffering=0, opener=_owner_only) as file:
        data = (b"\n" if _ends_mid_line(file) else b"") + line + b"\n"
        while data:
            data = data[file.write(data) :]


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _ends_mid_line(file: Any) -> bool:
    """A full disk or a killed process leaves half a line, which must not spoil the next one."""
    if not os.fstat(file.fileno()).st_size:
        return False
    file.seek(-1, os.SEEK_END)
    return bool(file.read(1) != b"\n")


@contextmanager
def _never_raising(log: object) -> Iterator[None]:
    try:
        yield
    except Exception as fault:
        with _lock:
            is_first = str(log) not in _warned
            _warned.add(str(log))
        if is_first:
            message = "Could not record to %s (%s: %s). Further faults will not be reported."
            _logger.warning(message, log, type(fault).__name__, fault)
