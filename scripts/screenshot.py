"""Takes the README's picture from the running app."""

from .browser import ROOT, chromium, serve, settle

if __name__ == "__main__":
    with serve() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 990})
        page.goto(address)
        settle(page, ".hl-board")
        page.wait_for_timeout(1500)
        page.screenshot(path=ROOT / "docs" / "compare.png")
