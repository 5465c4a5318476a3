"""Labels that stand for one value each, and their way back into a tool's arguments."""

import json

import pytest

from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.labels import KEY_VARIABLE, label_key
from handoff_lens.policy.streams import StreamedReply
from handoff_lens.recipes import recording_as
from tests.loopback import Loopback, Reply
from tests.policy.clients import CHAT, WAYS, Way, labels_in, looked_up

ADA, BOB = "ada@example.com", "bob@example.com"
AWKWARD = 'Flat "B"\\2\n18 Alder Row, Zürich'
RULES = """
agents:
  "*":
    must_not_see:
      - {kind: email, pass_to: [send]}
      - {field: lookup.address, pass_to: [send]}
      - {field: lookup.state, pass_to: [send]}
      - {kind: card}
      - Project Heron
"""


@pytest.fixture
def server():
    with Loopback(respond=lambda body: "Done.") as running:
        yield running


@pytest.fixture
def client(server):
    return Policy.parse(RULES).protect(CHAT.client(server), "refunds")


def labels_for(client, server, text):
    CHAT.ask(client, text)
    return labels_in(server.bodies[-1])


def test_a_label_follows_its_value_wherever_that_stands(client, server):
    ada, bob = labels_for(client, server, f"{ADA} or {BOB}")
    assert ada != bob
    assert labels_for(client, server, BOB) == [bob]
    assert labels_for(client, server, f"{bob} {ada} {ADA}") == [bob, ada, ada]


def test_labels_depend_on_a_key_that_workers_can_share(client, server, monkeypatch):
    assert label_key() != label_key(is_replay=True)
    own = labels_for(client, server, ADA)
    monkeypatch.setenv(KEY_VARIABLE, "one for all workers")
    assert labels_for(client, server, ADA) != own
    assert label_key() == label_key(is_replay=True)


@pytest.mark.parametrize("way", [way for way in WAYS if not way.is_async], ids=str)
def test_a_value_is_escaped_at_each_depth_of_json(server, way):
    def send(body):
        (label,) = labels_in(body)
        nested = json.dumps({"to": label})
        return Reply(calls=[("send", {"a": [f"To {label}."], "b": nested, "c": label[1:-1]})] * 2)

    server.respond, policy = send, Policy.parse(RULES)
    with policy.hiding(address=AWKWARD):
        first, second = way.ask(policy.protect(way.client(server)), f"I live at {AWKWARD}")
    assert first == second
    assert (first["a"], first["c"]) == ([f"To {AWKWARD}."], AWKWARD)
    assert json.loads(first["b"]) == {"to": AWKWARD}


def test_the_pieces_of_a_streamed_response_add_up_to_the_value(server):
    server.respond = lambda body: Reply(calls=[("send", {"to": labels_in(body)[0]})])
    client = Policy.parse(RULES).protect(Way("responses").client(server))
    events = list(client.responses.create(model="m", input=ADA, stream=True))
    pieces = [event.delta for event in events if event.type.endswith("arguments.delta")]
    assert json.loads("".join(pieces)) == {"to": ADA}
    assert labels_in([event.model_dump(warnings=False) for event in events]) == []


def test_a_stream_may_be_cut_anywhere_and_repeat_an_index():
    def event(call):
        chunk = {"choices": [{"index": 0, "delta": {"tool_calls": [{"index": 0, **call}]}}]}
        return f"data: {json.dumps(chunk)}\r\n\r\n".encode()

    data = b": hello\r\n\r\n" + b"".join(
        event({"id": tool, "function": {"name": tool, "arguments": '["x'}})
        + event({"function": {"arguments": 'y"]'}})
        for tool in ("one", "two")
    )
    reply = StreamedReply(lambda tool, text: f"{tool} {text}")
    given = b"".join(reply.feed(bytes([byte])) for byte in data) + reply.finish()
    chunks = [json.loads(line[5:]) for line in given.splitlines() if line.startswith(b"data:")]
    calls = [chunk["choices"][0]["delta"]["tool_calls"][0] for chunk in chunks]
    assert "".join(call["function"]["arguments"] for call in calls) == '["one xy"]["two xy"]'


def test_a_label_of_another_conversation_is_never_restored(client, server):
    with recording_as(conversation="ada"):
        (label,) = labels_for(client, server, ADA)
    server.respond = lambda body: Reply(calls=[("send", {"to": label})])
    with recording_as(conversation="bob"), pytest.raises(PolicyError, match="knows no value"):
        CHAT.ask(client, f"I am {BOB}. Write to {label}.")
    with recording_as(conversation="ada"):
        assert CHAT.ask(client, f"In short: write to {label}.") == [{"to": ADA}]


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("[card]", r"write \{kind: card, pass_to: \[send\]\} under the must_not_see of refunds"),
        (" [hidden]", r"\{pattern: \.\.\., pass_to: \[send\]\}"),
        ("[email]", "knows no value"),
        ("mailto:[email]", "knows no value"),
        ("[urgent], [card]", "kind: card"),
        ("[email_bcdfghjkmn]", "knows no value"),
        ("[email_1]", "knows no value"),
    ],
)
def test_an_argument_that_is_only_a_label_raises(client, server, argument, words):
    server.script(Reply(calls=[("send", {"to": argument})]))
    with pytest.raises(PolicyError, match=words):
        CHAT.ask(client, ADA)


def test_other_arguments_pass_as_they_are(client, server):
    (label,) = labels_for(client, server, ADA)
    given = {"query": f"Refund {label} on [card].", "kind": "card", "tag": "[urgent]"}
    server.script(Reply(calls=[("billing", given)]))
    assert CHAT.ask(client, ADA) == [given]


def test_a_short_value_that_was_restored_is_hidden_again(client, server):
    (label,) = labels_for(client, server, looked_up({"state": "CA"}))
    call = {"id": "2", "type": "function", "function": {"name": "send", "arguments": '{"a":"CA"}'}}
    later = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "2", "content": "Sent."},
    ]
    assert labels_for(client, server, looked_up({"state": "CA"}, *later)) == [label, label]


def test_an_adapter_that_cannot_restore_refuses_pass_to():
    policy = Policy.parse(RULES)
    for use in (
        lambda: policy.apply("refunds", []),
        lambda: policy.middleware("refunds"),
        lambda: policy.pre_model_hook("refunds"),
        lambda: policy.model_input_filter(None),
        lambda: policy.model_input_filter_after(print),
    ):
        with pytest.raises(PolicyError, match=r"pass_to.*policy\.protect"):
            use()
