"""A real server and a real Chromium, for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
APP = [sys.executable, "-m", "handoff_lens"]
_UNATTENDED = {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_LOGGER_LEVEL": "warning"}
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--font-render-hinting=none",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


class Address(str):
    """A server's URL, and the id of its process."""

    pid: int


def find_chromium() -> str | None:
    """The headless shell comes first, since it draws no browser around each page."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


@contextmanager
def serve(
    command: Sequence[str] = APP, cwd: Path = ROOT, port_flag: str = "--port", **env: str
) -> Iterator[Address]:
    """Start a server on a free loopback port, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, port_flag, str(port)],
        cwd=cwd,
        env={**os.environ, **_UNATTENDED, **env},
        stdout=subprocess.DEVNULL,
    )
    try:
        _wait_for(server, port)
        address = Address(f"http://127.0.0.1:{port}")
        address.pid = server.pid
        yield address
    finally:
        server.kill()
        server.wait()


def settle(page: Page, selector: str = ".hl-brand") -> None:
    """Wait until `selector` is on the page and the script has finished."""
    page.wait_for_selector(selector, timeout=90_000)
    page.wait_for_selector('[data-test-script-state="notRunning"]', timeout=90_000)


def _wait_for(server: "subprocess.Popen[bytes]", port: int) -> None:
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        try:
            # An open port is not enough, since the launcher opens it once just to try it.
            with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
                connection.request("GET", "/_stcore/health")
                connection.getresponse()
        except OSError:
            time.sleep(0.02)
        else:
            return
    raise RuntimeError(f"the server did not start on port {port}")
