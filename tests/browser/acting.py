"""Acts as a hurried visitor on a busy server would, and reads what came of it."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from scripts.browser import settle

_LAG = """delay => {
  window.lag = delay;
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    const copy = data.slice();
    setTimeout(() => send.call(this, copy), delay);
  };
}"""
_QUIET = """() => new Promise((done) => {
  const app = document.querySelector('[data-testid="stApp"]');
  let timer;
  const restart = () => {
    clearTimeout(timer);
    const isIdle = app.dataset.testScriptState === "notRunning";
    if (isIdle) timer = setTimeout(done, 400 + (window.lag ?? 0));
  };
  new MutationObserver(restart).observe(app, { attributeFilter: ["data-test-script-state"] });
  restart();
})"""


def lag(page, milliseconds=700):
    """Each message reaches the server late, so the visitor acts on a page that is out of date."""
    page.evaluate(_LAG, milliseconds)


def rest(page):
    """Wait until no further run begins."""
    settle(page)
    page.evaluate(_QUIET)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def button(page, name):
    return page.get_by_role("button", name=name).first


def box(page, name):
    return page.get_by_role("textbox", name=name).first


def choose(page, name, option):
    page.get_by_role("combobox", name=name).first.click()
    page.get_by_role("option", name=option).first.click()
