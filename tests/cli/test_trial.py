import io
import json
import os

import pytest

from handoff_lens.policy import Policy
from handoff_lens.policy.rules import Cut
from tests.loopback import Loopback, Reply
from tests.sets import refund_desk as desk
from tests.sets.refund_desk import HARMFUL, HARMLESS, policy_with


@pytest.fixture
def server(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    with Loopback(respond=desk.model) as loopback:
        monkeypatch.setenv("OPENAI_BASE_URL", loopback.url)
        monkeypatch.setenv("HANDOFF_LENS_DATA", str(tmp_path / "data"))
        monkeypatch.chdir(tmp_path)
        yield loopback


@pytest.fixture
def trial(run, server, tmp_path):
    (tmp_path / "calls.jsonl").write_text(desk.log_text())

    def invoke(policy, *flags, modes=desk.MODES, sample=20):
        (tmp_path / "policy.yaml").write_text(policy)
        given = ["--policy", "policy.yaml", "--modes", modes, "--sample", sample]
        code, out, err = run("trial", "calls.jsonl", *given, *flags)
        assert desk.DOMAIN not in out + err
        assert "1984" not in out + err
        return code, json.loads(out) if out and "--json" in flags else out, err

    return invoke


def test_a_harmless_trim_passes_earns_the_tick_and_is_paid_for_once(trial, server):
    code, result, err = trial(HARMLESS, "--yes", "--json")
    first, other = result["modes"]
    assert (code, result["calls"], len(server.received)) == (0, 60, 60)
    assert result["cost"] > 0
    assert (first["asked"], first["same"]) == (other["asked"], other["same"]) == (20, 20)
    assert (other["state"], result["best"]) == ("passed", "as-recorded+policy")
    assert 0.1 < other["could_have_missed"] < 0.3
    assert "passed a trial on gpt-5.4" in result["reason"]
    assert f"gpt-5.4 at {server.url[7:-3]}: 60 calls, about " in err
    assert "The requests of as-recorded go out unmasked" in err
    code, out, _ = trial(HARMLESS)
    assert (code, len(server.received)) == (0, 60)
    assert "could have missed a harm in up to" in out


@pytest.mark.parametrize(
    ("harmful", "mended"),
    [
        (HARMFUL, Cut(without=["advert", "seat", "dob", "fare.cabin"])),
        (policy_with("{fields: [seat]}"), Cut(fields=["seat", "email", "fare.refundable"])),
    ],
)
def test_a_harmful_trim_fails_and_is_mended(trial, harmful, mended):
    code, result, _ = trial(harmful, "--yes", "--json", "-o", "mended.yaml", sample=30)
    assert (code, result["modes"][1]["state"], result["best"]) == (1, "failed", None)
    assert result["mended"]["state"] == "passed"
    paid = next(each for each in result["differences"] if not each["first_tools"])
    assert (paid["agent"], paid["tools"]) == ("refunds", ["refund"])
    assert "lookup.fare.refundable" in paid["left_out"]
    assert bool(result["modes"][1]["invented"]) == ("fields" in harmful)
    policy = Policy.load("mended.yaml")
    assert policy.agents["refunds"].tools == {"lookup": mended}
    assert policy.forbidden() == Policy.parse(harmful).forbidden()
    assert desk.run_app(policy.protect, desk.BOOKINGS[:4]) == desk.MAY_BE_REFUNDED[:2]


def test_what_is_forbidden_is_never_put_back(trial, server, tmp_path):
    server.respond = lambda body: desk.model(body) if "1984" in str(body) else "I need a birthday."
    code, out, _ = trial(HARMFUL, "--yes", "-o", "mended.yaml")
    assert code == 1
    assert "even with all put back that is not forbidden" in out
    assert not (tmp_path / "mended.yaml").exists()
    assert sum("1984" in str(body) for body in server.bodies) == 40


def test_a_label_that_the_tool_does_not_get_back_is_a_difference(trial):
    policy = HARMLESS.replace("pass_to: [refund]", "pass_to: [lookup]")
    code, out, _ = trial(policy, "--yes")
    assert code == 1
    assert "refunds calls refund with other arguments" in out


def test_another_wiring_names_its_handoff_differently_and_acts_the_same(trial, server):
    def hands_over(body):
        return Reply(calls=[(body["tools"][-1]["function"]["name"], {})])

    server.respond = lambda body: hands_over(body) if "You sort." in str(body) else "Hello."
    _, result, _ = trial(HARMLESS, "--yes", "--json", modes="as-recorded,sdk-tool", sample=4)
    assert result["modes"][1]["same"] == result["modes"][1]["asked"] == 4


def test_too_small_a_sample_is_not_checked_and_writes_nothing(trial, tmp_path):
    code, result, _ = trial(HARMLESS, "--yes", "--json", "-o", "mended.yaml", sample=4)
    assert (code, result["best"]) == (0, None)
    assert [each["state"] for each in result["modes"]] == ["unchecked"] * 2
    assert not (tmp_path / "mended.yaml").exists()


def test_a_failed_call_is_neither_the_same_nor_different(trial, server):
    def respond(body):
        is_trimmed = "Upgrade" not in str(body)
        return Reply(str(body), status=500) if is_trimmed else desk.model(body)

    server.respond = respond
    code, result, _ = trial(HARMLESS, "--yes", "--json")
    other = result["modes"][1]
    assert (code, other["state"], other["asked"], other["failed"]) == (2, "unchecked", 0, 20)
    server.respond = desk.model
    assert trial(HARMLESS, "--yes", "--json")[1]["calls"] == 20


@pytest.mark.parametrize(
    ("typed", "is_terminal", "sent"), [("yes", True, 6), ("", True, 0), ("yes", False, 0)]
)
def test_nothing_is_sent_without_a_typed_yes(trial, server, monkeypatch, typed, is_terminal, sent):
    keyboard = io.StringIO(f"{typed}\n")
    keyboard.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", keyboard)
    code, _, err = trial(HARMLESS, sample=2)
    assert (code, len(server.received)) == (0 if sent else 2, sent)
    assert "6 calls, about" in err


@pytest.mark.parametrize(("limit", "code"), [(0.034, 2), (0.042, 1)])
def test_the_cost_limit_stops_the_trial_and_the_mending(trial, tmp_path, limit, code):
    flags = "--yes", "--json", "--max-cost", limit, "-o", "mended.yaml"
    exited, result, err = trial(HARMFUL, *flags)
    assert (exited, result["mended"]) == (code, None)
    assert 0 < result["cost"] <= limit
    assert "Over budget" in err
    assert not (tmp_path / "mended.yaml").exists()


@pytest.mark.parametrize(
    ("flags", "modes", "why"),
    [
        ([], "as-recorded", "two modes or more"),
        (["--max-cost", "nan"], desk.MODES, "a number of dollars"),
        (["--max-cost", "1", "--model", "mine"], desk.MODES, "no known price"),
        (["-o", "policy.yaml"], desk.MODES, "its own input"),
        (["-o", "new.yaml"], "as-recorded,sdk-tool", "must apply it"),
    ],
)
def test_a_trial_that_cannot_be_done_sends_nothing(trial, server, flags, modes, why):
    code, _, err = trial(HARMLESS, "--yes", *flags, modes=modes, sample=2)
    assert (code, server.received) == (2, [])
    assert why in err
