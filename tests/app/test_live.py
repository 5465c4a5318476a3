import os

import pytest
import streamlit as st
from streamlit.runtime.context import ContextProxy
from streamlit.testing.v1 import AppTest

from components.live import live_panel
from tests.app.reading import text_of
from tests.loopback import API_KEY, Loopback, Reply

_SETTINGS = ("OPENAI_", "ANTHROPIC_", live_panel.SWITCH)


def page():
    import streamlit as st

    from components.live import live_panel
    from handoff_lens.comparison import Comparison
    from handoff_lens.run import Settings
    from tests.scenarios import BLENDER, COFFEE, column

    state = st.session_state
    scenario = COFFEE if state.get("coffee") else BLENDER
    scenario = scenario.replace("Ship a replacement", state.get("query", "Ship a replacement"))
    columns = tuple(column(scenario, mode) for mode in ("sdk-handoff", "sdk-tool"))
    comparison = Comparison(columns[0].expectations, Settings(), columns, None)
    state["live"] = state.get("is-open", True)
    live_panel.panel(comparison, comparison.timeline.moments[state.get("at", "d1.1")])


@pytest.fixture(autouse=True)
def private_server(monkeypatch):
    for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
        monkeypatch.delenv(name)
    listen_on(monkeypatch, "127.0.0.1")


@pytest.fixture
def model(monkeypatch):
    with Loopback(respond=lambda body: "Sending 7731 to 18 Alder Row.") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def listen_on(monkeypatch, address):
    usual = st.get_option
    monkeypatch.setattr(st, "get_option", lambda n: address if n == "server.address" else usual(n))


def opened(secrets=None, **state):
    app = AppTest.from_function(page, default_timeout=120)
    # Any secret at all keeps AppTest from reading the developer's own.
    app.secrets.update(secrets or {"unrelated": "1"})
    return changed(app, **state)


def changed(app, **state):
    for name, value in state.items():
        app.session_state[name.replace("_", "-")] = value
    assert not app.run().exception
    return app


def send(app):
    app.button[0].click().run()
    while not app.session_state["live-sent"][0].finished.wait(0.1):
        app.run()
    return text_of(app.run())


def test_a_closed_panel_does_no_work(model, monkeypatch):
    monkeypatch.delattr(live_panel, "read_settings")
    assert text_of(opened(is_open=False)) == ""


def test_with_nothing_set_it_says_how_to_set_it():
    app = opened()
    assert "OPENAI_BASE_URL" in app.markdown[0].value
    assert not app.button


def test_a_bad_address_is_one_message():
    app = opened({"OPENAI_BASE_URL": "nowhere"})
    assert "OPENAI_BASE_URL must be" in app.error[0].value
    assert not app.button


def test_the_calls_shown_are_made_on_the_click_and_never_again(model):
    app = opened()
    app.number_input[0].set_value(3).run()
    assert f"6 calls to {model.url.split('/')[2]}" in text_of(app)
    assert model.received == []
    assert send(app).count("needed facts in 3 of 3") == 2
    changed(app, is_open=False)
    assert text_of(changed(app, is_open=True)).count("Sending 7731") == 6
    assert len(model.received) == 6


def test_a_click_on_a_plan_that_has_since_changed_sends_nothing(model):
    app = opened()
    app.text_input[0].set_value("a-dearer-model")
    app.button[0].click().run()
    assert app.button[0].label == "Send 2 calls"
    assert app.session_state["live-sent"] == []


@pytest.mark.parametrize("change", [{"at": "t1.1"}, {"query": "Send another"}])
def test_answers_are_not_shown_against_another_request(model, change):
    app = opened()
    send(app)
    assert "Not asked yet" in text_of(changed(app, **change))
    assert text_of(changed(app, at="d1.1", query="Ship a replacement")).count("Sending 7731") == 2


def test_answers_are_not_shown_for_another_model_or_to_another_visitor(model):
    app = opened()
    assert "Sending 7731" in send(app)
    assert "Sending 7731" not in text_of(app.text_input[0].set_value("other").run())
    assert "Sending 7731" not in text_of(opened())


def test_the_model_is_the_one_typed_or_else_the_one_set_or_else_the_comparisons(model):
    assert opened().text_input[0].value == "gpt-5.4"
    app = opened({"OPENAI_MODEL": "set"})
    assert app.text_input[0].value == "set"
    send(app.text_input[0].set_value("typed").run())
    assert {body["model"] for body in model.bodies} == {"typed"}


def test_a_column_without_the_request_is_skipped_and_says_so(model):
    app = opened(coffee=True, at="t1.2")
    assert "Skipped. This column has no such request." in send(app)
    assert (app.button[0].label, len(model.received)) == ("Send 1 call", 1)


def test_a_key_from_the_secrets_is_used_and_never_shown(model):
    model.script(Reply(f"Incorrect key {API_KEY}", status=401))
    shown = send(opened({"OPENAI_API_KEY": API_KEY}))
    assert model.received[0].headers["authorization"] == f"Bearer {API_KEY}"
    assert "Incorrect key [hidden]" in shown
    assert "Sending 7731" in shown


@pytest.mark.parametrize("address", ["0.0.0.0", None])
def test_on_a_reachable_server_it_is_off_until_the_operator_turns_it_on(
    model, monkeypatch, address
):
    listen_on(monkeypatch, address)
    app = opened({live_panel.SWITCH: False})
    assert live_panel.SWITCH in app.info[0].value
    assert not app.button
    assert opened({live_panel.SWITCH: True}).button
    monkeypatch.setenv(live_panel.SWITCH, "1")
    assert opened().button


@pytest.mark.parametrize(
    ("headers", "is_on"),
    [
        ({"Host": "localhost:8501", "Origin": "http://localhost:8501"}, True),
        ({"Host": "[::1]:8501", "Origin": "http://[::1]:8501"}, True),
        ({"Host": "localhost:8501"}, False),
        ({"Origin": "http://localhost:8501"}, False),
        ({"Host": "127.0.0.1:8501", "Origin": "http://localhost", "X-Forwarded-For": "::1"}, False),
        ({"Forwarded": "for=192.0.2.1"}, False),
        ({"Host": "lens.example", "Origin": "http://localhost"}, False),
        ({"Host": "127.0.0.1:8501", "Origin": "https://lens.example"}, False),
        ({"Host": "[broken", "Origin": "http://localhost"}, False),
    ],
)
def test_it_is_off_for_a_visitor_who_came_through_a_proxy(model, monkeypatch, headers, is_on):
    monkeypatch.setattr(ContextProxy, "headers", headers)
    assert bool(opened().button) is is_on
