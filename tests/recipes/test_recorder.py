"""Which calls the recorder writes, and for whom."""

import asyncio
import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest
from agents import Agent, OpenAIProvider, RunConfig, Runner
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from openai import AsyncOpenAI

from handoff_lens.recipes import record
from tests.loopback import API_KEY, Reply
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import APIS, ask, calls, plain_client, replies, said

server, log = support.server, support.log
client, async_client = support.client, support.async_client


@pytest.fixture(autouse=True)
def no_trace_export():
    with tracing_context(enabled=False):
        yield


def chat_model(server, **options):
    return ChatOpenAI(model="gpt-5.4", base_url=server.url, api_key=API_KEY, **options)


@pytest.mark.parametrize("gzip", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_line_holds_the_two_bodies(server, log, client, api, gzip):
    server.script(Reply("Grüße", gzip=gzip))
    reply = ask(client, api)
    assert calls(log) == [{"request": server.bodies[0], "response": reply.to_dict()}]
    assert "Grüße" in log.read_text("utf-8")


@pytest.mark.parametrize("api", APIS)
async def test_an_async_client_is_recorded(server, log, async_client, api):
    reply = await ask(async_client, api)
    assert calls(log) == [{"request": server.bodies[0], "response": reply.to_dict()}]


@pytest.mark.parametrize("api", APIS)
async def test_a_chat_model_is_recorded_however_it_is_called(server, log, api):
    model = chat_model(server, use_responses_api=api == "responses")
    assert record(model, log) is model
    model.invoke("1")
    list(model.stream("2"))
    await model.ainvoke("3")
    _ = [chunk async for chunk in model.astream("4")]
    assert [call["request"] for call in calls(log)] == server.bodies
    assert [said(reply) for reply in replies(log)] == ["Hello there."] * 4


@pytest.mark.parametrize("api", APIS)
async def test_a_streamed_agents_sdk_run_is_recorded(log, async_client, api):
    provider = OpenAIProvider(openai_client=async_client, use_responses=api == "responses")
    config = RunConfig(model_provider=provider, tracing_disabled=True)
    result = Runner.run_streamed(Agent(name="greeter"), "Hi", run_config=config)
    _ = [event async for event in result.stream_events()]
    assert [said(reply) for reply in replies(log)] == [result.final_output]


def test_a_model_with_bound_tools_is_recorded(server, log):
    tool = {"name": "lookup", "parameters": {"type": "object", "properties": {}}}
    record(chat_model(server).bind_tools([tool]), log).invoke("Hi")
    assert len(calls(log)) == 1


def test_a_model_that_was_given_its_client_is_recorded(server, log):
    record(chat_model(server, client=plain_client(server).chat.completions), log).invoke("Hi")
    assert len(calls(log)) == 1


def test_models_that_share_an_http_client_keep_to_their_own_logs(server, log, tmp_path):
    first, second, unrecorded = (chat_model(server) for _ in range(3))
    assert first.root_client._client is unrecorded.root_client._client
    record(first, log).invoke("first")
    record(second, tmp_path / "second").invoke("second")
    unrecorded.invoke("private")
    assert [call["request"] for call in calls(log)] == server.bodies[:1]
    assert [call["request"] for call in calls(tmp_path / "second")] == server.bodies[1:2]


def test_collecting_a_recorded_model_leaves_the_shared_connection_open(server, log):
    def socket_of(model):
        raw = model.client.with_raw_response.create(model="gpt-5.4", messages=[])
        return raw.http_response.extensions["network_stream"]

    other = chat_model(server)
    before = socket_of(other)
    record(chat_model(server), log).invoke("Hi")
    gc.collect()
    assert socket_of(other) is before


def test_recording_twice_writes_each_call_once(log, client):
    ask(record(client, log))
    assert len(calls(log)) == 1


def test_recording_again_moves_the_log(log, client, tmp_path):
    ask(record(client, tmp_path / "next"))
    assert len(calls(tmp_path / "next")) == 1
    assert not log.exists()


def test_a_copy_with_other_options_is_recorded_too(log, client):
    ask(client.with_options(timeout=30))
    assert len(calls(log)) == 1


def test_the_request_is_the_same_with_and_without_recording(server, client):
    ask(plain_client(server))
    ask(client)
    assert server.received[0] == server.received[1]


def test_the_response_still_tells_its_elapsed_time(client):
    raw = ask(client.with_raw_response)
    assert raw.elapsed.total_seconds() >= 0


def test_the_apps_own_hook_still_runs_and_may_read_the_body(server, log):
    seen = []
    http = httpx2.Client(event_hooks={"response": [lambda response: seen.append(response.read())]})
    server.script(Reply("Packed.", gzip=True))
    ask(record(plain_client(server, http_client=http), log))
    assert (len(seen), said(replies(log)[0])) == (1, "Packed.")


async def test_clients_of_the_older_httpx_are_recorded(server, log):
    list(ask(record(plain_client(server, http_client=httpx.Client()), log), stream=True))
    async with plain_client(server, AsyncOpenAI, http_client=httpx.AsyncClient()) as older:
        await ask(record(older, log))
    assert [said(reply) for reply in replies(log)] == ["Hello there."] * 2


def test_other_endpoints_are_ignored(server, log, client):
    server.script(*[Reply(body={"data": [{"embedding": [0.5]}]})] * 4)
    client.models.list()
    client.chat.completions.list()
    client.embeddings.create(model="text-embedding-3-small", input="Hi")
    client.responses.input_tokens.count(model="gpt-5.4", input="Hi")
    assert len(server.received) == 4
    assert not log.exists()


def test_a_redirected_call_is_one_line(server, log, client):
    server.script(Reply(status=307, headers={"location": f"{server.url}/new/chat/completions"}))
    ask(client)
    assert [call["request"] for call in calls(log)] == server.bodies[1:]


def test_the_log_stays_put_when_the_app_changes_directory(server, log, monkeypatch):
    monkeypatch.chdir(log.parent)
    client = record(plain_client(server))
    (log.parent / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    ask(client)
    assert len(calls(log)) == 1


def test_calls_from_many_threads_are_whole_and_paired(server, log, client):
    server.respond = lambda body: body["input"][:8]
    texts = [f"{number:08}" * 5000 for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: list(ask(client, "responses", text, stream=True)), texts))
    pairs = sorted((call["request"]["input"], said(call["response"])) for call in calls(log))
    assert pairs == [(text, text[:8]) for text in texts]


async def test_concurrent_async_streams_are_paired(server, log, async_client):
    async def read(text):
        return [event async for event in await ask(async_client, "responses", text, stream=True)]

    server.respond = lambda body: body["input"]
    texts = [f"Question {number:02}" for number in range(12)]
    await asyncio.gather(*map(read, texts))
    pairs = sorted((call["request"]["input"], said(call["response"])) for call in calls(log))
    assert pairs == [(text, text) for text in texts]


def test_importing_the_recorder_loads_no_framework_and_little_else_of_ours():
    code = "import sys; from handoff_lens.recipes import record; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {name for name in loaded if name.startswith("handoff_lens") and "recorder" not in name}
    assert {name.removeprefix("handoff_lens") for name in ours} == {
        "",
        ".recipes",
        ".core",
        ".core.callers",
        ".core.clients",
    }
    assert not [name for name in loaded if name.startswith(("agents", "langchain", "langgraph"))]
