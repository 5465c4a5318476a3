"""Take the credentials out of a call before it is written."""

import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

REDACTED = "[redacted]"

# Of a header, or of the field of a domain secret that holds it.
_SECRET_NAME = re.compile("auth|key|token|secret|cookie|^value$", re.IGNORECASE)
# OpenAI's errors quote a key with its middle starred out, which no exact match would find.
_KEY = re.compile(r"\bsk-[\w*-]{4,}")
# By the `type` of the object that holds them. A reply echoes its request's tools.
_SECRET_FIELDS = {
    "mcp": ("headers", "authorization"),
    "allowlist": ("domain_secrets",),
    # An MCP server, as Anthropic takes it.
    "url": ("authorization_token",),
}
# Gateways such as LiteLLM take the provider's credentials in the body.
_GATEWAY_FIELDS = ("api_key", "headers", "extra_headers")
# Azure's data sources, under their present and earlier names. Every way to authenticate but the
# managed identities has a credential: a key, a key and its id, an encoded key, a token, a
# connection string, or a user's name and password. So all that stands beside its `type` goes.
_DATA_SOURCES = ("data_sources", "dataSources")
_DATA_SOURCE_SECRET = re.compile(r"key$|secret|password|token$|connection_?string", re.IGNORECASE)
# Local servers are given keys like "ollama". Redacting those would damage the conversation.
_SHORTEST_KEY = 16


def without_secrets(call: Json, headers: dict[str, str]) -> Json:
    """Changes `call`, which must be the recorder's own copy."""
    gateway = [call["request"].pop(name, None) for name in _GATEWAY_FIELDS]
    found = [headers, *gateway, *_pop_data_source_secrets(call["request"])]
    found += _pop_secret_fields(call)
    # The last word of a header is the key without its scheme, such as "Bearer".
    secrets = {word for text in _secret_values(found) for word in text.split()[-1:]}
    if error := call["response"].get("error"):
        call["response"]["error"] = _safe_error(error, secrets)
    keys = {secret for secret in secrets if len(secret) >= _SHORTEST_KEY}
    return {name: _redact(body, _any_of(keys)) for name, body in call.items()}


def _pop_data_source_secrets(request: Json) -> Iterator[object]:
    waiting = [request.get(name) for name in _DATA_SOURCES]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            if isinstance(login := value.get("authentication"), dict):
                yield from [login.pop(name) for name in list(login) if name != "type"]
            yield from [value.pop(name) for name in list(value) if _DATA_SOURCE_SECRET.search(name)]
        waiting += _children(value)


def _pop_secret_fields(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        kind = value.get("type")
        for name in _SECRET_FIELDS.get(kind, ()) if isinstance(kind, str) else ():
            yield value.pop(name, None)
        # Anthropic gives an image's source the same type, but no name.
        key = "url" if kind == "url" and "name" in value else "server_url"
        if kind in ("mcp", "url") and isinstance(url := value.get(key), str):
            # Hosted MCP servers often take their key in the path or the query.
            value[key] = re.sub(r"(?<=://)(?:[^/?#]*@)?([^/?#]*).*", r"\1", url, count=1)
    for child in _children(value):
        yield from _pop_secret_fields(child)


def _secret_values(found: object) -> Iterator[str]:
    """Not every header is one: "application/json" must survive in the conversation."""
    if isinstance(found, str):
        yield found
    elif isinstance(found, dict):
        yield from (str(value) for name, value in found.items() if _SECRET_NAME.search(name))
    else:
        for child in _children(found):
            yield from _secret_values(child)


def _children(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def _safe_error(error: Any, secrets: set[str]) -> Any:
    if isinstance(error, dict) and error.get("status") in (401, 403, 407):
        # Servers quote refused keys whole, cut or hashed, so none of their prose is kept.
        kept = {name: error[name] for name in ("type", "code", "status") if name in error}
        error = {"message": "The server refused the credentials.", **kept}
    return _redact(_redact(error, _any_of({s for s in secrets if len(s) > 3})), _KEY)


def _any_of(secrets: set[str]) -> re.Pattern[str]:
    longest_first = sorted(secrets, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or r"\A(?!)")


def _redact(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {key: _redact(child, pattern) for key, child in value.items()}
    if isinstance(value, list):
        return [_redact(child, pattern) for child in value]
    return pattern.sub(REDACTED, value) if isinstance(value, str) else value
