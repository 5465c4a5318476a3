"""Retakes the manual's pictures."""

from playwright.sync_api import Page

from .browser import ROOT, chromium, serve, settle


def _save(page: Page, selector: str, name: str) -> None:
    settle(page, selector)
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)
    page.screenshot(path=ROOT / "docs" / f"{name}.png")


with serve() as address, chromium() as browser:
    tab = browser.new_page(viewport={"width": 1440, "height": 960})
    tab.goto(address)
    _save(tab, ".hl-verdict", "compare")
    tab.get_by_role("button", name="Fit a policy").first.click()
    _save(tab, ".hl-panel-title", "policy")
    tab.goto(f"{address}/across")
    _save(tab, ".hl-money", "across")
