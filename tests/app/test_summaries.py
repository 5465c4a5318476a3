import os

import pytest
import streamlit as st

from components.live import live_panel
from tests.app.editor_actions import field
from tests.app.reading import text_of, widget
from tests.loopback import Loopback

CAR_HIRE = {"conversation": "summarised-car-hire", "modes": "sdk-handoff-summary", "what_if": "1"}
BETTER = "An automatic estate, with full cover."
WRITE = "Have a model write it"


@pytest.fixture
def model(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", live_panel.SWITCH)):
            monkeypatch.delenv(name)
    # The developer's own secrets could name a real provider.
    monkeypatch.setattr(type(st.secrets), "load_if_toml_exists", lambda self: False)
    monkeypatch.setattr(live_panel, "others_can_reach", lambda *_: False)
    with Loopback(respond=lambda body: BETTER) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def test_a_summary_is_edited_or_written_by_a_model_on_one_click(visit, model):
    app = visit(**CAR_HIRE)
    assert "A summary leaves it out" in text_of(app)
    assert "1 call to 127.0.0.1" in text_of(app) and not model.received

    field(app, "Summary for fleet, model-written").set_value("").run()
    assert "depends on the summary, which must hold automatic" in text_of(app)
    assert field(app, "Summary").label == "Summary for fleet"

    widget(app, "button", WRITE).click().run()
    assert len(model.received) == 1
    assert field(app, "Summary for fleet, model-written").value == BETTER
    assert "3 of 3 facts" in text_of(app)


def test_no_model_is_offered_where_others_can_reach_the_server(visit, model, monkeypatch):
    monkeypatch.setattr(live_panel, "others_can_reach", lambda *_: True)
    app = visit(**CAR_HIRE)
    assert "Asking a real model is off" in text_of(app)
    assert WRITE not in [button.label for button in app.button]


def test_a_link_carries_the_threshold(visit):
    app = visit(modes="graph-supervisor-summary", threshold="9000")
    assert "never triggers" in text_of(app) and app.number_input[0].value == 9000
    app.number_input[0].set_value(500).run()
    assert "never triggers" not in text_of(app)


def test_the_threshold_reaches_one_agent_of_a_mix(visit):
    app = visit(modes="graph-supervisor/shipping=graph-supervisor-summary", threshold="9000")
    assert "never triggers" in text_of(app) and app.number_input[0].value == 9000
