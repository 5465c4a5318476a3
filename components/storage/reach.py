"""Tells whether other machines can reach this server, which then keeps its disk and key private."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from handoff_lens.live.endpoint import is_loopback

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


def others_can_reach(address: str | None, headers: Mapping[str, str]) -> bool:
    """`address` is what the server listens on, where none means everything."""
    sent = {name.lower(): value for name, value in headers.items()}
    if any(name.startswith(_PROXY_HEADERS) for name in sent):
        return True
    if not sent:
        # No connection stands behind this run of the page.
        return not is_loopback(address or "")
    # A browser always names the page that opens its connection, so this is some other program.
    if "origin" not in sent:
        return True
    # A proxy that adds no header still leaves its own name in one of these.
    urls = (f"//{sent.get('host', '')}", sent["origin"])
    try:
        names = [address, *(urlsplit(url).hostname for url in urls)]
    except ValueError:
        return True
    return not all(is_loopback(name or "") for name in names)
