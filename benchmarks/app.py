"""The app in Chromium, against a bare Streamlit app."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Locator, Page

from scripts.browser import APP, ROOT, Address, serve, settle

from .conversation import conversation
from .measurement import Measurement
from .sets import write_log

_STARTS = 11
_CLICKS = 9
_VISITORS = 10
# Both time inside the page, so that Playwright's own round trips do not count.
_NOTE_ARRIVALS = """selectors => {
  window.arrived = {};
  new MutationObserver(() => {
    for (const each of selectors) if (document.querySelector(each)) arrived[each] ??= Date.now();
  }).observe(document, {childList: true, subtree: true});
}"""
_CLICK_AND_WAIT = """(target, [selector, words]) => new Promise(resolve => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    if (![...document.querySelectorAll(selector)].some(e => e.textContent.includes(words))) return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now() - start));
  }).observe(document.body, {childList: true, subtree: true, characterData: true});
  target.click();
})"""


def starts(browser: Browser) -> Iterator[Measurement]:
    rounds = []
    for _ in range(_STARTS):
        (bare,) = _start(browser, _bare(), "h2")
        rounds.append((bare, *_start(browser, serve(), ".hl-board")))
    bare, finished = map(median, zip(*rounds, strict=True))
    yield Measurement("start to comparison", finished, bare, "s", 2)


def clicks(browser: Browser) -> Iterator[Measurement]:
    with _bare() as bare_address, serve() as address:
        bare_page, page = _open(browser, bare_address, "h2"), _open(browser, address, ".hl-board")
        button = bare_page.get_by_role("button", name="Click")
        pill, link = page.locator(".st-key-path button").nth, page.get_by_role("link").filter
        view = page.locator(".st-key-follow").get_by_role("radio").nth
        home = "page, to Compare", link(has_text="Compare"), ".hl-board", "shipping"
        trip = [
            ("delegation", pill(1), ".hl-board", "of billing"),
            ("delegation", pill(3), ".hl-board", "of shipping"),
            ("view", view(1), ".hl-lane", "system"),
            ("view", view(0), ".hl-gap", "not passed"),
            ("page, to Tour", link(has_text="Tour"), ".hl-slide", ""),
            home,
            ("page, to Whole run", link(has_text="Whole run"), ".hl-table", ""),
            home,
        ]
        # A first round loads and replays what the others reuse.
        for step in trip:
            _click(page, *step[1:])
        # The two apps take turns, since the machine's speed drifts.
        timed, bare = [], []
        for number, step in enumerate(trip * _CLICKS, 1):
            timed.append((step[0], _click(page, *step[1:])))
            bare.append(_click(bare_page, button, "h2", f"Clicks: {number}"))
        for name in dict(timed):
            taken = median(ms for each, ms in timed if each == name)
            yield Measurement(f"switching {name}", taken, median(bare), "ms", 3)
        page.close()
        bare_page.close()


def during_an_audit(browser: Browser) -> Iterator[Measurement]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve([*APP, str(write_log(Path(folder), 1000))]) as address,
    ):
        page = _open(browser, f"{address}/?conversation=cracked-blender", ".hl-board")
        pill = page.locator(".st-key-path button").nth
        trip = [
            (pill(1), ".hl-board", "of billing"),
            (pill(3), ".hl-board", "of shipping"),
        ] * _CLICKS
        alone = median(_click(page, *step) for step in trip)
        auditor = _open(browser, f"{address}/across?sample=all", "[role=progressbar]")
        auditor.wait_for_selector(".hl-totals", timeout=120_000)
        during = median(_click(page, *step) for step in trip)
        if not auditor.get_by_role("progressbar").count():
            raise SystemExit("The audit ended before the clicks did.")
        auditor.get_by_role("button", name="Stop").click()
        settle(auditor, ".hl-verdict")
        auditor.close()
        page.close()
    yield Measurement("a click by another visitor during an audit", during, alone, "ms", 2)


def visitors(browser: Browser) -> Iterator[Measurement]:
    yield Measurement(
        f"server memory, {_VISITORS} visitors against 1",
        _visit(browser, _VISITORS),
        _visit(browser, 1),
        "MB",
        None,
    )


def _visit(browser: Browser, count: int) -> float:
    """Each uploads 100 messages, then all compare at once. Raises if any sees another's."""
    owners = [f"visitor-{number}-x" for number in range(count)]
    with serve() as address:
        pages = {owner: _open(browser, f"{address}/conversations", ".hl-about") for owner in owners}
        for owner, page in pages.items():
            data = json.dumps(conversation(100, owner)).encode()
            page.locator("input[type=file]").set_input_files(
                {"name": "mine.json", "mimeType": "text/plain", "buffer": data}
            )
            settle(page, ".hl-turn")
        for page in pages.values():
            page.get_by_role("link", name="Compare").first.click()
        for owner, page in pages.items():
            settle(page, ".hl-verdict")
            shown = page.content()
            if [each for each in owners if each in shown] != [owner] or "stException" in shown:
                raise SystemExit(f"{owner} got an error, or did not see their own data alone.")
        resident = subprocess.check_output(["ps", "-o", "rss=", "-p", str(address.pid)])
        for page in pages.values():
            page.close()
    return int(resident) / 1000


def _bare() -> AbstractContextManager[Address]:
    """Run from its own folder, so that it has Streamlit's defaults and not our settings."""
    private = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    command = [sys.executable, "-m", "streamlit", "run", "bare_app.py", *private]
    return serve(command, ROOT / "benchmarks", "--server.port")


def _start(browser: Browser, server: AbstractContextManager[Address], *seen: str) -> list[float]:
    """Seconds from launching the server until each selector is on the page."""
    page = browser.new_page()
    page.add_init_script(f"({_NOTE_ARRIVALS})({json.dumps(seen)})")
    start = time.time()
    with server as address:
        page.goto(address, wait_until="commit")
        for selector in seen:
            settle(page, selector)
        arrived = page.evaluate("window.arrived")
        page.close()
    return [arrived[selector] / 1000 - start for selector in seen]


def _open(browser: Browser, address: str, selector: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(address)
    settle(page, selector)
    return page


def _click(page: Page, target: Locator, selector: str, words: str) -> float:
    page.wait_for_timeout(700)
    taken: float = target.evaluate(_CLICK_AND_WAIT, [selector, words])
    settle(page, selector)
    return taken
