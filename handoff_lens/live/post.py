"""One attempt at a call, over HTTP."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from .answer import Answer, failure, read_answer
from .call import LiveCall
from .endpoint import Endpoint, is_loopback

if TYPE_CHECKING:
    from httpx2 import AsyncClient

# The model behind the gateway may still have answered.
_GATEWAY_GAVE_UP = (504, 524)


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    may_be_billed: bool = True
    is_rate_limited: bool = False
    wait: float | None = None
    """The seconds that the server asks for before another attempt."""


def client_for(endpoint: Endpoint) -> AsyncClient:
    """A client that holds this endpoint's credentials, and is used for nothing else."""
    # Only a visitor who sends something pays for this import.
    import httpx2

    return httpx2.AsyncClient(
        # The client logs its address, so the login goes in a header.
        auth=endpoint.login,
        headers={"content-type": "application/json", **endpoint.headers},
        # A redirect would take the conversation to a host that was not shown.
        follow_redirects=False,
        trust_env=not is_loopback(endpoint.name),
        # Its own limit would start again with each byte that arrives.
        timeout=None,
    )


async def post(client: AsyncClient, call: LiveCall, timeout: float) -> Attempt:
    import httpx2

    endpoint, start = call.endpoint, time.perf_counter()
    try:
        async with asyncio.timeout(timeout):
            reply = await client.post(endpoint.address(call.format), content=json.dumps(call.body))
    except TimeoutError:
        return Attempt(failure("Timed out", f"No answer in {timeout:g} seconds.", endpoint))
    except httpx2.HTTPError as error:
        answer = failure("No connection", str(error) or type(error).__name__, endpoint)
        return Attempt(answer, may_be_billed=not isinstance(error, httpx2.ConnectError))
    text = reply.content.decode(errors="replace")
    if reply.is_success:
        return Attempt(replace(read_answer(text, call), seconds=time.perf_counter() - start))
    return Attempt(
        failure(f"{reply.status_code} {reply.reason_phrase}", text, endpoint),
        may_be_billed=reply.status_code in _GATEWAY_GAVE_UP,
        # OpenAI gives the same status for an empty account, which no wait will fill.
        is_rate_limited=reply.status_code == 429 and "insufficient_quota" not in text,
        wait=wait_asked(reply.headers, time.time()),
    )


def wait_asked(headers: Mapping[str, str], now: float) -> float | None:
    """The seconds in Retry-After, which is a number or a date, or else in OpenAI's own header."""
    asked = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(asked))
    with suppress(ValueError, OverflowError):
        when = parsedate_to_datetime(asked)
        return max(0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - now)
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    return None
