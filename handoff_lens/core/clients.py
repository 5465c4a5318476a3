"""The clients inside what a user asks to record or to protect.

A library is only looked up in `sys.modules`: whoever holds one of its clients has loaded it.
"""

import sys
from typing import Any

# Where LangChain's models keep theirs.
_HOLDERS = ("root_client", "root_async_client", "_client", "_async_client")
_LIBRARIES = (
    ("openai", ("OpenAI", "AsyncOpenAI"), ("/chat/completions", "/responses")),
    ("anthropic", ("Anthropic", "AsyncAnthropic"), ("/messages",)),
)


def clients_of(target: object) -> list[Any]:
    """Each client that `target` may call through. Raises TypeError if there is none."""
    found = [target, *(getattr(target, name, None) for name in _HOLDERS)]
    # A ChatOpenAI that was given `client=` has no root client, only its completions resource.
    found += [
        getattr(getattr(target, n, None), "_client", None) for n in ("client", "async_client")
    ]
    clients = [each for each in found if endpoints_of(each)]
    if not clients:
        expected = "OpenAI, AsyncOpenAI, Anthropic, AsyncAnthropic, ChatOpenAI or ChatAnthropic"
        raise TypeError(f"expected {expected}, got {type(target).__name__}")
    # What `with_fallbacks` returns has the attributes of its first model alone.
    clients += [each for other in getattr(target, "fallbacks", ()) for each in clients_of(other)]
    return list(dict.fromkeys(clients))


def endpoints_of(client: object) -> tuple[str, ...]:
    """How the paths of a client's model calls end. Empty for anything that is no client."""
    for name, kinds, endpoints in _LIBRARIES:
        library = sys.modules.get(name)
        if library and isinstance(client, tuple(getattr(library, kind) for kind in kinds)):
            return endpoints
    return ()
