"""Sends captured requests to a real model, and reads its answers."""

from __future__ import annotations

import asyncio
import hashlib
import json
import re
import time
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from ipaddress import ip_address
from threading import Event, Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .analysis.prices import Price, Usage
from .analysis.tokens import count_tokens
from .column import Column
from .errors import InputError
from .request import Api, Json, Part, Request, read_message

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MOST_REPEATS = 10
AT_ONCE = 4
TIMEOUT = 120.0
MASK = "[hidden]"

_OPENAI = "api.openai.com"
_PATHS = {"chat": "/chat/completions", "responses": "/responses"}
# These store the conversation, name its owner, or change the form of the reply.
DROPPED = (
    *("store", "metadata", "user", "safety_identifier", "prompt_cache_key"),
    *("prompt_cache_retention", "stream", "stream_options", "background", "n"),
)
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image")
_TELLING_PIECE = 6


@dataclass(frozen=True)
class Endpoint:
    """Both fields may hold credentials. Only `host` is fit to show."""

    url: str = field(repr=False)
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def name(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def login(self) -> tuple[str, str] | None:
        url = urlsplit(self.url)
        user, password = unquote(url.username or ""), unquote(url.password or "")
        return (user, password) if user or password else None

    @property
    def is_local(self) -> bool:
        """This machine or a private network, where no list price applies."""
        with suppress(ValueError):
            return not ip_address(self.name).is_global
        return "." not in self.name or self.name.endswith((".localhost", ".local", ".internal"))

    @property
    def secrets(self) -> list[str]:
        login = (
            [*self.login, b64encode(":".join(self.login).encode()).decode()] if self.login else []
        )
        query = (value for _, value in parse_qsl(urlsplit(self.url).query))
        return [secret for secret in (self.key, *login, *query) if secret]

    def masked(self, text: str) -> str:
        """Providers quote a wrong key whole, cut short, or by its two ends."""
        for secret in self.secrets:
            starts = range(len(secret) - _TELLING_PIECE + 1)
            pieces = [re.escape(secret[i : i + _TELLING_PIECE]) for i in starts]
            ends = [re.escape(end) for n in (5, 4) for end in (secret[:n], secret[-n:])]
            telling = "|".join([*pieces, rf"(?<![^\W_])(?:{'|'.join(ends)})(?![^\W_])"])
            hidden = {i for m in re.finditer(f"(?=({telling}))", text) for i in range(*m.span(1))}
            text = "".join("\0" if i in hidden else each for i, each in enumerate(text))
        return re.sub(r"\0(?:[*.…]*\0)*", MASK, text)


def endpoint_from(settings: Mapping[str, str]) -> Endpoint | None:
    """None if nothing is set. An InputError never quotes a value."""
    url, key = (settings.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
    url = url or f"https://{_OPENAI}/v1"
    if not _is_web_address(url):
        raise InputError("OPENAI_BASE_URL must be an address such as http://127.0.0.1:11434/v1.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
    endpoint = Endpoint(url, key)
    return endpoint if key or endpoint.name != _OPENAI else None


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ip_address(name).is_loopback
    return name.lower() == "localhost"


def _is_web_address(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        # An @ after the host means that a / in a password has passed its start off as the host.
        is_whole = "@" not in parts.path + parts.query + parts.fragment and parts.port != 0
        return parts.scheme in ("http", "https") and bool(parts.hostname) and is_whole
    return False


@dataclass(frozen=True, eq=False)
class Question:
    """One column's request as it will be sent, or the reason that it is `skipped`."""

    column: Column
    skipped: str = ""
    api: Api = "chat"
    body: Json = field(default_factory=dict)
    estimate: Usage = field(default=Usage(0, 0))

    @cached_property
    def key(self) -> str:
        """Equal only for the same bytes from the same mode, so an answer fits nothing else."""
        return hashlib.sha256(json.dumps([self.column.mode.id, self.body]).encode()).hexdigest()


def question(column: Column, moment: str, model: str, endpoint: Endpoint) -> Question:
    if moment not in column.run.by_moment:
        return Question(column, "This column has no such request.")
    request = column.run.by_moment[moment].request
    if reason := _unfit(request):
        return Question(column, reason)
    body = {name: value for name, value in request.body.items() if name not in DROPPED}
    body["model"] = model
    # Silence may mean yes in these two cases. Elsewhere the field may be rejected.
    if request.api == "responses" or endpoint.name == _OPENAI:
        body["store"] = False
    estimate = column.usage[moment]
    if model != request.model:
        estimate = replace(estimate, input=count_tokens(replace(request, body=body)).total)
    return Question(column, "", request.api, body, estimate)


def cost(questions: Sequence[Question], repeats: int, price: Price) -> float:
    """Dollars, if each answer is as long as the scripted one."""
    return repeats * sum(price.cost(each.estimate) for each in questions if not each.skipped)


def _unfit(request: Request) -> str:
    contents = (message.raw.get("content") for message in request.messages)
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    if (
        any(name in request.body for name in ("system", "anthropic_version", "stop_sequences"))
        or any("input_schema" in tool for tool in request.tools)
        or any(isinstance(b, dict) and b.get("type") in _ANTHROPIC_BLOCKS for b in blocks)
    ):
        return "The recorded request is in Anthropic's format, not OpenAI's."
    if request.body.get("previous_response_id") or request.body.get("conversation"):
        return "The recorded request continues a conversation that its provider keeps."
    if any(tool.get("type", "function") not in ("function", "custom") for tool in request.tools):
        return "The recorded request has a hosted tool, which the provider would really run."
    return ""


@dataclass(frozen=True)
class Answer:
    """What one call gave: text and tool calls, or a `fault` and its `detail`."""

    parts: tuple[Part, ...] = ()
    fault: str = ""
    detail: str = ""
    seconds: float = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_short: bool = False


class Batch:
    """Calls that run on a thread of their own, so that a page may be redrawn meanwhile.

    `answers` has a list for each question's key, in which None is a call that has not ended.
    """

    def __init__(
        self, endpoint: Endpoint, questions: Sequence[Question], repeats: int, timeout: float
    ) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        asked = [each for each in questions if not each.skipped]
        self.answers: dict[str, list[Answer | None]] = {q.key: [None] * repeats for q in asked}
        # Round by round, so that a rate limit or a stop falls on all columns alike.
        self._calls = [(each, number) for number in range(repeats) for each in asked]
        self.total = len(self._calls)
        self.stopped = Event()
        self.finished = Event()

    @property
    def ended(self) -> int:
        return sum(each is not None for answers in self.answers.values() for each in answers)

    async def run(self) -> None:
        try:
            async with _client(self._endpoint, self._timeout) as client:
                await asyncio.gather(*(self._work(client) for _ in range(AT_ONCE)))
        except Exception as error:
            self._give_up(self._fault("Not sent", str(error)))
        finally:
            self._give_up(Answer(fault="Stopped", detail="This call was not sent."))
            self.finished.set()

    async def _work(self, client: AsyncOpenAI) -> None:
        while self._calls and not self.stopped.is_set():
            asked, number = self._calls.pop(0)
            start = time.perf_counter()
            answer = await self._call(client, asked)
            self.answers[asked.key][number] = replace(answer, seconds=time.perf_counter() - start)

    async def _call(self, client: AsyncOpenAI, asked: Question) -> Answer:
        import openai

        try:
            # The client's own limit starts again with each byte that arrives.
            async with asyncio.timeout(self._timeout):
                reply = await client.post(_PATHS[asked.api], body=asked.body, cast_to=bytes)
        except (TimeoutError, openai.APITimeoutError):
            return self._fault("Timed out", f"No answer in {self._timeout:g} seconds.")
        except openai.APIStatusError as error:
            status = f"{error.status_code} {error.response.reason_phrase}"
            return self._fault(status, _complaint(error.response.text))
        except openai.APIConnectionError as error:
            return self._fault("No connection", str(error.__cause__ or "") or str(error))
        except Exception as error:
            return self._fault("Failed", str(error))
        return self._read(reply.decode(errors="replace"), asked.api)

    def _read(self, reply: str, api: Api) -> Answer:
        try:
            answer = _answer(json.loads(reply), api)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return self._fault("Malformed reply" if reply else "Empty reply", _complaint(reply))
        parts = (
            replace(p, text=self._shown(p.text), name=self._shown(p.name)) for p in answer.parts
        )
        return replace(answer, parts=tuple(parts))

    def _shown(self, text: str) -> str:
        # Whole and long secrets only: a local server's key is often a plain word, such as "none".
        for secret in self._endpoint.secrets:
            text = text.replace(secret, MASK) if len(secret) >= 2 * _TELLING_PIECE else text
        return text.encode(errors="replace").decode()

    def _fault(self, fault: str, detail: str) -> Answer:
        fault, detail = (self._shown(self._endpoint.masked(t[:2000])) for t in (fault, detail))
        return Answer(fault=fault.strip(), detail=detail)

    def _give_up(self, answer: Answer) -> None:
        while self._calls:
            asked, number = self._calls.pop()
            self.answers[asked.key][number] = answer


def ask(
    endpoint: Endpoint, questions: Sequence[Question], repeats: int = 1, timeout: float = TIMEOUT
) -> Batch:
    """Start the calls and return at once."""
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"a request can be sent from 1 to {MOST_REPEATS} times, not {repeats}.")
    batch = Batch(endpoint, questions, repeats, timeout)
    # A daemon, so that quitting the app does not wait for more calls to be paid for.
    Thread(target=asyncio.run, args=(batch.run(),), daemon=True).start()
    return batch


def _client(endpoint: Endpoint, timeout: float) -> AsyncOpenAI:
    import openai

    # A redirect would take the conversation to a host that was not shown.
    http = openai.DefaultAsyncHttpxClient(
        auth=endpoint.login, follow_redirects=False, trust_env=not is_loopback(endpoint.name)
    )
    # The client logs its address, so the login goes in a header. It also insists on some key.
    url = urlsplit(endpoint.url)._replace(netloc=endpoint.host).geturl()
    return openai.AsyncOpenAI(
        base_url=url,
        api_key=endpoint.key or "none",
        timeout=timeout,
        max_retries=0,
        http_client=http,
    )


def _answer(reply: Any, api: Api) -> Answer:
    if reply.get("error"):
        raise ValueError("an error under status 200")
    usage = reply.get("usage") or {}
    if api == "chat":
        items = [choice["message"] for choice in reply["choices"][:1]]
        items = [
            {**i, "role": "assistant", "content": i.get("content") or i.get("refusal")}
            for i in items
        ]
        counts = usage.get("prompt_tokens"), usage.get("completion_tokens")
        cut = any(choice.get("finish_reason") == "length" for choice in reply["choices"])
    else:
        items, counts = reply["output"], (usage.get("input_tokens"), usage.get("output_tokens"))
        cut = reply.get("status") == "incomplete"
    said = (part for item in items for part in read_message(item).parts)
    parts = tuple(p for p in said if p.kind == "call" or (p.kind == "text" and p.text.strip()))
    given, taken = (count if isinstance(count, int) else None for count in counts)
    fault = ("", "") if parts else ("Empty reply", "It holds no text and no tool call.")
    return Answer(parts, *fault, input_tokens=given, output_tokens=taken, cut_short=cut)


def _complaint(body: str) -> str:
    """The message in an error's body, in any of the shapes that servers give it."""
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"error": {"message": str(words)} | str(words)} | {"detail": str(words)}:
                return words
    return body
