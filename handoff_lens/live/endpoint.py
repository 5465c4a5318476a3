"""Where a real model is, and how its credentials are kept out of sight."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from ..core.errors import InputError

MASK = "[hidden]"
OPENAI = "api.openai.com"
TELLING_PIECE = 6

Provider = Literal["openai", "anthropic"]
_USUAL_URLS: dict[Provider, str] = {
    "openai": f"https://{OPENAI}/v1",
    "anthropic": "https://api.anthropic.com",
}
_BILLED_TO = {"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"}
SETTINGS = (
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", *_BILLED_TO),
    *("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
)
_PATHS = {"chat": "/chat/completions", "responses": "/responses", "anthropic": "/v1/messages"}


@dataclass(frozen=True)
class Endpoint:
    """`url` and `key` may hold credentials. Only `host` is fit to show."""

    url: str = field(repr=False)
    key: str = field(default="", repr=False)
    provider: Provider = "openai"
    billed_to: tuple[tuple[str, str], ...] = ()
    """The headers that name an organization or a project at OpenAI."""

    @property
    def headers(self) -> dict[str, str]:
        if self.provider == "anthropic":
            return {"anthropic-version": "2023-06-01", "x-api-key": self.key or "none"}
        return {"authorization": f"Bearer {self.key or 'none'}", **dict(self.billed_to)}

    def address(self, format: str) -> str:
        """Where a request in this format is posted, without the login."""
        url = urlsplit(self.url)
        base = url.path.rstrip("/")
        # Anthropic's clients add the version themselves, but people copy it along.
        base = base.removesuffix("/v1") if self.provider == "anthropic" else base
        return url._replace(netloc=self.host, path=base + _PATHS[format], fragment="").geturl()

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
            starts = range(len(secret) - TELLING_PIECE + 1)
            pieces = [re.escape(secret[i : i + TELLING_PIECE]) for i in starts]
            ends = [re.escape(end) for n in (5, 4) for end in (secret[:n], secret[-n:])]
            telling = "|".join([*pieces, rf"(?<![^\W_])(?:{'|'.join(ends)})(?![^\W_])"])
            hidden = {i for m in re.finditer(f"(?=({telling}))", text) for i in range(*m.span(1))}
            text = "".join("\0" if i in hidden else each for i, each in enumerate(text))
        return re.sub(r"\0(?:[*.…]*\0)*", MASK, text)


Endpoints = Mapping[Provider, Endpoint]


def endpoints_from(settings: Mapping[str, str]) -> Endpoints:
    """The providers that are set up, each with its own key. An InputError never quotes a value."""
    found = {}
    for provider, usual in _USUAL_URLS.items():
        url_name, key_name = f"{provider.upper()}_BASE_URL", f"{provider.upper()}_API_KEY"
        url, key = settings.get(url_name, "").strip() or usual, settings.get(key_name, "").strip()
        if not _is_web_address(url):
            raise InputError(f"{url_name} must be an address such as http://127.0.0.1:11434/v1.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{key_name} holds a character that no key has. Copy it again.")
        named = ((header, settings.get(name, "").strip()) for name, header in _BILLED_TO.items())
        billed_to = tuple(pair for pair in named if pair[1] and provider == "openai")
        endpoint = Endpoint(url, key, provider, billed_to)
        if key or endpoint.name != urlsplit(usual).hostname:
            found[provider] = endpoint
    return found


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
