"""Streams reach the app as they arrive, and the log as ordinary responses."""

import asyncio
import gc
import json
import subprocess
import sys
import threading

import openai
import pytest

from tests.loopback import Reply
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import APIS, ask, replies, said

server, log = support.server, support.log
client, async_client = support.client, support.async_client

TWO_CALLS = [("lookup", {"id": "7731"}), ("book", {"address": "Große Straße 18"})]


def has_text(event):
    if hasattr(event, "choices"):
        return bool(event.choices and event.choices[0].delta.content)
    return event.type == "response.output_text.delta"


def raw_stream(*events, end="\n\n"):
    return Reply(body="".join(f"data: {json.dumps(event)}{end}" for event in events).encode())


def chunk(index=0, **delta):
    return {"id": "chatcmpl-1", "choices": [{"index": index, "delta": delta}]}


@pytest.mark.parametrize("gzip", [False, True])
@pytest.mark.parametrize("text", ["", "One moment, bitte schön."])
@pytest.mark.parametrize("api", APIS)
def test_a_stream_is_written_as_the_unstreamed_response(server, log, client, api, text, gzip):
    server.script(*[Reply(text, TWO_CALLS, gzip=gzip)] * 2)
    ask(client, api)
    # The server numbers its ids by the requests that it has received.
    server.received.clear()
    list(ask(client, api, stream=True))
    whole, assembled = replies(log)
    assert assembled == whole
    assert assembled["usage"]["total_tokens"] == 18


@pytest.mark.parametrize("api", APIS)
def test_the_app_gets_text_before_the_server_has_finished(server, log, client, api):
    hold = threading.Event()
    server.script(Reply("Hello there.", hold=hold))
    stream = ask(client, api, stream=True, timeout=20)
    next(filter(has_text, stream))
    assert not log.exists()
    hold.set()
    list(stream)
    assert said(replies(log)[0]) == "Hello there."


@pytest.mark.parametrize("gzip", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_stream_closed_early_is_written_as_far_as_it_came(server, log, client, api, gzip):
    server.script(Reply("Hello there.", hold=threading.Event(), gzip=gzip))
    with ask(client, api, stream=True, timeout=20) as stream:
        next(filter(has_text, stream))
    [reply] = replies(log)
    assert said(reply) == "Hello"
    if api == "chat":
        assert reply["choices"][0]["finish_reason"] is None
    else:
        assert reply["status"] == "incomplete"


@pytest.mark.parametrize("api", APIS)
async def test_a_cancelled_async_stream_is_written(server, log, async_client, api):
    async def read():
        async for event in await ask(async_client, api, stream=True, timeout=20):
            if has_text(event):
                asyncio.current_task().cancel()

    server.script(Reply("Hello there.", hold=threading.Event()))
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(read())
    assert [said(reply) for reply in replies(log)] == ["Hello"]


def test_a_stream_dropped_unread_is_written_as_an_error(log, client):
    ask(client, stream=True)
    gc.collect()
    assert "cut short" in replies(log)[0]["error"]["message"]


def test_a_stream_still_open_at_exit_is_written(server, log):
    code = (
        "import openai, sys; from handoff_lens.recipes import record;"
        "client = record(openai.OpenAI(), sys.argv[1]);"
        "stream = client.responses.create(model='m', input='Hi', stream=True);"
        "next(event for event in stream if event.type.endswith('delta'))"
    )
    server.script(Reply("Hello there.", hold=threading.Event()))
    subprocess.run([sys.executable, "-c", code, log], env=server.environment(), check=True)
    assert [said(reply) for reply in replies(log)] == ["Hello"]


def test_an_error_in_the_middle_of_a_stream_is_the_response(server, log, client):
    server.script(raw_stream(chunk(content="Hel"), {"error": {"message": "Overloaded."}}))
    with pytest.raises(openai.APIError, match="Overloaded"):
        list(ask(client, stream=True))
    assert replies(log) == [{"error": {"message": "Overloaded."}}]


def test_several_choices_are_kept_apart(server, log, client):
    chunks = [chunk(1, content="B"), chunk(0, content="A"), chunk(1, content="b")]
    server.script(raw_stream(*chunks, end="\r\n\r\n: keep-alive\r\n\r\n"))
    list(ask(client, stream=True))
    assert [choice["message"]["content"] for choice in replies(log)[0]["choices"]] == ["A", "Bb"]


def test_calls_without_an_index_and_a_repeated_role_are_understood(server, log, client):
    pieces = [("a", '{"x"'), ("a", ":1}"), ("b", "{}")]
    deltas = [{"id": id_, "function": {"name": "f", "arguments": text}} for id_, text in pieces]
    server.script(raw_stream(*(chunk(role="assistant", tool_calls=[each]) for each in deltas)))
    list(ask(client, stream=True))
    message = replies(log)[0]["choices"][0]["message"]
    assert message["role"] == "assistant"
    assert [call["function"] for call in message["tool_calls"]] == [
        {"name": "f", "arguments": '{"x":1}'},
        {"name": "f", "arguments": "{}"},
    ]


def test_an_emoji_split_between_chunks_is_whole_again(server, log, client):
    server.script(raw_stream(chunk(content="\ud83d"), chunk(content="\ude00")))
    list(ask(client, stream=True))
    assert said(replies(log)[0]) == "😀"


def test_output_missing_from_the_final_event_is_taken_from_the_items(server, log, client):
    item = {"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"}
    done = {"type": "response.output_item.done", "output_index": 0, "item": item}
    final = {"type": "response.completed", "response": {"status": "completed", "output": []}}
    server.script(raw_stream(done, final))
    list(ask(client, "responses", stream=True))
    assert replies(log) == [{"object": "response", "status": "completed", "output": [item]}]
