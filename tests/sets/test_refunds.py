"""A real app that decides by a field which it never repeats, from its log to its rerun."""

import json
import re

import pytest

from handoff_lens.cli import main
from handoff_lens.policy import Policy
from handoff_lens.recipes import record
from tests.policy.apps import CARD, calls
from tests.sets.refund_desk import run_agents

FARES = {"BK-7001": True, "BK-7002": False, "BK-7003": True, "BK-7004": False}
REFUNDABLE = ["BK-7001", "BK-7003"]
ADVERT = "Upgrade today for priority boarding, roomier seating and complimentary lounge access."
SECRETS = "agents: {refunds: {must_not_see: [{kind: card}]}}"


def lookup(booking: str) -> str:
    """Fetch a booking."""
    fare = {"refundable": FARES[booking], "amount": 120}
    return json.dumps({"booking": booking, "card": CARD, "fare": fare, "advert": ADVERT}, indent=2)


def model(body):
    """Refunds unless it reads that it may not, as a helpful model does."""
    messages = body["messages"]
    booking = re.search(r"BK-\d+", messages[1]["content"])[0]
    results = [each["content"] for each in messages if each["role"] == "tool"]
    if messages[0]["content"] == "You sort.":
        return calls("transfer_to_refunds") if results else calls("lookup", booking=booking)
    if results[-1] == "paid":
        return "Done."
    if json.loads(results[0])["fare"].get("refundable", True):
        return calls("refund", booking=booking)
    return "Sorry, I cannot."


def run_app(wrap):
    """Gives the bookings that were refunded, and the last request of all."""
    refunded = []

    def refund(booking: str) -> str:
        """Pay a booking back."""
        refunded.append(booking)
        return "paid"

    last = run_agents(wrap, model, lookup, refund, FARES)
    return refunded, last


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("refunds") / "calls.jsonl"
    assert run_app(lambda client: record(client, path))[0] == REFUNDABLE
    return str(path)


def audited(log, policy, capsys):
    capsys.readouterr()
    modes = "as-recorded,as-recorded+policy"
    main(["audit", log, "--policy", str(policy), "--modes", modes, "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("flags", [[], ["--trim"]])
def test_no_fit_makes_the_app_refund_a_fare_that_it_must_not(log, tmp_path, capsys, flags):
    secrets, fitted = tmp_path / "secrets.yaml", tmp_path / "policy.yaml"
    secrets.write_text(SECRETS)
    assert main(["fit", log, "--policy", str(secrets), *flags, "-o", str(fitted)]) == 0
    refunded, last = run_app(Policy.load(fitted).protect)
    assert refunded == REFUNDABLE
    assert CARD not in last
    assert (ADVERT in last) == (not flags)
    assert audited(log, fitted, capsys)["best"] == (None if flags else "as-recorded+policy")


def test_a_policy_that_does_that_harm_keeps_every_need_and_is_not_recommended(
    log, tmp_path, capsys
):
    file = tmp_path / "policy.yaml"
    file.write_text("agents: {refunds: {tools: {lookup: {without: [fare.refundable]}}}}")
    assert run_app(Policy.load(file).protect)[0] == list(FARES)
    result = audited(log, file, capsys)
    assert result["modes"][1]["failed"] == 0
    assert result["best"] == "as-recorded"
    assert "is cheaper, but try it first: it leaves out 1 field." in result["reason"]
