import os
import threading

import pytest
from playwright.sync_api import expect

from scripts.browser import serve, settle
from tests.loopback import Loopback, Reply

MARKUP = "<b>x</b> ![i](/injected.png) <img src=/injected.png> __init__ a->b\n    indented"


@pytest.fixture(scope="module")
def loopback():
    with Loopback() as running:
        yield running


@pytest.fixture(scope="module")
def server(browser, loopback, tmp_path_factory):
    no_secrets = str(tmp_path_factory.mktemp("live") / "secrets.toml")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
            patch.delenv(name)
        with serve(OPENAI_BASE_URL=loopback.url, STREAMLIT_SECRETS_FILES=no_secrets) as address:
            yield address


@pytest.fixture
def page(open_page, loopback):
    loopback.received.clear()
    page = open_page("/?modes=sdk-handoff,sdk-tool", wait_for=".hl-board")
    page.get_by_text("Ask a real model").click()
    settle(page, ".hl-plan")
    return page


def test_answers_and_faults_are_literal_text_with_the_facts_marked(page, loopback):
    loopback.script(f"{MARKUP} 18 Alder Row, 4111 1111 1111 1111", Reply(MARKUP, status=400))
    page.get_by_role("button", name="Send 2 calls").click()
    for card in (".hl-answer", ".hl-fault"):
        expect(page.locator(card)).to_be_visible()
        assert MARKUP in page.locator(card).inner_text()
    expect(page.locator(".hl-answer .hl-needed")).to_have_text("18 Alder Row")
    expect(page.locator(".hl-answer .hl-forbidden")).to_have_text("4111 1111 1111 1111")
    assert page.locator("img[src*=injected]").count() == 0


def test_a_rerun_while_calls_are_under_way_loses_none_and_repeats_none(page, loopback):
    release = threading.Event()
    loopback.script("Quick.")
    loopback.respond = lambda body: release.wait(120) and "Slow."
    send = page.get_by_role("button", name="Send 2 calls")
    send.dblclick()
    expect(page.get_by_text("1 of 2 calls done")).to_be_visible()
    expect(send).to_be_disabled()
    page.get_by_text("As sent", exact=True).click()
    settle(page, ".hl-lane")
    release.set()
    expect(page.locator(".hl-answer")).to_have_count(2)
    expect(send).to_be_enabled()
    assert len(loopback.received) == 2


def test_a_typed_count_is_sent_and_a_reload_ends_the_sending(page, loopback):
    release, arrived = threading.Event(), threading.Semaphore(0)
    loopback.respond = lambda body: (arrived.release(), release.wait(60), "Fine.")[-1]
    page.get_by_label("Times each").fill("9")
    page.get_by_role("button", name="Send 2 calls").click()
    expect(page.get_by_text("0 of 18 calls done")).to_be_visible()
    assert all(arrived.acquire(timeout=30) for _ in range(4))
    page.reload()
    settle(page, ".hl-board")
    release.set()
    assert not arrived.acquire(timeout=2)


def test_nothing_more_is_sent_once_the_visitor_is_on_another_page(page, loopback):
    release, arrived = threading.Event(), threading.Semaphore(0)
    loopback.respond = lambda body: (arrived.release(), release.wait(60), "Fine.")[-1]
    page.get_by_label("Times each").fill("9")
    page.get_by_role("button", name="Send 2 calls").click()
    assert all(arrived.acquire(timeout=30) for _ in range(4))
    page.get_by_role("link", name="Modes", exact=True).first.click()
    expect(page.locator(".hl-plan")).to_have_count(0)
    release.set()
    assert not arrived.acquire(timeout=2)


def test_a_trial_starts_from_its_cell_and_only_once(open_page, loopback):
    loopback.received.clear()
    loopback.respond = lambda body: "Done."
    page = open_page("/across", wait_for=".st-key-try-it button")
    button = page.get_by_role("button", name="Try it: 120 calls")
    cell, box = page.locator(".hl-try-it").bounding_box(), button.bounding_box()
    assert abs(box["x"] - cell["x"]) + abs(box["y"] - cell["y"]) < 10
    assert not loopback.received
    button.dblclick()
    expect(page.get_by_text("It passed a trial on gpt-5.4")).to_be_visible(timeout=120_000)
    assert len(loopback.received) == 120
