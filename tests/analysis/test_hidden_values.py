"""What follows from hiding a value: for tools, for tasks, and for replies that repeat it."""

import json

import pytest
from langchain.agents import create_agent

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.importers import read
from tests.analysis.logs import DIALECTS, blocking, checked, forbidding, logged
from tests.importers import real_apps as apps
from tests.importers.samples import call, handoff, lines, result, says, user
from tests.loopback import Loopback
from tests.recipes import recorder_clients as support

log = support.log
every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
ADDRESS, EMAIL = "wren@tarn.example", {"kind": "email"}


def mailing(dialect, to=ADDRESS, instructions="Mail.", asked=f"Send it to {ADDRESS}."):
    history = [user(asked), says(None, call("send", "c1", to=to)), result("c1", "ok")]
    return [
        logged(dialect, instructions, history[:1], history[1], agent="mailer"),
        logged(dialect, instructions, history, says("Sent."), agent="mailer"),
    ]


def send(to: str) -> str:
    """Send the receipt."""
    return "ok"


def test_a_real_tool_that_gets_a_label_blocks(log):
    policy = forbidding(mailer=[EMAIL])
    with Loopback(apps.calling("send", to="[email]"), "Sent.") as server:
        options = {"middleware": [policy.middleware("mailer")], "name": "mailer"}
        app = create_agent(apps.chat_model(server, log), [send], **options)
        app.invoke({"messages": [f"Send it to {ADDRESS}."]})
    [finding] = compare(log, "as-recorded", policy=policy).columns[0].blocking
    assert (finding.kind, finding.text) == ("missing", "[email]")
    assert "pass_to: [send]" in finding.detail


@every_dialect
@pytest.mark.parametrize(
    ("argument", "kinds"),
    [
        ("[email]", ["missing"]),
        (["Wren Ash <[email]>"], ["missing"]),
        ("select id from guests where mail = '[email]'", ["missing"]),
        ("The guest at [email] has asked for a receipt.", ["label"]),
        ("[urgent]", []),
        ("[email_kqzvbmxwtr]", []),
    ],
)
def test_a_label_is_known_without_the_policy(dialect, argument, kinds):
    column = checked(mailing(dialect, argument, asked="Send it to [email]."))
    assert [each.kind for each in column.findings] == kinds


@pytest.mark.parametrize(("tools", "state"), [(["send"], []), (["print"], ["missing"])])
def test_a_label_of_its_own_is_fine_for_the_tools_of_its_rule(tools, state):
    records = mailing("chat", "[email_kqzvbmxwtr]", asked="Send it to [email_kqzvbmxwtr].")
    column = checked(records, policy=forbidding(mailer=[EMAIL | {"pass_to": tools}]))
    assert [each.kind for each in column.findings] == state


@every_dialect
@pytest.mark.parametrize("mode", ["as-recorded+policy", "sdk-handoff+policy"])
@pytest.mark.parametrize("source", [{}, {"instructions": f"Mail {ADDRESS}.", "asked": "Send it."}])
def test_a_tool_that_needs_a_masked_value_takes_pass_to(dialect, mode, source):
    records = mailing(dialect, **source)
    for tools in ([], ["print"]):
        column = checked(records, mode, forbidding(mailer=[EMAIL | {"pass_to": tools}]))
        assert blocking(column) == [("missing", "mailer", ADDRESS)]
    assert (
        checked(records, mode, forbidding(mailer=[EMAIL | {"pass_to": "send"}])).state == "passed"
    )


def test_pass_to_is_no_help_where_the_label_never_arrives():
    history = [user("Send it."), says(None, call("find", "c0")), result("c0", ADDRESS)]
    history += [*handoff("mailer", "c1")]
    records = [
        logged("chat", "Route.", history[:1], history[1], agent="desk"),
        logged("chat", "Route.", history[:3], history[3], agent="desk"),
        logged(
            "chat",
            "Mail a@b.example.",
            history,
            says(None, call("send", "c2", to=ADDRESS)),
            agent="mailer",
        ),
    ]
    policy = forbidding(mailer=[EMAIL | {"pass_to": "send"}])
    assert blocking(checked(records, "sdk-handoff+policy", policy)) == []
    lost = checked(records, "sdk-handoff-no-tools+policy", policy)
    assert blocking(lost) == [("missing", "mailer", ADDRESS)]


def delegating(dialect, task, received=None, uses=None):
    """The desk looks a guest up, and calls the porter as a tool."""
    history = [user("Move my bags."), says(None, call("find", "c1"))]
    history += [result("c1", json.dumps({"passport": "K7730912", "room": "RM-2210"}))]
    history += [says(None, call("porter", "c2", brief=task)), result("c2", "The bags were moved.")]
    own = [user(received or task), says(None, call("move", "c3", **uses or {})), result("c3", "ok")]
    inside = {"agent": "porter", "tool": "c2"}
    return [
        logged(dialect, "Help.", history[:1], history[1], agent="desk"),
        logged(dialect, "Help.", history[:3], history[3], agent="desk"),
        logged(dialect, "Carry.", own[:1], own[1], **inside),
        logged(dialect, "Carry.", own, says("The bags were moved."), **inside),
        logged(dialect, "Help.", history, says("Moved, for passport K7730912."), agent="desk"),
    ]


TASK = 'Move the "red" bags of passport K7730912 to RM-2210.'
PASSPORT = {"field": "find.passport"}


@every_dialect
def test_a_task_that_never_arrives_blocks(dialect):
    lost = checked(delegating(dialect, TASK, "So far, the guest has talked about the weather."))
    assert blocking(lost) == [("missing", "porter", TASK)]
    assert blocking(checked(delegating(dialect, TASK, f"Your job:\n{TASK}\nBe brief."))) == []


@every_dialect
def test_a_task_that_a_handoffs_filter_removes_blocks(dialect):
    asks, hands_off = user("Hello."), says(None, call("transfer_to_porter", "c1", task=TASK))
    first = logged(dialect, "Help.", [asks], hands_off, agent="desk")
    whole = [asks, hands_off, result("c1", '{"assistant": "porter"}')]
    for given, found in ((whole, []), ([asks], [("missing", "porter", TASK)])):
        second = logged(dialect, "Carry.", given, says("What for?"), agent="porter")
        assert blocking(checked([first, second])) == found


@every_dialect
@pytest.mark.parametrize("mode", ["as-recorded+policy", "sdk-tool+policy"])
def test_a_reply_cannot_repeat_what_its_author_no_longer_sees(dialect, mode):
    policy = forbidding(desk=[PASSPORT])
    column = checked(delegating(dialect, TASK), mode, policy)
    assert column.state == "passed"
    assert "K7730912" not in json.dumps([each.request.body for each in column.run.exchanges])
    # And so the porter's tool goes without it.
    needing = checked(delegating(dialect, TASK, uses={"passport": "K7730912"}), mode, policy)
    assert blocking(needing) == [("missing", "porter", "K7730912")]


def test_words_that_the_user_said_too_still_reach_the_next_agent():
    asks = user(f"Send it to {ADDRESS}.")
    hands_off = says(None, call("transfer_to_mailer", "c1", task=asks["content"]))
    whole = [asks, hands_off, result("c1", '{"assistant": "mailer"}')]
    records = [
        logged("chat", "Help.", [asks], hands_off, agent="desk"),
        logged("chat", "Mail.", whole, says("Sent."), agent="mailer"),
    ]
    column = checked(records, "as-recorded+policy", forbidding(desk=[EMAIL]))
    _, asked, called, _ = column.run.exchanges[1].request.parts()
    assert ADDRESS in asked.text and "[email]" in called.text


@every_dialect
def test_a_field_of_a_result_that_cannot_be_read_is_not_checked(dialect):
    records = lines(delegating(dialect, "Move the bags to RM-2210.", uses={"to": "RM-2210"}))
    policy = forbidding(porter=[PASSPORT, "Move my bags"])
    assert compare(read(records), "as-recorded", policy=policy).columns[0].leaks == "passed"
    readable = json.dumps(json.dumps({"passport": "K7730912", "room": "RM-2210"}))
    in_prose = records.replace(readable, '"The guest in RM-2210 travels on K7730912."')
    comparison = compare(read(in_prose), "as-recorded", policy=policy)
    [column] = comparison.columns
    assert column.facts == "passed" and not comparison.verdict.is_earned
    assert (column.leaks, column.state) == ("unchecked", "unchecked")
    assert [each.text for each in column.of_kind("unread")] == ["find.passport"]


def test_a_set_does_not_count_an_unread_result_as_free_of_leaks(tmp_path, capsys):
    records = lines(delegating("chat", "Move the bags to RM-2210."))
    readable = json.dumps(json.dumps({"passport": "K7730912", "room": "RM-2210"}))
    (tmp_path / "data.jsonl").write_text(records)
    (tmp_path / "prose.jsonl").write_text(records.replace(readable, '"RM-2210 is K7730912\'s."'))
    policy = tmp_path / "policy.yaml"
    policy.write_text("agents: {porter: {must_not_see: [{field: find.passport}]}}")
    files = [str(each) for each in tmp_path.glob("*.jsonl")]
    assert main(["audit", *files, "--modes", "as-recorded", "--policy", str(policy), "--json"]) == 0
    [total] = json.loads(capsys.readouterr().out)["modes"]
    assert (total["with_leak"], total["leak_checked"]) == (0, 1)


def test_a_prompts_variable_leaks_like_a_message():
    [record, _] = mailing("responses", "nobody", asked="Send it.")
    record["request"]["prompt"] = {"id": "pmpt_1", "variables": {"guest": ADDRESS}}
    policy = forbidding(mailer=[EMAIL])
    assert blocking(checked([record], policy=policy)) == [("leak", "mailer", ADDRESS)]
    assert checked([record], "as-recorded+policy", policy).leaks == "passed"
