import os

import pytest
import streamlit as st

from components.live import live_panel
from handoff_lens.policy import Policy
from handoff_lens.sets.totals import totals_of
from handoff_lens.sets.trial.results import advise_after
from handoff_lens.views.audit import audit_report
from handoff_lens.views.audit_data import audit_json
from tests.app.reading import click, html_of, text_of, upload, widget
from tests.loopback import Loopback
from tests.sets import refund_desk as desk


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(live_panel.SWITCH, "1")
    monkeypatch.setattr(st.secrets.__class__, "load_if_toml_exists", lambda _: False)
    with Loopback(respond=desk.model) as loopback:
        monkeypatch.setenv("OPENAI_BASE_URL", loopback.url)
        yield loopback


@pytest.fixture
def opened(visit, server, monkeypatch):
    def open_with(policy):
        app = visit("across", set_modes="as-recorded")
        upload(app, desk.log_text(), "desk.jsonl")
        return with_policy(app, policy)

    def with_policy(app, policy):
        monkeypatch.setattr("components.storage.policies.current", lambda _: Policy.parse(policy))
        app.query_params["set_modes"] = desk.MODES
        return settled(app.run())

    open_with.with_policy = with_policy
    return open_with


def settled(app):
    for name in ("audit-work", "trial-work"):
        if name in app.session_state and app.session_state[name].job:
            app.session_state[name].job.result(120)
            app.run()
    assert not app.exception
    return app


def buttons(app):
    return [each for each in app.button if each.label.startswith("Try it")]


def tried(app):
    buttons(app)[0].click().run()
    batch = app.session_state["trials"].sending[2]
    while not batch.finished.wait(0.01):
        batch.seen()
    return settled(app.run())


def test_a_passed_trial_earns_the_tick_for_its_policy_and_model_only(opened, server):
    app = opened(desk.HARMLESS)
    assert "try it first" in text_of(app)
    assert "120 calls, about " in text_of(app)
    assert "go out unmasked" in text_of(app)
    assert not server.received
    shown = text_of(tried(app))
    assert "It passed a trial on gpt-5.4" in shown
    assert "100%, against itself" in shown
    assert "hl-first-is-best" in html_of(app)
    widget(app, "text_input", "Model to ask").set_value("gpt-4o").run()
    assert "try it first" in text_of(settled(app))
    widget(app, "text_input", "Model to ask").set_value("").run()
    assert "It passed a trial" in text_of(app)
    assert "try it first" in text_of(opened.with_policy(app, desk.HARMFUL))


def test_a_failed_trial_shows_what_differs_and_opens_it(opened):
    app = tried(opened(desk.HARMFUL))
    assert "refunds calls refund in place of an answer in words" in text_of(app)
    assert "try it first" not in text_of(app)
    [result] = app.session_state["trials"].results.values()
    totals = totals_of(app.session_state["audit-work"].audit)
    advice = advise_after(result, totals, 1, 1000)
    assert audit_json(totals, advice, 1000, trial=result)["trial"]["modes"][1]["state"] == "failed"
    report = audit_report(totals, advice, 1000, trial=result)
    assert "refunds calls refund in place of" in report
    assert desk.DOMAIN not in report
    click(app, "Open one")
    assert "hands over to refunds" in text_of(app)


def test_no_further_call_goes_out_once_the_visitor_has_left(opened, server):
    app = opened(desk.HARMLESS)
    buttons(app)[0].click().run()
    batch = app.session_state["trials"].sending[2]
    assert not batch.finished.wait(0.5)
    batch.stopped.set()
    assert batch.finished.wait(60)
    assert len(server.received) <= 8
    assert "not checked" in text_of(settled(app.run()))
    assert buttons(app)


def test_a_server_that_others_can_reach_offers_no_trial(opened, monkeypatch):
    monkeypatch.delenv(live_panel.SWITCH)
    monkeypatch.setattr(live_panel, "others_can_reach", lambda *_: True)
    app = opened(desk.HARMLESS)
    assert not buttons(app)
    assert "not tried" in text_of(app)
    assert live_panel.SWITCH in app.info[0].value
