"""`audit --against`: what changed after a release, told apart from chance."""

import json
import random

import pytest
from openai import OpenAI

from handoff_lens.cli import main
from handoff_lens.recipes.recorder import record, recording_as
from handoff_lens.sets.noise import beyond_noise
from tests.loopback import Loopback, Reply
from tests.scenarios import visible_text
from tests.sets.test_audit import audited
from tests.sets.test_costs import log

TOOLS = [{"type": "function", "function": {"name": name}} for name in ("get_fare", "refund")]


def model(body):
    """Refunds a fare unless it reads that it may not."""
    last = body["messages"][-1]
    if last["role"] == "user":
        return Reply(calls=[("get_fare", {"booking": last["content"].split()[-1]})])
    result = json.loads(last["content"])
    if "booking" in result and result.get("refundable", True):
        return Reply(calls=[("refund", {"booking": result["booking"]})])
    return "It is refunded." if "paid" in result else "That fare cannot be refunded."


def run_app(server, path, *, sees_the_flag):
    """19 customers ask for a refund, and 11 of their fares cannot be refunded."""
    client = record(OpenAI(base_url=server.url, api_key="test"), path)
    for number in range(19):
        fare = {"booking": f"BK-70{number:02}"}
        messages = [{"role": "user", "content": f"Please refund {fare['booking']}"}]
        fare |= {"refundable": number >= 11} if sees_the_flag else {}
        with recording_as(agent="refunds", conversation=str(number)):
            while True:
                answer = client.chat.completions.create(
                    model="gpt-5.4", messages=messages, tools=TOOLS
                )
                reply = answer.choices[0].message
                if not reply.tool_calls:
                    break
                call = reply.tool_calls[0]
                result = json.dumps(fare if call.function.name == "get_fare" else {"paid": 1})
                messages.append(reply.model_dump(exclude_none=True))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return path


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    (folder / "older").mkdir()
    with Loopback(respond=model) as server:
        older = run_app(server, folder / "older" / "calls.jsonl", sees_the_flag=True)
        return run_app(server, folder / "new.jsonl", sees_the_flag=False), older


def against(capsys, new, older):
    return audited(capsys, new, "--modes", "as-recorded", "--against", older)["against"]


def test_an_app_that_starts_to_refund_every_fare_stands_out(logs, capsys, tmp_path):
    new, older = logs
    assert against(capsys, new, older.parent)["changes"][0] == {
        "kind": "tool_calls",
        "name": "refund",
        "older": pytest.approx(8 / 19),
        "new": 1,
        "state": "changed",
    }
    report = tmp_path / "audit.html"
    arguments = [new, "--modes", "as-recorded", "--against", older, "-o", report]
    assert main(["audit", *map(str, arguments)]) == 0
    for shown in (capsys.readouterr().out, visible_text(report.read_text())):
        assert "Beyond the noise: refund is called more often" in shown
        assert "within the noise" in shown


def test_a_log_does_not_differ_from_itself_and_unchecked_stays_unchecked(logs, capsys):
    result = against(capsys, logs[0], logs[0])
    assert result["summary"] == "No difference is beyond the noise."
    assert [each["state"] for each in result["changes"] if each["kind"] == "leaks"] == [
        "not_checked"
    ]


def test_a_bill_is_not_compared_with_an_estimate(logs, capsys, tmp_path):
    result = against(capsys, logs[0], log(tmp_path, lambda n: "Help."))
    assert {c["state"] for c in result["changes"] if "cost" in c["kind"]} == {"not_checked"}
    assert "Only one of the logs has bills" in result["warnings"][-1]


def test_the_older_log_is_an_input(logs, capsys, tmp_path):
    (tmp_path / "notes.txt").write_text("no log")
    for older, why in [(tmp_path, "overwrite its own input"), (tmp_path / "absent", "absent")]:
        output = tmp_path / ("notes.txt" if older == tmp_path else "out.csv")
        assert main(["audit", str(logs[0]), "--against", str(older), "--csv", str(output)]) == 2
        assert why in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_text() == "no log"


@pytest.mark.parametrize("sizes", [(20, 20), (8, 60)])
def test_two_samples_of_one_app_are_rarely_flagged(sizes):
    """Ten figures each time: rare and common calls, and costs with a long tail."""
    draw = random.Random(7)
    figures = [lambda share=share: draw.random() < share for share in (0.02, 0.1, 0.3, 0.5, 0.9)]
    figures += [
        lambda spread=spread: draw.lognormvariate(0, spread) for spread in (0.1, 0.5, 1, 2, 3)
    ]
    flagged = sum(
        any(beyond_noise([[[one() for _ in range(size)] for size in sizes] for one in figures]))
        for _ in range(100)
    )
    assert flagged <= 7
