"""`policy.protect` on the clients themselves, judged by what the server gets."""

import asyncio
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from langchain.chat_models import init_chat_model
from langchain_anthropic import ChatAnthropic
from langchain_core.runnables import ConfigurableField
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from openai import AzureOpenAI, DefaultHttpxClient

from handoff_lens.policy import Policy, PolicyError, memory
from handoff_lens.recipes import record, recording_as
from handoff_lens.sets.export import exported_files
from tests.loopback import API_KEY, Loopback, Reply
from tests.policy.clients import CHAT, WAYS, Way, labels_in, looked_up

CARD, DOB, EMAIL = "4111 1111 1111 1111", "1984-02-17", "ada@example.com"
RULES = """
agents:
  refunds:
    must_not_see: [{kind: email, pass_to: [send_receipt]}, {field: lookup.dob}]
  faq:
    must_not_see: [{kind: card}]
    turns: 1
"""


@pytest.fixture
def policy():
    return Policy.parse(RULES)


@pytest.fixture
def server():
    with Loopback(respond=lambda body: "Done.") as running:
        yield running


def said(server):
    return server.bodies[-1]["messages"][-1]["content"]


def sends_receipt(body):
    return Reply("One moment.", [("send_receipt", {"to": labels_in(body)[0]})], gzip=True)


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("is_recorded_first", [False, True])
def test_the_server_and_the_log_get_the_label_and_the_tool_the_value(
    policy, server, tmp_path, way, is_recorded_first
):
    server.respond, log, client = sends_receipt, tmp_path / "calls.jsonl", way.client(server)
    if is_recorded_first:
        assert policy.protect(record(client, log), "refunds") is client
    else:
        record(policy.protect(client, "refunds"), log)
    assert way.ask(client, f"Write to {EMAIL}.") == [{"to": EMAIL}]
    line = json.loads(log.read_text())
    assert [line["request"]] == server.bodies
    assert line["agent"] == "refunds"
    assert labels_in(line["response"]) == labels_in(line["request"])
    assert EMAIL not in log.read_text()


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_a_label_for_another_tool_raises_as_itself_after_one_attempt(policy, server, way):
    server.respond = lambda body: Reply(calls=[("subscribe", {"to": [labels_in(body)[0]]})])
    with pytest.raises(PolicyError, match=r"\{kind: email, pass_to: \[send_receipt, subscribe\]\}"):
        way.ask(policy.protect(way.client(server), "refunds"), EMAIL)
    assert len(server.received) == 1


def test_a_caller_without_a_name_gets_every_agents_masks_and_no_trimming(policy, server):
    client = policy.protect(CHAT.client(server))
    messages = looked_up({"dob": DOB}, {"role": "user", "content": f"{CARD}, {DOB}"})
    CHAT.ask(client, messages)
    assert (len(server.bodies[-1]["messages"]), said(server)) == (4, "[card], [dob]")
    with recording_as(agent="faq"):
        CHAT.ask(client, messages)
    assert (len(server.bodies[-1]["messages"]), said(server)) == (1, f"[card], {DOB}")
    with recording_as(agent="unlisted"):
        CHAT.ask(client, messages)
    assert server.bodies[-1]["messages"] == messages


def test_copies_are_protected_and_clients_that_share_connections_are_not(policy, server):
    http = DefaultHttpxClient()
    client, other = (CHAT.client(server, http_client=http) for _ in range(2))
    policy.protect(client, "faq")
    for copy in (client.with_options(timeout=9).copy(), client.copy(http_client=http)):
        CHAT.ask(copy, CARD)
        assert said(server) == "[card]"
    for free in (other, policy.protect(client.with_options(), "refunds")):
        CHAT.ask(free, CARD)
        assert said(server) == CARD


def test_a_client_cannot_silently_change_its_agent(policy, server):
    client = policy.protect(policy.protect(CHAT.client(server), "faq"), "faq")
    with pytest.raises(PolicyError, match="already protected"):
        policy.protect(client, "refunds")
    with pytest.raises(TypeError, match="expected OpenAI"):
        policy.protect(object())


def test_langchains_models_and_azure_are_protected(policy, server):
    root, common = server.url.removesuffix("/v1"), {"api_key": API_KEY, "model": "a-model"}
    azure = {"azure_endpoint": root, "api_version": "2026-01-01"}
    failing, free = (ChatOpenAI(base_url=server.url, max_retries=0, **common) for _ in range(2))
    claude = ChatAnthropic(base_url=root, **common)
    for model in (AzureChatOpenAI(**azure, **common), claude):
        bound = policy.protect(model).bind_tools([{"name": "book", "parameters": {}}])
        bound.invoke(CARD)
        list(bound.stream(CARD))
    server.script(Reply("Down.", status=500))
    fallback = ChatAnthropic(base_url=root, **common)
    policy.protect(failing.with_fallbacks([fallback])).invoke(CARD)
    CHAT.ask(policy.protect(AzureOpenAI(api_key=API_KEY, **azure)), CARD)
    assert [body["messages"][0]["content"] for body in server.bodies] == ["[card]"] * 7
    free.invoke(CARD)
    assert said(server) == CARD


REFUSED = {
    "previous": lambda c: c.responses.create(model="m", input="Hi", previous_response_id="resp_1"),
    "conversation": lambda c: c.responses.create(model="m", input="Hi", conversation="conv_1"),
    "extra": lambda c: c.responses.create(model="m", input="Hi", extra_body={"conversation": "c"}),
    "background": lambda c: c.responses.create(model="m", input="Hi", background=True),
    "compact": lambda c: c.responses.compact(model="m", input=CARD),
    "items": lambda c: c.conversations.create(items=[{"role": "user", "content": CARD}]),
    "unknown": lambda c: c.post("/new/endpoint", cast_to=object, body={"text": CARD}),
    "batch": lambda c: c.batches.create(
        completion_window="24h", endpoint="/v1/responses", input_file_id="file_1"
    ),
    "tokens": lambda c: c.embeddings.create(model="m", input=[[1, 2]]),
    "socket": lambda c: c.copy().responses.connect().__enter__(),
    "realtime": lambda c: c.realtime.connect(model="m").__enter__(),
    "bytes": lambda c: c.post("/chat/completions", cast_to=object, content=CARD.encode()),
    "misshapen": lambda c: c.chat.completions.create(model="m", messages=[CARD]),
}


@pytest.mark.parametrize("call", REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_covered_is_refused_and_nothing_is_sent(policy, server, call):
    with pytest.raises(PolicyError):
        call(policy.protect(CHAT.client(server), "faq"))
    assert server.received == []


def test_the_other_endpoints_that_carry_words_are_masked_or_refused(policy, server):
    server.respond = lambda body: Reply(body={"data": [{"embedding": [1.0]}], "input_tokens": 1})
    client, claude = (policy.protect(Way(api).client(server)) for api in ("chat", "messages"))
    messages = [{"role": "user", "content": CARD}]
    client.responses.input_tokens.count(model="m", input=CARD)
    client.embeddings.create(model="m", input=[CARD])
    client.moderations.create(input=CARD)
    claude.messages.count_tokens(model="m", messages=messages)
    claude.beta.messages.count_tokens(model="m", messages=messages)
    with pytest.raises(PolicyError, match="/messages/batches"):
        claude.messages.batches.create(requests=[{"params": {"messages": messages}}])
    assert [str(body).count("[card]") for body in server.bodies] == [1] * 5
    client.models.list()
    assert server.received[-1].path == "/v1/models"


def test_an_export_protects_a_client_and_needs_only_pydantic(policy, server, tmp_path):
    for name, text in exported_files(policy).items():
        (path := tmp_path / "rules" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    app = f"""
import sys
sys.modules |= dict.fromkeys(["handoff_lens", "yaml", "regex"])  # Importing these now fails.
from rules import policy, recording_as
assert not {{"openai", "httpx2"}} & sys.modules.keys()
from openai import OpenAI
with recording_as(agent="faq"):
    policy.protect(OpenAI()).responses.create(model="m", input="{CARD} {EMAIL}")
"""
    subprocess.run([sys.executable, "-c", app], cwd=tmp_path, env=server.environment(), check=True)
    assert server.bodies[0]["input"] == f"[card] {EMAIL}"


def test_a_model_that_would_make_new_clients_is_refused(policy, server):
    options = {"base_url": server.url, "api_key": API_KEY}
    claude, field = ChatAnthropic(model="claude-sonnet-4-5", **options), ConfigurableField("t")
    for attempt in (
        lambda: policy.protect(claude.configurable_fields(temperature=field)),
        lambda: policy.protect(claude.configurable_alternatives(field, other=claude)),
        lambda: policy.protect(init_chat_model("openai:a", configurable_fields="any", **options)),
        lambda: policy.protect(claude).configurable_fields(temperature=field),
    ):
        with pytest.raises(PolicyError, match="configurable model"):
            attempt()


def test_words_stream_at_once(policy, server):
    server.script(Reply("A long answer.", hold=(hold := threading.Event())))
    client = policy.protect(CHAT.client(server, timeout=5))
    with client.chat.completions.create(model="m", messages=[], stream=True) as stream:
        assert next(filter(None, (chunk.choices[0].delta.content for chunk in stream))) == "A lon"
        hold.set()


@pytest.mark.parametrize("met", [looked_up({"dob": DOB}), f"dob: {DOB}"], ids=["result", "words"])
def test_a_value_is_remembered_for_other_agents_of_its_conversation_alone(policy, server, met):
    client = policy.protect(CHAT.client(server))
    with recording_as(conversation="ada", agent="triage"):
        CHAT.ask(client, met)
    assert DOB in said(server)
    for conversation, wanted in [("ada", "Born [dob]."), ("bob", f"Born {DOB}.")]:
        with recording_as(conversation=conversation):
            CHAT.ask(policy.protect(CHAT.client(server), "refunds"), f"Born {DOB}.")
        assert said(server) == wanted
    assert DOB.encode() not in pickle.dumps(policy)


def test_the_memory_is_bounded_and_forgets_the_idle_first(monkeypatch):
    monkeypatch.setattr(memory, "MOST_IN_ALL", 3_000)
    monkeypatch.setattr(memory, "MOST_IN_ONE", 1_500)
    kept = memory.Memory()
    for run in "abcd":
        kept.keep({"run": run}, memory.Values({(f"{run}{n}", "t.f"): None for n in range(8)}))
        kept.recall({"run": "a"})
    assert [len(kept.recall({"run": run}).met) for run in "abcd"] == [4, 0, 0, 4]


def test_hiding_gives_field_rules_a_value_inside_its_block(policy, server):
    client = policy.protect(CHAT.client(server), "refunds")
    with policy.hiding(dob=date(1984, 2, 17)), policy.hiding(dob=None):
        CHAT.ask(client, f"Born {DOB}.")
        assert said(server) == "Born [dob]."
    CHAT.ask(client, f"Born {DOB}.")
    assert said(server) == f"Born {DOB}."
    with pytest.raises(PolicyError, match="ends in dbo"), policy.hiding(dbo=DOB):
        pass


def test_conversations_at_once_keep_their_own_values(policy, server):
    server.respond = lambda body: Reply(
        calls=[("send_receipt", {"to": labels_in(body)[0], "said": body["messages"][0]["content"]})]
    )
    dates = [f"19{n}-02-17" for n in range(70, 82)]
    client, async_client = (
        policy.protect(Way(is_async=each).client(server), "refunds") for each in (False, True)
    )

    def asking(number):
        words = f"user{number}@example.com {' '.join(dates)}"
        return {"model": "m", "messages": [{"role": "user", "content": words}]}

    def in_thread(number):
        with recording_as(conversation=f"thread {number}"), policy.hiding(dob=dates[number]):
            return client.chat.completions.create(**asking(number))

    async def in_task(number):
        with recording_as(conversation=f"task {number}"), policy.hiding(dob=dates[number]):
            await asyncio.sleep(0)
            return await async_client.chat.completions.create(**asking(number))

    async def in_tasks():
        return await asyncio.gather(*map(in_task, range(12)))

    with ThreadPoolExecutor(12) as pool:
        replies = [*enumerate(pool.map(in_thread, range(12))), *enumerate(asyncio.run(in_tasks()))]
    for number, reply in replies:
        given = json.loads(reply.choices[0].message.tool_calls[0].function.arguments)
        assert given["to"] == f"user{number}@example.com"
        assert [each for each in dates if each not in given["said"]] == [dates[number]]
