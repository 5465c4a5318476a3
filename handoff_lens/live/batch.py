"""Sends captured requests to a real model, and reads its answers."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event, Thread
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from ..core.dialects import bill_in, hit_length_limit
from ..core.errors import InputError
from ..core.messages import Part, read_message
from ..request import Api
from .endpoint import MASK, TELLING_PIECE, Endpoint, is_loopback
from .question import Question

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MOST_REPEATS = 10
AT_ONCE = 4
TIMEOUT = 120.0
_UNWATCHED_SECONDS = 600
IsWatched = Callable[[], bool]
_PATHS = {"chat": "/chat/completions", "responses": "/responses"}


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

    `answers` has a list for each question's key, in which None is a call that has not ended. While
    `is_watched` says no, nothing more is sent, since nobody would see what is being paid for.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        questions: Sequence[Question],
        repeats: int,
        timeout: float,
        is_watched: IsWatched,
    ) -> None:
        self._endpoint, self._timeout, self._is_watched = endpoint, timeout, is_watched
        asked = [each for each in questions if not each.skipped]
        self.answers: dict[str, list[Answer | None]] = {q.key: [None] * repeats for q in asked}
        self._unsent = {each: list(range(repeats)) for each in asked}
        self.total = len(asked) * repeats
        self.stopped = Event()
        self.finished = Event()

    @property
    def ended(self) -> int:
        return sum(each is not None for answers in self.answers.values() for each in answers)

    async def run(self) -> None:
        try:
            async with _client(self._endpoint, self._timeout) as client:
                # Each column has its share of the slots, so one that hangs cannot take them all.
                slots, share = asyncio.Semaphore(AT_ONCE), AT_ONCE // (len(self._unsent) or 1)
                lanes = [each for _ in range(max(share, 1)) for each in self._unsent]
                await asyncio.gather(*(self._work(client, each, slots) for each in lanes))
        except Exception as error:
            self._give_up(self._fault("Not sent", str(error)))
        finally:
            self._give_up(Answer(fault="Stopped", detail="This call was not sent."))
            self.finished.set()

    async def _work(self, client: AsyncOpenAI, asked: Question, slots: asyncio.Semaphore) -> None:
        while self._unsent[asked] and not self.stopped.is_set():
            async with slots:
                await self._until_watched()
                if self._unsent[asked] and not self.stopped.is_set():
                    number, start = self._unsent[asked].pop(0), time.perf_counter()
                    answer = await self._call(client, asked)
                    seconds = time.perf_counter() - start
                    self.answers[asked.key][number] = replace(answer, seconds=seconds)

    async def _until_watched(self) -> None:
        deadline = time.monotonic() + _UNWATCHED_SECONDS
        while not (self._is_watched() or self.stopped.is_set()):
            await asyncio.sleep(0.1)
            if time.monotonic() > deadline:
                self.stopped.set()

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
            text = text.replace(secret, MASK) if len(secret) >= 2 * TELLING_PIECE else text
        return text.encode(errors="replace").decode()

    def _fault(self, fault: str, detail: str) -> Answer:
        fault, detail = (self._shown(self._endpoint.masked(t[:2000])) for t in (fault, detail))
        return Answer(fault=fault.strip(), detail=detail)

    def _give_up(self, answer: Answer) -> None:
        for asked, numbers in self._unsent.items():
            while numbers:
                self.answers[asked.key][numbers.pop()] = answer


def ask(
    endpoint: Endpoint,
    questions: Sequence[Question],
    repeats: int = 1,
    timeout: float = TIMEOUT,
    is_watched: IsWatched = lambda: True,
) -> Batch:
    """Start the calls and return at once."""
    if not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"a request can be sent from 1 to {MOST_REPEATS} times, not {repeats}.")
    batch = Batch(endpoint, questions, repeats, timeout, is_watched)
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
    url = urlsplit(endpoint.url)
    return openai.AsyncOpenAI(
        base_url=url._replace(netloc=endpoint.host, query="", fragment="").geturl(),
        default_query=dict(parse_qsl(url.query, keep_blank_values=True)),
        api_key=endpoint.key or "none",
        timeout=timeout,
        max_retries=0,
        http_client=http,
    )


def _answer(reply: Any, api: Api) -> Answer:
    if reply.get("error"):
        raise ValueError("an error under status 200")
    if api == "chat":
        items = [choice["message"] for choice in reply["choices"][:1]]
        items = [
            {**i, "role": "assistant", "content": i.get("content") or i.get("refusal")}
            for i in items
        ]
    else:
        items = reply["output"]
    said = (part for item in items for part in read_message(item).parts)
    parts = tuple(p for p in said if p.kind == "call" or (p.kind == "text" and p.text.strip()))
    bill, cut = bill_in(reply), hit_length_limit(reply)
    why = (
        "It hit its length limit before any text." if cut else "It holds no text and no tool call."
    )
    fault = ("", "") if parts else ("Empty reply", why)
    return Answer(parts, *fault, input_tokens=bill.input, output_tokens=bill.output, cut_short=cut)


def _complaint(body: str) -> str:
    """The message in an error's body, in any of the shapes that servers give it."""
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"error": {"message": str(words)} | str(words)} | {"detail": str(words)}:
                return words
    return body
