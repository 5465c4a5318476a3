import gc
import json
import pprint

import pytest
import yaml

from handoff_lens import InputError
from handoff_lens.core import limits
from handoff_lens.importers import load, read, read_conversations, read_scenario
from tests.importers.samples import (
    CALLS,
    CHAT,
    QUESTION,
    call,
    exchange,
    handoff,
    imported,
    lines,
    result,
    says,
    system,
    user,
)

PRETTY = json.dumps(CHAT, indent=2)


@pytest.mark.parametrize(
    "saved",
    [
        PRETTY.encode("utf-8-sig"),
        PRETTY.replace("\n", "\r\n").encode("utf-16"),
        "\n\n" + lines(CHAT).replace("\n", "\n\n"),
        ",\n".join(map(json.dumps, CHAT)),
        PRETTY.replace("\n]", ",\n]"),
        f"Here is my log:\n\n```json\n{PRETTY}\n```\nThanks!",
        f"// Saved by hand\n{PRETTY}",
        json.dumps(PRETTY),
        repr(CHAT),
        "  " + pprint.pformat(CHAT, width=30),
        f"# A chat\nmessages = {CHAT!r}",
        "\n".join(map(repr, CHAT)),
        yaml.safe_dump(CHAT),
    ],
    ids=range(13),
)
def test_a_log_reads_the_same_however_it_was_saved(saved):
    assert read_scenario(saved) == imported(CHAT).scenario


def test_the_extension_is_not_consulted(tmp_path):
    (tmp_path / "log.yaml").write_text(lines(CALLS))
    assert load(tmp_path / "log.yaml").format == "call log"


def test_printed_langchain_messages_are_read_from_their_constructors():
    text = """{'messages': [HumanMessage('Hi', id=UUID('1')),
        AIMessage(content='', tool_calls=[{'name': 'add', 'args': {'a': -1}, 'id': '1'}],
                  response_metadata={'finish': <Reason.STOP: 'stop'>, 'by': <C object at 0x1>}),
        ToolMessage(content='<b c>', tool_call_id='1')]}"""
    (step,) = read_scenario(text).turns[0].steps
    assert (step.call, step.args, step.result) == ("add", {"a": -1}, "<b c>")


def test_a_repr_is_never_run(tmp_path):
    with pytest.raises(InputError, match="code is never run"):
        read(f"[{{'role': 'user', 'content': 'a' + open({str(tmp_path / 'made')!r}, 'w').name}}]")
    assert not list(tmp_path.iterdir())


def test_unquoted_yaml_in_a_log_stays_as_written():
    turn = read_scenario("- {role: user, content: no}\n- {role: assistant, content: 1.10}").turns[0]
    assert (turn.user, turn.steps[0].say) == ("no", "1.10")


@pytest.mark.parametrize(
    ("text", "line"),
    [(PRETTY[:60], 4), ("[\n" + ",\n".join(map(json.dumps, CHAT))[:-9], 7)],
    ids="ab",
)
def test_json_that_is_cut_off_gets_a_json_error_with_its_line(text, line):
    with pytest.raises(InputError, match=rf"line {line}, column \d+: not valid JSON.*cut off"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("agents:\n\t- name: a\n", "Line 2 is indented with a tab"),
        ("title:\xa0A\nagents: []\n", "Line 1 has a no-break space"),
    ],
)
def test_a_wrong_kind_of_space_in_yaml_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_an_alias_is_read_as_its_anchors_text_would_be_in_that_place():
    text = """agents: [{name: desk}]
turns:
- user: &id 7
  steps:
  - &first {call: find, args: {order: *id, more: &list [1, *id]}, result: Found}
  - {<<: *first, args: {again: *list}}
"""
    (turn,) = read_scenario(text).turns
    assert turn.user == "7"
    assert [(step.call, step.args) for step in turn.steps] == [
        ("find", {"order": 7, "more": [1, 7]}),
        ("find", {"again": [1, 7]}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title: A\nagents: *lost\n", "line 2, column 9: not valid YAML: found undefined alias"),
        ("title: A\n---\ntitle: B\n", "line 3: not valid YAML: a second document"),
        ("turns: &all [*all]\n", "with its aliases expanded"),
    ],
)
def test_a_wrong_alias_or_a_second_document_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def alias_bomb():
    levels = [f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["k0: &a0 [x]", *levels])


def endless_handoffs(count):
    return json.dumps([user("Hi"), *(m for n in range(count) for m in handoff(f"a{n}", str(n)))])


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: "a" * (limits.TEXT_BYTES + 1), "20 MB"),
        (lambda: "[" * 100_000, "nesting"),
        (lambda: '{"a":' * 100 + "1" + "}" * 100, "nesting"),
        (lambda: "[" * 500 + "'a'" + "]" * 500, "nesting"),
        (lambda: "['a'" + "+1" * 50_000 + "]", "nesting"),
        (lambda: "a:\n" + "- " * 1000, "nesting"),
        (lambda: "[" + "[]," * limits.JSON_CONTAINERS + "[]]", "lists and objects"),
        (lambda: "[" + "'a'," * 1_000_000 + "]", "Python repr"),
        (lambda: "[" * 100_000 + "a", "nesting"),
        (lambda: json.dumps({"agents": [], "turns": [{"usr": ""}] * 100_000}), "turns"),
        (alias_bomb, "aliases"),
        (lambda: endless_handoffs(100), "nesting"),
        (lambda: json.dumps([user("Hi")] * 200_000), "messages"),
    ],
)
def test_past_a_limit_the_refusal_names_it(make, limit):
    with pytest.raises(InputError, match="over the limit") as raised:
        read(make())
    assert limit in str(raised.value)
    assert gc.isenabled()


def test_reading_leaves_the_collector_off_if_the_caller_turned_it_off():
    gc.disable()
    try:
        read(PRETTY)
        assert not gc.isenabled()
    finally:
        gc.enable()


def long_chat(turns):
    rounds = (
        [user(f"Q{n}"), says(None, call("f", f"c{n}")), result(f"c{n}", "R"), says("OK")]
        for n in range(turns)
    )
    return [message for each in rounds for message in each]


def test_a_thousand_messages_and_a_megabyte_result_load():
    messages = long_chat(250)
    messages[2] = result("c0", "x" * 1_000_000)
    turns = imported(messages).scenario.turns
    assert (len(turns), len(turns[0].steps[0].result)) == (250, 1_000_000)


def test_the_call_log_of_a_long_conversation_loads():
    chat = long_chat(100)
    got = read(lines(exchange("Help.", chat[:at], chat[at]) for at in range(1, len(chat), 2)))
    assert (len(got.scenario.turns), len(got.recorded.exchanges)) == (100, 200)


def test_two_hundred_conversations_are_listed():
    runs = [{"task_id": n, "traj": [system("x" * 25_000), *CHAT]} for n in range(200)]
    entries = read_conversations(json.dumps(runs))
    assert (len(entries), entries[199].load().scenario.title) == (200, f"Task 199: {QUESTION}")
