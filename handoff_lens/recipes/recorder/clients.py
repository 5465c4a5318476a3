"""The clients inside what a user asks to record."""

import sys
from typing import Any

from openai import AsyncOpenAI, OpenAI

# Where LangChain's models keep theirs.
_HOLDERS = ("root_client", "root_async_client", "_client", "_async_client")


def clients_of(target: object) -> list[Any]:
    found = [target, *(getattr(target, name, None) for name in _HOLDERS)]
    # A ChatOpenAI that was given `client=` has no root client, only its completions resource.
    found += [
        getattr(getattr(target, n, None), "_client", None) for n in ("client", "async_client")
    ]
    clients = [each for each in found if endpoints_of(each)]
    if not clients:
        expected = "OpenAI, AsyncOpenAI, Anthropic, AsyncAnthropic, ChatOpenAI or ChatAnthropic"
        raise TypeError(f"expected {expected}, got {type(target).__name__}")
    return clients


def endpoints_of(client: object) -> tuple[str, ...]:
    """How the paths of a client's model calls end. Empty for anything that is no client."""
    if isinstance(client, OpenAI | AsyncOpenAI):
        return "/chat/completions", "/responses"
    # Looked up and not imported: whoever holds one of its clients has loaded it.
    anthropic = sys.modules.get("anthropic")
    if anthropic and isinstance(client, anthropic.Anthropic | anthropic.AsyncAnthropic):
        return ("/messages",)
    return ()


def why_unseen(client: object) -> str:
    """Why a client's calls would pass the recorder by, if they would."""
    if (getattr(client, "workload_identity", None) or {}).get("type") == "x509":
        return "with X.509 workload identity, openai sends them through an HTTP client of its own"
    return ""
