import pytest
from playwright.sync_api import expect

from scripts.browser import chromium, find_chromium, serve, settle
from tests.conftest import skip_outside_ci

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def has_chromium():
    if not find_chromium():
        skip_outside_ci("chromium is not on PATH")


# Not for the whole session: Playwright keeps an event loop running, which async tests cannot share.
@pytest.fixture(scope="module")
def browser(has_chromium):
    with chromium() as running:
        yield running


# Shared, so that the frameworks are loaded and each example is replayed only once.
@pytest.fixture(scope="session")
def server(has_chromium):
    with serve() as address:
        yield address


@pytest.fixture
def open_page(browser, server):
    """Opens pages, and fails the test if one asks for anything that is not on its own server."""
    contexts, strays = [], []

    def opened(path="/", width=1440, address=server, wait_for=".hl-brand", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        elsewhere = lambda url: not url.startswith((address, "data:", "blob:"))  # noqa: E731
        contexts[-1].route(
            elsewhere, lambda route: (strays.append(route.request.url), route.abort())
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.goto(address + path)
        settle(page, wait_for)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert strays == []
