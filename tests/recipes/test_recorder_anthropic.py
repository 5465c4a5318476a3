"""Anthropic's clients, and a client whose calls cannot be seen."""

import subprocess
import sys

import pytest
from anthropic import Anthropic, AsyncAnthropic, AuthenticationError
from langchain_anthropic import ChatAnthropic
from langsmith import tracing_context
from openai import OpenAI

from handoff_lens.importers import load
from handoff_lens.recipes import record
from tests.conftest import ROOT
from tests.loopback import API_KEY, Reply
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import calls, replies

server, log = support.server, support.log

MODEL = "claude-sonnet-4-6"
ASKED = {"model": MODEL, "max_tokens": 50, "messages": [{"role": "user", "content": "Hi"}]}
REPLY = Reply("Let me look it up.", [("lookup", {"order": "Grüße 7731"})])


def options(server):
    return {"base_url": server.url.removesuffix("/v1"), "api_key": API_KEY, "max_retries": 0}


def test_a_streamed_call_is_logged_as_the_unstreamed_one(server, log):
    server.script(REPLY, REPLY)
    client = record(Anthropic(**options(server)), log)
    whole = client.messages.create(**ASKED).to_dict()
    with client.with_options(timeout=9).messages.stream(**ASKED) as stream:
        streamed = stream.get_final_message()
    assert [call["request"] for call in calls(log)] == server.bodies
    first, second = replies(log)
    assert first == whole
    content = [whole["content"][0], {**whole["content"][1], "id": streamed.content[1].id}]
    assert second == {**whole, "id": streamed.id, "content": content}


async def test_an_async_client_is_recorded_and_imports_with_its_bill(server, log):
    async with record(AsyncAnthropic(**options(server)), log) as client:
        _ = [event async for event in await client.messages.create(**ASKED, stream=True)]
    [exchange] = load(log).recorded.exchanges
    assert (exchange.reply.raw["content"], exchange.billed_tokens) == ("Hello there.", 11)


async def test_a_chat_model_is_recorded_however_it_is_called_and_no_other_is(server, log):
    model = record(ChatAnthropic(model=MODEL, **options(server)), log)
    with tracing_context(enabled=False):
        model.invoke("1")
        list(model.stream("2"))
        await model.ainvoke("3")
        _ = [chunk async for chunk in model.astream("4")]
        ChatAnthropic(model=MODEL, **options(server)).invoke("5")
    assert [call["request"] for call in calls(log)] == server.bodies[:4]
    assert {reply["content"][0]["text"] for reply in replies(log)} == {"Hello there."}


def test_keys_stay_out_of_the_log(server, log):
    server.script(Reply(f"Bad key {API_KEY}", status=401))
    mcp = {"type": "url", "name": "crm", "url": "https://crm.test/k3y", "authorization_token": "t"}
    with pytest.raises(AuthenticationError):
        record(Anthropic(**options(server)), log).beta.messages.create(**ASKED, mcp_servers=[mcp])
    assert API_KEY not in log.read_text()
    [kept] = calls(log)[0]["request"]["mcp_servers"]
    assert kept == {"type": "url", "name": "crm", "url": "https://crm.test"}


def test_the_recorder_loads_neither_anthropic_nor_a_framework():
    code = (
        "import sys, openai; from handoff_lens.recipes import record;"
        "record(openai.OpenAI(api_key='none'));"
        "print(sys.modules.keys() & {'anthropic', 'agents', 'langchain_core'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_a_client_with_x509_identity_gets_a_warning(log, caplog):
    identity = {"type": "x509", "identity_provider_id": "idp", "service_account_id": "account"}
    record(OpenAI(workload_identity=identity, base_url="https://127.0.0.1:1/v1"), log)
    assert "will not be recorded" in caplog.text and "X.509" in caplog.text
