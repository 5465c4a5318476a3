import json
import logging
import socket
import subprocess
import sys
from base64 import b64encode
from dataclasses import replace

import pytest

from handoff_lens import InputError
from handoff_lens.analysis.column import Column
from handoff_lens.analysis.prices import flat_price
from handoff_lens.core.search import Needle
from handoff_lens.live.endpoint import Endpoint, endpoints_from
from handoff_lens.live.question import calls_of
from handoff_lens.live.question import question as question_of
from handoff_lens.live.sender import Sender
from handoff_lens.modes import MODES
from handoff_lens.request import read_request
from handoff_lens.views.folding import Marks
from handoff_lens.views.live import answer_board, plan
from tests.conftest import ROOT
from tests.loopback import API_KEY, Loopback, Reply
from tests.scenarios import BLENDER, column

AT = "d1.1"
HELLO = [{"role": "user", "content": "Hello"}]
# Only for building requests and plans. Nothing is ever sent to these.
LOCAL = Endpoint("http://127.0.0.1:1/v1")
OPENAI = endpoints_from({"OPENAI_API_KEY": API_KEY})["openai"]


def question(mode="sdk-tool", api="chat", model="small", endpoint=LOCAL):
    return question_of(column(BLENDER, mode, api), AT, {"openai": model}, {"openai": endpoint})


def recorded(**body):
    usual = column(BLENDER, "sdk-tool")
    exchange = replace(usual.run.by_moment[AT], request=read_request({"model": "m", **body}))
    logged = Column(usual.expectations, usual.mode, replace(usual.run, exchanges=(exchange,)))
    return question_of(logged, AT, {"openai": "small"}, {"openai": LOCAL})


def answers(url, questions, key=API_KEY, repeats=1, **options):
    calls = [replace(each, endpoint=Endpoint(url, key)) for each in calls_of(questions, repeats)]
    return Sender(**options).send(calls).answers


@pytest.mark.parametrize("mode", ["sdk-handoff", "graph-supervisor"])
@pytest.mark.parametrize(
    ("api", "path"), [("chat", "chat/completions"), ("responses", "responses")]
)
def test_a_request_goes_out_as_captured_in_its_own_api(mode, api, path):
    captured = column(BLENDER, mode, api).run.by_moment[AT].request.body
    with Loopback(Reply("On it.", calls=[("book", {"id": 1})])) as server:
        [answer] = answers(server.url, [question(mode, api)])
    kept = {k: v for k, v in captured.items() if k not in ("store", "prompt_cache_key", "stream")}
    unstored = {"store": False} if api == "responses" else {}
    assert server.bodies == [{**kept, "model": "small", **unstored}]
    assert server.received[0].path == f"/v1/{path}"
    assert server.received[0].headers["authorization"] == f"Bearer {API_KEY}"
    assert [(p.name, p.text) for p in answer.parts] == [("", "On it."), ("book", '{"id":1}')]
    assert (answer.fault, answer.input_tokens, answer.output_tokens) == ("", 11, 7)
    assert captured["model"] == "gpt-5.4"


def test_openai_is_told_not_to_store_a_chat():
    assert question("sdk-handoff", endpoint=OPENAI).call.body["store"] is False


def test_a_recorded_request_loses_what_names_its_owner_or_multiplies_the_reply():
    asked = recorded(messages=HELLO, user="u1", metadata={"a": "b"}, n=9, temperature=0)
    assert asked.call.body == {"model": "small", "messages": HELLO, "temperature": 0}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"messages": HELLO, "system": "Be brief."}, "ANTHROPIC_API_KEY"),
        ({"messages": HELLO, "tools": [{"name": "t", "input_schema": {}}]}, "ANTHROPIC_API_KEY"),
        (
            {"messages": [{"role": "user", "content": [{"type": "tool_result"}]}]},
            "ANTHROPIC_API_KEY",
        ),
        ({"input": HELLO, "conversation": "conv_1"}, "its provider keeps"),
        ({"input": HELLO, "previous_response_id": "resp_1"}, "its provider keeps"),
        ({"input": HELLO, "tools": [{"type": "web_search"}]}, "hosted tool"),
    ],
)
def test_a_recorded_request_that_cannot_be_repeated_is_skipped_with_the_reason(body, reason):
    asked = recorded(**body)
    with Loopback() as server:
        assert answers(server.url, [asked]) == []
    assert server.received == []
    assert reason in answer_board([asked], {}, Marks())


@pytest.mark.parametrize(
    ("reply", "fault", "detail"),
    [
        (Reply("Bad role.", status=400), "400 Bad Request", "Bad role."),
        (Reply("Wrong key.", status=401), "401 Unauthorized", "Wrong key."),
        (Reply("insufficient_quota", status=429), "429 Too Many Requests", "quota"),
        (Reply(body=b"<h1>Down</h1>", status=502), "502 Bad Gateway", "<h1>Down</h1>"),
        (Reply(status=307, headers={"location": "/moved"}), "307 Temporary Redirect", ""),
        (Reply(""), "Empty reply", "no text and no tool call"),
        (Reply(body=b""), "Empty reply", ""),
        (Reply(body=b"<html>"), "Malformed reply", "<html>"),
        (Reply(body=b"[]"), "Malformed reply", "[]"),
        (Reply(body={"choices": [3], "output": [3]}), "Malformed reply", "choices"),
        (Reply(body={"error": "No such model."}), "Malformed reply", "No such model."),
    ],
)
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_fault_stays_in_its_column_and_is_not_retried(reply, fault, detail, api):
    unlucky, other = question("sdk-handoff", api), question("sdk-tool", api)
    with Loopback(respond=lambda body: reply if body == unlucky.call.body else "Fine.") as server:
        failed, fine = answers(server.url, [unlucky, other])
    assert (failed.fault, fine.fault, len(server.received)) == (fault, "", 2)
    assert detail in failed.detail


def test_a_server_that_never_answers_times_out():
    with Loopback(Reply("Late.", delay=600)) as server:
        [answer] = answers(server.url, [question()], timeout=0.2)
    assert (answer.fault, answer.detail) == ("Timed out", "No answer in 0.2 seconds.")


def test_a_refused_connection_is_a_fault():
    # Bound and not listening, so the port is ours and refuses.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        [answer] = answers(f"http://127.0.0.1:{closed.getsockname()[1]}/v1", [question()])
    assert answer.fault == "No connection"


@pytest.mark.parametrize(
    "echo",
    [API_KEY, API_KEY[:14], API_KEY[-4:], f"{API_KEY[:8]}****{API_KEY[-4:]}", API_KEY[10:20]],
)
def test_a_key_that_an_error_quotes_is_masked_also_in_part(echo):
    with Loopback(Reply(f"Incorrect key: {echo}. Try again.", status=401)) as server:
        [answer] = answers(server.url, [question()])
    assert answer.detail == "Incorrect key: [hidden]. Try again."


def test_an_answer_loses_a_real_key_but_not_a_placeholder_that_is_a_word():
    with Loopback(f"It is {API_KEY}", "There are none") as server:
        found = [answers(server.url, [question()], key)[0] for key in (API_KEY, "none")]
    assert [each.parts[0].text for each in found] == ["It is [hidden]", "There are none"]


def test_a_login_in_the_address_is_sent_but_never_shown_or_logged(caplog):
    caplog.set_level(logging.DEBUG)
    with Loopback(Reply("Not hunter2/pass", status=401)) as server:
        url = server.url.replace("//", "//ann:hunter2%2Fpass@")
        [answer] = answers(url, [question()])
    endpoint = Endpoint(url, API_KEY)
    basic = b64encode(b"ann:hunter2/pass").decode()
    assert server.received[0].headers["authorization"] == f"Basic {basic}"
    assert f"http://{endpoint.host}/v1" == server.url
    planned = plan([question(endpoint=endpoint)], 1, {}.get)
    shown = f"{answer} {endpoint} {caplog.text} {planned}"
    assert [secret for secret in ("hunter2", basic, API_KEY) if secret in shown] == []


def test_a_local_server_needs_an_address_and_openai_a_key():
    assert endpoints_from({}) == {}
    assert endpoints_from({"OPENAI_BASE_URL": OPENAI.url}) == {}
    assert endpoints_from({"OPENAI_BASE_URL": LOCAL.url}) == {"openai": LOCAL}
    assert OPENAI.host == "api.openai.com"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_BASE_URL", "hunter2:8000/v1"),
        ("OPENAI_BASE_URL", "http://[hunter2"),
        ("OPENAI_BASE_URL", "http://ann:12/hunter2@127.0.0.1/v1"),
        ("ANTHROPIC_BASE_URL", "hunter2"),
        ("OPENAI_API_KEY", "hunter2\nmore"),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(name, value):
    with pytest.raises(InputError, match=name) as raised:
        endpoints_from({name: value})
    assert "hunter2" not in str(raised.value)


def test_a_cost_is_given_only_for_a_priced_model_on_a_public_host():
    asked, priced = question(endpoint=OPENAI), {"small": flat_price(1_000_000, 0)}.get
    assert f"about ${3 * asked.estimate.input:,}" in plan([asked], 3, priced)
    assert "$" not in plan([asked], 3, {}.get)
    for host in ("127.0.0.1", "localhost:80", "[::1]:80", "192.168.1.9", "gpu", "gpu.internal"):
        assert "$" not in plan([question(endpoint=Endpoint(f"http://{host}/v1"))], 3, priced)


def test_facts_are_counted_in_text_and_arguments_among_the_calls_that_were_answered():
    asked, marks = question(), Marks((Needle("7731"), Needle("Alder Row")), (Needle("4111"),))
    both = Reply("Order 7731.", calls=[("book", {"to": "Alder Row"})])
    with Loopback(both, "7731, card 4111", Reply("Down.", status=500)) as server:
        html = answer_board([asked], {asked.key: answers(server.url, [asked], repeats=3)}, marks)
    for words in ("needed facts in 1 of 2", "forbidden text in 1 of 2", "no answer in 1 of 3"):
        assert words in html
    assert f"{asked.estimate.input} estimated, 11 reported" in html
    assert "lacks Alder Row" in html


def test_an_odd_reply_can_still_be_drawn():
    choice = {"message": {"content": "half \ud83d"}, "finish_reason": "length"}
    asked = question()
    with Loopback(Reply(body=json.dumps({"choices": [choice]}).encode())) as server:
        html = answer_board([asked], {asked.key: answers(server.url, [asked])}, Marks()).encode()
    assert [w for w in (b"half ?", b"cut short", b"none reported") if w not in html] == []


def test_importing_the_panel_imports_no_http_client():
    loaded = "{'openai', 'httpx2'} & set(sys.modules)"
    check = f"import sys, components.live.live_panel; sys.exit(bool({loaded}))"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0


def test_a_query_in_the_address_stays_a_query():
    with Loopback("Fine.") as server:
        answers(f"{server.url}?api-version=2026-01-01", [question()])
    assert server.received[0].path == "/v1/chat/completions?api-version=2026-01-01"


def test_nothing_is_sent_that_changes_the_price_or_that_the_model_refuses():
    body = {"model": "gpt-4o", "messages": HELLO, "max_tokens": 9, "temperature": 0}
    logged = recorded(**body, service_tier="priority", web_search_options={}).column
    sent = question_of(logged, AT, {"openai": "o3"}, {"openai": LOCAL}).call.body
    assert sent == {"model": "o3", "messages": HELLO, "max_completion_tokens": 9}


def test_the_board_counts_the_same_call_and_warns_of_a_cut_prompt():
    asked = question_of(column(BLENDER, "sdk-handoff"), "t1.1", {}, {"openai": LOCAL})
    right, wrong = (Reply(calls=[("lookup_order", {"id": each})]) for each in ("7731", "1"))
    with Loopback(right, wrong, "Hello") as server:
        shown = answer_board([asked], {asked.key: answers(server.url, [asked], repeats=3)}, Marks())
    assert "same call in 1 of 3" in shown
    assert "far fewer tokens" in shown


def test_with_a_key_the_live_check_asks_each_mode():
    with Loopback(respond=lambda body: "Fine.") as server:
        command = [sys.executable, "-m", "scripts.live_check"]
        done = subprocess.run(command, env=server.environment(), capture_output=True)
    assert (done.returncode, len(server.received)) == (0, len(MODES))
