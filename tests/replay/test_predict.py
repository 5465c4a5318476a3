"""`as-recorded+policy` says what an app sends once the policy's one line is in it."""

import json
import os
import re
from itertools import cycle, product

import pytest
from agents import Agent, function_tool

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.modes import MODES
from handoff_lens.policy import Policy
from handoff_lens.replay.predict import predict
from tests.conftest import ROOT
from tests.loopback import Loopback
from tests.policy.apps import (
    APIS,
    CARD,
    DOB,
    QUESTION,
    book,
    calls,
    graph_model,
    graph_team,
    messages_in,
    run_graph,
    run_sdk,
    sdk_model,
    sdk_team,
)
from tests.policy.clients import labels_in

POLICY = Policy.parse("""
agents:
  shipping:
    must_not_see: [{kind: card}, {field: lookup.dob}, Project Heron]
    answers: last
    tools: {lookup: {fields: [order, dob]}, "*": drop}
  billing:
    must_not_see: [{kind: card}]
    tools: {book: {clip: 6}}
  supervisor:
    must_not_see: [{kind: card}, Project Heron]
    turns: 2
    tools: {read_log: {clip: 7}, "*": drop}
""")
OPENING = [
    calls("read_log", text="One moment."),
    calls("lookup", "read_log"),
    calls("read_log", text="Checking again."),
    calls("transfer_to_shipping"),
]


def sdk_app(api, log, policy, nested):
    """Triage hands off to shipping, which calls billing as a tool."""
    billing_replies = [calls("billing", input=f"Refund {CARD}."), calls("book"), "Refunded."]
    replies = [*OPENING, *billing_replies, "Booked.", calls("book"), "Friday.", "Goodbye."]
    with Loopback(*replies) as server:
        model = sdk_model(server, api, log, policy)
        agent = sdk_team(model)
        billing = Agent(
            "billing", instructions="You bill.", model=model, tools=[function_tool(book)]
        )
        agent.handoffs[0].tools.append(billing.as_tool("billing", "Refunds."))
        history = []
        for words in (QUESTION, f"When? I was born on {DOB}.", "Thanks."):
            start = [*history, {"role": "user", "content": words}]
            config = {"nest_handoff_history": nested}
            result = run_sdk(agent, start, None, config=config)
            agent, history = result.last_agent, result.to_input_list(mode="normalized")
    return server.bodies


def graph_app(api, log, policy, output_mode):
    again = [calls("transfer_to_shipping"), "Friday.", "On Friday.", "Goodbye."]
    with Loopback(*OPENING, calls("book", text="Booking."), "Booked.", "Done.", *again) as server:
        app = graph_team(
            graph_model(server, api, log, policy),
            [],
            prompt="You sort for Project Heron.",
            output_mode=output_mode,
        )
        for words in (QUESTION, f"When? I was born on {DOB}.", "Thanks."):
            run_graph(app, words)
    return server.bodies


def comparable(bodies):
    """The supervisor gives each hand-back a random id."""
    return [re.sub(r"[0-9a-f]{8}-[0-9a-f-]{27}", "ID", as_json(messages_in(b))) for b in bodies]


def as_json(messages):
    return json.dumps(messages, indent=1, sort_keys=True)


def bodies_of(run):
    assert run.error is None
    return [exchange.request.body for exchange in run.exchanges]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("app", "option"),
    [(sdk_app, False), (sdk_app, True), (graph_app, "full_history"), (graph_app, "last_message")],
)
def test_the_prediction_is_what_the_app_then_sends(tmp_path, api, app, option):
    before = app(api, tmp_path / "before.jsonl", None, option)
    (column,) = compare(tmp_path / "before.jsonl", "as-recorded+policy", policy=POLICY).columns
    after = app(api, tmp_path / "after.jsonl", POLICY.model_copy(), option)
    assert comparable(bodies_of(column.run)) == comparable(after)
    assert sum(a != b for a, b in zip(comparable(before), comparable(after), strict=True)) >= 6


def test_a_log_whose_history_is_on_the_server_is_not_predicted(tmp_path):
    with Loopback(*OPENING, "Booked.") as server:
        team = sdk_team(sdk_model(server, "responses", tmp_path / "calls.jsonl"))
        run_sdk(team, QUESTION, None, auto_previous_response_id=True)
    (column,) = compare(tmp_path / "calls.jsonl", "as-recorded+policy", policy=POLICY).columns
    assert "The policy raises in a request to triage" in column.run.error


RECEIPT = """
title: Receipt
agents: [{name: triage}, {name: refunds}]
turns:
  - user: Write to ada@example.com. My card is 4111 1111 1111 1111.
    steps:
      - delegate: refunds
        steps:
          - {call: send, args: {to: ada@example.com, card: "[card]"}, result: Sent.}
          - say: Sent.
"""


@pytest.mark.parametrize("mode", ["sdk-handoff+policy", "graph-supervisor+policy"])
def test_a_replay_plays_on_past_a_masked_argument_and_its_labels_are_fixed(mode):
    rules = {"must_not_see": [{"kind": "email", "pass_to": ["send"]}, {"kind": "card"}]}
    policy = Policy.parse({"agents": {"refunds": rules}})
    run = compare(read_scenario(RECEIPT), mode, policy=policy).columns[0].run
    assert run.error is None
    last = [each for each in run.exchanges if each.agent == "refunds"][-1]
    assert labels_in(last.request.body) == ["[email_twtfsdmxnd]"] * 2


def replays():
    """Each mode on one example and API. PREDICT_EVERYTHING=1 tries every combination."""
    fixtures = sorted(path.stem for path in ROOT.glob("fixtures/*.yaml"))
    if os.environ.get("PREDICT_EVERYTHING"):
        return list(product(MODES, fixtures, APIS))
    return list(zip(MODES, cycle(fixtures), cycle(("chat", "chat", "responses"))))


@pytest.mark.parametrize(("mode", "fixture", "api"), replays())
def test_a_prediction_from_a_replay_is_the_replay_with_the_policy(mode, fixture, api):
    rules = {"must_not_see": [{"kind": "card"}, {"pattern": r"\b\d{4}\b"}], "turns": 2}
    rules |= {"answers": "last", "tools": {"*": "drop"}}
    policy = Policy.parse({"agents": {"*": rules}})
    path = ROOT / "fixtures" / f"{fixture}.yaml"
    plain, applied = compare(path, [mode, f"{mode}+policy"], policy=policy, api=api).columns
    predicted = predict(plain.run, applied.mode.id, policy)
    assert predicted.error == applied.run.error
    if not predicted.error:
        assert comparable(bodies_of(predicted)) == comparable(bodies_of(applied.run))
