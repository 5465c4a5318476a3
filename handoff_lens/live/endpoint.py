"""Where a real model is, and how its credentials are kept out of sight."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qsl, unquote, urlsplit

from ..core.errors import InputError

MASK = "[hidden]"
OPENAI = "api.openai.com"
TELLING_PIECE = 6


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
            starts = range(len(secret) - TELLING_PIECE + 1)
            pieces = [re.escape(secret[i : i + TELLING_PIECE]) for i in starts]
            ends = [re.escape(end) for n in (5, 4) for end in (secret[:n], secret[-n:])]
            telling = "|".join([*pieces, rf"(?<![^\W_])(?:{'|'.join(ends)})(?![^\W_])"])
            hidden = {i for m in re.finditer(f"(?=({telling}))", text) for i in range(*m.span(1))}
            text = "".join("\0" if i in hidden else each for i, each in enumerate(text))
        return re.sub(r"\0(?:[*.…]*\0)*", MASK, text)


def endpoint_from(settings: Mapping[str, str]) -> Endpoint | None:
    """None if nothing is set. An InputError never quotes a value."""
    url, key = (settings.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
    url = url or f"https://{OPENAI}/v1"
    if not _is_web_address(url):
        raise InputError("OPENAI_BASE_URL must be an address such as http://127.0.0.1:11434/v1.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
    endpoint = Endpoint(url, key)
    return endpoint if key or endpoint.name != OPENAI else None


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
