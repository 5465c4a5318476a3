"""The examples, run as a user would: record, import, replay."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from handoff_lens import compare
from handoff_lens.importers import load
from handoff_lens.recipes import record
from tests.loopback import API_KEY, Loopback, Reply
from tests.recipes.recorder_clients import APIS, ask, calls, plain_client

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = [
    Reply(calls=[("lookup_order", {"order_id": "7731"})]),
    Reply(calls=[("transfer_to_shipping", {})]),
    Reply(calls=[("book_delivery", {"address": "18 Alder Row"})]),
    Reply("Booked for Friday."),
]
APPS = {
    "record_agents_sdk.py": ("sdk-handoff", "responses", SCRIPT),
    "record_langgraph.py": ("graph-supervisor-full", "chat", [*SCRIPT, Reply("It comes Friday.")]),
}


@dataclass(frozen=True)
class Recording:
    mode: str
    api: str
    script: list
    log: Path
    sent: list
    printed: str


@pytest.fixture(scope="module", params=APPS)
def recording(request, tmp_path_factory):
    mode, api, script = APPS[request.param]
    folder = tmp_path_factory.mktemp("app")
    with Loopback(*script) as server:
        command = [sys.executable, EXAMPLES / request.param]
        printed = subprocess.check_output(command, cwd=folder, env=server.environment(), text=True)
    return Recording(mode, api, script, folder / "calls.jsonl", server.bodies, printed)


def messages(body):
    """Ids are numbered in order of appearance, since a replay draws its own."""
    numbers = {}
    text = json.dumps([body.get("instructions"), body.get("messages") or body["input"]])
    ids = re.compile(r'(?<=["_]id": ")[^"]+')
    return json.loads(ids.sub(lambda id_: str(numbers.setdefault(id_[0], len(numbers))), text))


def test_an_example_answers_and_logs_what_it_sent(recording):
    assert recording.printed.strip() == recording.script[-1].text
    assert [call["request"] for call in calls(recording.log)] == recording.sent
    assert len(recording.sent) == len(recording.script)
    assert API_KEY not in recording.log.read_text("utf-8")


def test_the_log_imports_with_its_requests_and_their_bills(recording):
    exchanges = load(recording.log).recorded.exchanges
    assert [each.request.body for each in exchanges] == recording.sent
    assert {each.billed_tokens for each in exchanges} == {11}


def test_a_replay_sends_the_same_messages_in_the_same_requests(recording):
    scenario = load(recording.log).scenario
    [column] = compare(scenario, recording.mode, model="gpt-5.4", api=recording.api).columns
    assert column.run.error is None
    replayed = [messages(each.request.body) for each in column.run.exchanges]
    assert replayed == [messages(body) for body in recording.sent]


@pytest.mark.parametrize("api", APIS)
def test_a_streamed_call_that_was_retried_imports_as_one_request(tmp_path, api):
    log = tmp_path / "calls.jsonl"
    with Loopback(Reply("Slow down.", status=429), "Hello there.") as server:
        list(ask(record(plain_client(server, max_retries=1), log), api, stream=True))
    [exchange] = load(log).recorded.exchanges
    assert (exchange.reply.raw["content"], exchange.billed_tokens) == ("Hello there.", 11)
