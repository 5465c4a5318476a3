import stat
import threading
from dataclasses import replace

import pytest

from handoff_lens import InputError
from handoff_lens.analysis.prices import flat_price
from handoff_lens.live.answer import Answer
from handoff_lens.live.budget import Budget
from handoff_lens.live.call import call_for
from handoff_lens.live.endpoint import endpoints_from
from handoff_lens.live.post import wait_asked
from handoff_lens.live.sender import AT_ONCE, MOST_ATTEMPTS, Sender
from handoff_lens.live.store import AnswerStore
from handoff_lens.request import read_request
from tests.loopback import Loopback, Reply

HELLO = [{"role": "user", "content": "Hello"}]
# Only for building calls. Nothing is ever sent there.
NOWHERE = "http://127.0.0.1:1/v1"


def calls(url, repeats=1, lane="", model="small", most_output=10, body=None):
    request = read_request({"model": "m", **(body or {"messages": HELLO})})
    endpoints = endpoints_from({"OPENAI_BASE_URL": url, "ANTHROPIC_BASE_URL": url})
    call = call_for(request, model, endpoints, most_output)
    return [replace(call, repeat=repeat, lane=lane) for repeat in range(repeats)]


def faults(batch):
    return [each.fault for each in batch.answers]


def dollar_a_token(model):
    """So the loopback's answers cost $7, and $10 is reserved for each."""
    return flat_price(0, 1_000_000)


def test_four_calls_run_at_once_and_a_stop_sends_no_more():
    all_in, release = threading.Barrier(AT_ONCE + 1), threading.Event()
    with Loopback(respond=lambda body: (all_in.wait(60), release.wait(60), "Fine.")[-1]) as server:
        batch = Sender().start(calls(server.url, 10))
        all_in.wait(60)
        batch.stopped.set()
        release.set()
        assert batch.finished.wait(60)
    assert faults(batch) == [""] * 4 + ["Stopped"] * 6
    assert len(server.received) == batch.sent == 4


def test_many_lanes_that_hang_hold_up_no_other():
    served, release = threading.Semaphore(0), threading.Event()

    def respond(body):
        release.wait(60) if body["model"] == "slow" else served.release()
        return "Fine."

    with Loopback(respond=respond) as server:
        slow = [call for lane in "abcdef" for call in calls(server.url, 2, lane, "slow")]
        batch = Sender().start([*slow, *calls(server.url, 10)])
        assert all(served.acquire(timeout=30) for _ in range(10))
        release.set()
        assert batch.finished.wait(60)


def test_a_watched_call_needs_a_look_since_the_last_one_ended():
    with Loopback(respond=lambda body: "Fine.") as server:
        batch = Sender(at_once=1).start(calls(server.url, 2), watched=True)
        while not batch.ended:
            batch.finished.wait(0.01)
        assert (batch.finished.wait(0.3), len(server.received)) == (False, 1)
        batch.seen()
        assert (batch.finished.wait(60), len(server.received)) == (True, 2)


def test_a_rate_limit_is_waited_out_and_costs_nothing():
    budget = Budget(10, dollar_a_token)
    with Loopback(Reply(status=429), Reply(status=429), "Fine.") as server:
        batch = Sender(budget=budget).send(calls(server.url))
    assert (faults(batch), batch.sent, len(server.received), budget.spent) == ([""], 1, 3, 7)


@pytest.mark.parametrize(("wait", "attempts"), [("0", MOST_ATTEMPTS), ("3600", 1)])
def test_waiting_is_bounded_and_then_the_call_has_failed(wait, attempts):
    with Loopback(respond=lambda body: Reply(status=429, headers={"retry-after": wait})) as server:
        batch = Sender().send(calls(server.url))
    assert (faults(batch), len(server.received)) == (["429 Too Many Requests"], attempts)


def test_a_wait_that_is_too_long_ends_the_sending():
    with Loopback(Reply(status=429, headers={"retry-after": "3600"})) as server:
        batch = Sender(at_once=1).send(calls(server.url, 2))
    assert (batch.answers[1].detail, len(server.received)) == ("The server asks to wait 3600 s.", 1)


def test_nothing_goes_to_a_server_while_it_asks_to_wait_and_a_stop_ends_the_wait():
    with Loopback(Reply(status=429, headers={"retry-after": "50"})) as server:
        batch = Sender(at_once=1).start(calls(server.url, 2))
        while not server.received:
            batch.finished.wait(0.01)
        assert not batch.finished.wait(0.3)
        batch.stopped.set()
        assert batch.finished.wait(30)
    assert (faults(batch), len(server.received)) == (["429 Too Many Requests", "Stopped"], 1)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "Thu, 01 Jan 1970 00:01:00 GMT"}, 50),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_read_in_each_form(headers, seconds):
    assert wait_asked(headers, now=10) == seconds


@pytest.mark.parametrize(("limit", "answered"), [(9, 0), (10, 1), (25, 3), (31, 4)])
def test_the_budget_holds_with_calls_under_way_and_over_several_batches(limit, answered):
    sender = Sender(budget=Budget(limit, dollar_a_token))
    with Loopback(respond=lambda body: "Fine.") as server:
        first, second = (faults(sender.send(calls(server.url, 6))) for _ in range(2))
    assert sorted(first + second) == [""] * answered + ["Over budget"] * (12 - answered)
    assert (len(server.received), sender.budget.spent) == (answered, 7 * answered)


def test_a_call_without_a_bill_counts_as_its_worst_case():
    budget = Budget(100, dollar_a_token)
    with Loopback(Reply("Late.", delay=600)) as server:
        Sender(budget=budget, timeout=0.2).send(calls(server.url))
    assert budget.spent == 10


def test_a_limit_that_cannot_be_kept_is_refused():
    with pytest.raises(InputError, match="no known price"):
        Sender(budget=Budget(1)).start(calls(NOWHERE))
    with pytest.raises(InputError, match="unless its output is"):
        Sender(budget=Budget(1, dollar_a_token)).start(calls(NOWHERE, most_output=None))


@pytest.mark.parametrize(
    ("model", "body", "limit"),
    [
        ("small", {"messages": HELLO, "max_tokens": 5}, {"max_tokens": 5}),
        ("gpt-5.4", {"messages": HELLO, "max_tokens": 99}, {"max_completion_tokens": 10}),
        ("small", {"input": HELLO}, {"max_output_tokens": 10}),
        ("c", {"messages": HELLO, "system": "Hi"}, {"max_tokens": 10}),
        (
            "c",
            {"messages": HELLO, "system": "Hi", "thinking": {"budget_tokens": 1024}},
            {"max_tokens": 1034},
        ),
    ],
)
def test_the_output_is_limited_in_the_servers_own_words(model, body, limit):
    [call] = calls(NOWHERE, model=model, body=body)
    assert {name: value for name, value in call.body.items() if "max_" in name} == limit


def test_a_second_run_pays_only_for_what_failed_or_is_new(tmp_path):
    replies = Reply("One.", calls=[("book", {"id": 1})]), Reply(status=500)
    with Loopback(*replies, respond=lambda body: "Later.") as server:
        first = Sender(AnswerStore(tmp_path), at_once=1).send(calls(server.url, 2))
        again = Sender(AnswerStore(tmp_path), Budget(price=dollar_a_token))
        asked = [*calls(server.url, 2), *calls(server.url, model="other") * 2]
        assert len(again.unanswered(asked)) == 2
        second = again.send(asked)
    assert faults(first) == ["", "500 Internal Server Error"]
    assert [(p.name, p.text) for p in second.answers[0].parts] == [
        ("", "One."),
        ("book", '{"id":1}'),
    ]
    assert (faults(second), second.sent, again.budget.spent) == ([""] * 4, 2, 14)
    assert again.store.get(calls(NOWHERE)[0]) is None


def test_ctrl_c_sends_no_more_and_keeps_what_was_under_way(tmp_path):
    sender, batches = Sender(AnswerStore(tmp_path), at_once=1), []
    arrived = threading.Event()

    def respond(body):
        arrived.set()
        while not (batches and batches[0].stopped.is_set()):
            server.stopped.wait(0.01)
        return "Fine."

    def interrupt(batch):
        batches.append(batch)
        arrived.wait(60)
        raise KeyboardInterrupt

    with Loopback(respond=respond) as server, pytest.raises(KeyboardInterrupt):
        sender.send(calls(server.url, 3), interrupt)
    assert (len(server.received), len(sender.unanswered(calls(server.url, 3)))) == (1, 2)


def test_the_store_is_private_and_forgets_the_oldest(tmp_path):
    store, asked = AnswerStore(tmp_path / "new", most_bytes=3000), calls(NOWHERE, 6)
    for call in asked:
        store.put(call, Answer(detail="x" * 1000))
    assert [store.get(call) is not None for call in asked] == [False] * 3 + [True] * 3
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (store.path, store.path.parent)]
    assert modes == [0o600, 0o700]


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / "answers.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match=r"answers\.sqlite: answers cannot be kept"):
        AnswerStore(tmp_path)


@pytest.mark.parametrize("ending", ["", "/v1"])
def test_each_format_goes_to_its_own_provider_with_its_own_key(ending):
    claude = {"model": "claude-x", "messages": HELLO, "max_tokens": 9}
    bodies = [{**claude, "system": "Hi", "stream": True}, claude, {"model": "m", "messages": HELLO}]
    reply = Reply("On it.", calls=[("book", {"id": 1})])
    with Loopback(reply, reply) as anthropic, Loopback(reply) as openai:
        settings = {"OPENAI_BASE_URL": openai.url, "OPENAI_API_KEY": "key-o"}
        settings["ANTHROPIC_BASE_URL"] = anthropic.url.removesuffix("/v1") + ending
        endpoints = endpoints_from(settings | {"ANTHROPIC_API_KEY": "key-a", "OPENAI_ORG_ID": "o"})
        asked = [call_for(read_request(body), body["model"], endpoints) for body in bodies]
        batch = Sender(at_once=1).send(asked)
    assert anthropic.bodies == [{**claude, "system": "Hi"}, claude]
    sent = anthropic.received[0]
    assert (sent.path, sent.headers["x-api-key"]) == ("/v1/messages", "key-a")
    assert openai.received[0].headers["openai-organization"] == "o"
    assert "openai-organization" not in sent.headers
    assert "key-o" not in str(anthropic.received)
    assert "key-a" not in str(openai.received)
    assert [[part.name for part in each.parts] for each in batch.answers] == [["", "book"]] * 3
