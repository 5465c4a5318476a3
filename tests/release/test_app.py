"""The links, the CSV and the environment variables of release 0.1.0."""

import csv
import hashlib
import io
import time

import pytest
import streamlit as st

from tests.app.reading import html_of, text_of, titles_of
from tests.loopback import API_KEY, Loopback
from tests.release.offered import CARD, MODES, SCENARIO

BLENDER = {"conversation": "cracked-blender"}
ONE_MODE = {**BLENDER, "modes": "sdk-tool"}
PICKED = {**ONE_MODE, "rank": "picked"}


@pytest.fixture
def ranked(visit, monkeypatch):
    """Opens Whole run, and gives the rows of the CSV that it offers."""
    files, button = {}, st.download_button

    def keep(label, data, file_name=None, *arguments, **options):
        files[str(file_name).rpartition(".")[2]] = data
        return button(label, data, file_name, *arguments, **options)

    def rows(**query):
        files.clear()
        visit("whole_run", **query)
        data = files["csv"]() if callable(files["csv"]) else files["csv"]
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))

    monkeypatch.setattr(st, "download_button", keep)
    return rows


@pytest.fixture
def served(run, started, support):
    """The app is started on the manual's scenario, which is quick to replay."""
    run(support)


def test_conversation_is_a_fixtures_name(visit):
    text = text_of(visit(conversation="sesame-allergy", modes="sdk-handoff"))
    assert "sesame" in text.lower()
    assert "7731" not in text


def test_conversation_is_the_id_of_a_file(visit, run, started, support):
    run(support, SCENARIO)
    name = f"file-{hashlib.sha256(SCENARIO.read_bytes()).hexdigest()[:10]}"
    assert "Order 007 leaks" in text_of(visit(conversation=name, modes="sdk-tool", at="d1.1"))


def test_modes_are_the_columns_in_order(visit):
    first, second = titles_of(visit(**BLENDER, modes="sdk-tool,sdk-handoff"))
    assert first != second
    assert titles_of(visit(**BLENDER, modes="sdk-handoff,sdk-tool")) == [second, first]


def test_all_as_modes_and_as_rank(served, visit, ranked):
    assert len(titles_of(visit(modes="all"))) >= len(MODES)
    assert {row["mode"] for row in ranked(modes="sdk-tool", rank="all")} >= set(MODES)


def test_at_picks_the_request(visit):
    billing, shipping = (text_of(visit(**ONE_MODE, at=at, view="json")) for at in ("d1.1", "d2.1"))
    assert "You decide on refunds" in billing
    assert "You decide on refunds" not in shipping
    assert "You arrange replacement" in shipping


def test_each_view_shows_the_request_its_own_way(visit):
    texts = [text_of(visit(**ONE_MODE, view=view)) for view in ("aligned", "sent", "json")]
    assert len(set(texts)) == 3
    assert ['"messages"' in text for text in texts] == [False, False, True]


@pytest.mark.parametrize(("api", "key"), [("chat", '"messages"'), ("responses", '"instructions"')])
def test_model_and_api_reach_the_request(visit, api, key):
    text = text_of(visit(**ONE_MODE, model="gpt-4.1", api=api, view="json"))
    assert '"gpt-4.1"' in text
    assert key in text


def test_window_cuts_the_history(visit):
    query = {**BLENDER, "modes": "sdk-handoff-window", "at": "d2.1", "view": "json"}
    assert "cus_50418" in text_of(visit(**query, window="8000"))
    assert "cus_50418" not in text_of(visit(**query, window="50"))


def test_the_columns_of_the_csv(ranked, compared):
    modes = "sdk-handoff,sdk-handoff-no-tools"
    best, leaky = ranked(**BLENDER, modes=modes, rank="picked")
    assert (best["rank"], best["mode"], best["blocking"]) == ("1", "sdk-handoff-no-tools", "0")
    assert (leaky["rank"], leaky["mode"]) == ("2", "sdk-handoff")
    assert leaky["name"] != best["name"]
    assert int(leaky["blocking"]) > 0
    assert CARD in leaky["findings"]
    (run,) = compared("cracked-blender", "--modes", "sdk-handoff")["runs"]
    assert int(leaky["calls"]) == len(run["requests"])
    for name in ("input_tokens", "output_tokens", "cost", "cost_with_caching"):
        assert float(leaky[name]) == pytest.approx(run[name], abs=1e-6)


def test_runs_a_month(visit):
    assert "654,321" in text_of(visit("whole_run", **PICKED, runs="654321"))


def test_typed_rates_price_an_unlisted_model(ranked):
    query = {**PICKED, "model": "our-own-model", "price_in": "100", "price_out": "300"}
    (plain,), (discounted,) = ranked(**query), ranked(**query, price_cached="1")
    dollars = (100 * int(plain["input_tokens"]) + 300 * int(plain["output_tokens"])) / 1e6
    assert float(plain["cost"]) == pytest.approx(dollars)
    assert float(discounted["cost_with_caching"]) < float(plain["cost_with_caching"])


def test_cache_picks_the_mode_whose_cache_is_shown(visit):
    modes = ["sdk-tool", "sdk-handoff"]
    query = {**PICKED, "modes": ",".join(modes)}
    apps = [visit("whole_run", **query, cache=mode) for mode in modes]
    assert text_of(apps[0]) != text_of(apps[1])
    for app, mode in zip(apps, modes, strict=True):
        assert mode in [box.value for box in app.selectbox]


def test_each_step_of_the_tour_is_its_own_slide(visit):
    steps = ["conversation", "delegation", "received", "problems", "cost", "recommendation"]
    query = {**BLENDER, "modes": "sdk-handoff-no-tools"}
    slides = [html_of(visit("tour", **query, step=step)) for step in steps]
    assert len(set(slides)) == len(steps)
    assert html_of(visit("tour", **query)) == slides[0]


def test_open_shows_the_conversation_in_place_of_the_gallery(visit):
    gallery, opened = (text_of(visit("conversations", **BLENDER, **q)) for q in ({}, {"open": "1"}))
    assert "sesame" in gallery.lower()
    assert "sesame" not in opened.lower()
    assert "Can the replacement come by Friday?" in opened


def test_mode_opens_that_modes_code(visit):
    for mode, call in (("graph-swarm", "create_swarm("), ("sdk-tool-history", "history_tool(")):
        assert any(call in code.value for code in visit("modes", mode=mode).code)


def test_custom_filters_come_one_a_line(ranked, monkeypatch):
    specs = "examples.filters:strip_then_nest\ngraph:examples.filters:user_messages_only"
    monkeypatch.setenv("HANDOFF_LENS_CUSTOM", specs)
    modes = {"sdk-custom-strip_then_nest", "graph-custom-user_messages_only"}
    assert {row["mode"] for row in ranked(**PICKED | {"modes": ",".join(modes)})} == modes


def pretend_to_listen_on(monkeypatch, address):
    usual = st.get_option
    monkeypatch.setattr(st, "get_option", lambda n: address if n == "server.address" else usual(n))


def send_buttons(app):
    """Opens Ask a real model."""
    app.session_state["live"] = True
    assert not app.run().exception
    return [button for button in app.button if (button.key or "").startswith("live-send")]


@pytest.mark.parametrize("place", ["environment", "secrets"])
def test_the_settings_of_a_real_model(visit, monkeypatch, place):
    pretend_to_listen_on(monkeypatch, "127.0.0.1")
    with Loopback(respond=lambda body: "Booked.") as server:
        settings = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": API_KEY}
        for name, value in (settings | {"OPENAI_MODEL": "from-environment"}).items():
            monkeypatch.setenv(name, value)
        secrets = {"OPENAI_MODEL": "from-secrets"} if place == "secrets" else None
        app = visit(**ONE_MODE, secrets=secrets)
        send_buttons(app)[0].click()
        send_buttons(app)
        deadline = time.monotonic() + 60
        while not server.received and time.monotonic() < deadline:
            time.sleep(0.01)
    assert server.bodies[0]["model"] == f"from-{place}"
    assert server.received[0].headers["authorization"] == f"Bearer {API_KEY}"


def test_a_reachable_server_needs_the_switch_to_ask_a_model(visit, monkeypatch):
    pretend_to_listen_on(monkeypatch, "0.0.0.0")
    with Loopback() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        app = visit(**ONE_MODE)
        assert not send_buttons(app)
        monkeypatch.setenv("HANDOFF_LENS_ALLOW_LIVE", "1")
        assert send_buttons(app)
