"""Errors are recorded, secrets are not, and the recorder's own faults stay its own."""

import json
import os
import stat
from pathlib import Path

import openai
import pytest

from handoff_lens.recipes import record
from tests.loopback import API_KEY, Reply
from tests.recipes import recorder_clients as support
from tests.recipes.recorder_clients import ask, calls, plain_client, replies, said

server, log = support.server, support.log
client, async_client = support.client, support.async_client


def warnings(caplog):
    return [each.getMessage() for each in caplog.records if each.name.endswith("recorder")]


@pytest.mark.parametrize("stream", [False, True])
def test_an_http_error_reaches_both_the_app_and_the_log(server, log, client, stream):
    server.script(Reply("Too long.", status=400))
    with pytest.raises(openai.BadRequestError, match="Too long"):
        ask(client, stream=stream)
    error = {"message": "Too long.", "type": "loopback_error", "code": None, "status": 400}
    assert calls(log) == [{"request": server.bodies[0], "response": {"error": error}}]


def test_an_error_that_is_not_json_is_kept_as_text(server, log, client):
    server.script(Reply(status=502, body=b"<h1>Bad gateway</h1>"))
    with pytest.raises(openai.InternalServerError):
        ask(client)
    assert replies(log) == [{"error": {"message": "<h1>Bad gateway</h1>", "status": 502}}]


@pytest.mark.parametrize("stream", [False, True])
async def test_each_attempt_of_a_retried_call_is_a_line(server, log, async_client, stream):
    server.script(Reply("Slow down.", status=429), Reply("Oops.", status=500))
    reply = await ask(async_client.with_options(max_retries=2), stream=stream)
    if stream:
        _ = [chunk async for chunk in reply]
    *failed, last = replies(log)
    assert [each["error"]["status"] for each in failed] == [429, 500]
    assert said(last) == "Hello there."


@pytest.mark.parametrize(
    ("status", "echo"),
    [
        (401, API_KEY),
        (401, f"...{API_KEY[-4:]}"),
        (400, f"Bearer {API_KEY}"),
        (429, f"sk-loop*******{API_KEY[-4:]}"),
    ],
)
def test_a_key_echoed_in_an_error_is_not_written(server, log, client, status, echo):
    server.script(Reply(f"Incorrect API key provided: {echo}", status=status))
    with pytest.raises(openai.APIStatusError):
        ask(client)
    assert replies(log)[0]["error"]["status"] == status
    assert API_KEY[-4:] not in log.read_text("utf-8")


def test_no_header_is_written_even_where_the_conversation_quotes_it(server, log, client):
    server.script(Reply("Noted.", headers={"set-cookie": "session=SECRET"}))
    gateway = {"x-gateway-token": "SECRET-0123456789", "x-team": "SECRET"}
    ask(client, "responses", f"{API_KEY} and SECRET-0123456789", extra_headers=gateway)
    assert calls(log)[0]["request"]["input"] == "[redacted] and [redacted]"
    assert "SECRET" not in log.read_text("utf-8")


def test_a_placeholder_key_does_not_damage_the_conversation(server, log):
    ask(record(plain_client(server, api_key="ollama"), log), "responses", "Is ollama up?")
    assert calls(log)[0]["request"]["input"] == "Is ollama up?"


def test_an_ordinary_mcp_header_does_not_damage_the_conversation(log, client):
    mcp = {"type": "mcp", "headers": {"accept": "application/json"}}
    ask(client, "responses", "Send application/json.", tools=[mcp])
    assert calls(log)[0]["request"]["input"] == "Send application/json."


def test_credentials_in_the_body_are_sent_but_not_written(server, log, client):
    url = "https://me:SECRET@mcp.example/SECRET?key=SECRET"
    mcp = {"type": "mcp", "server_url": url, "authorization": "SECRET", "headers": {"k": "SECRET"}}
    policy = {"type": "allowlist", "domain_secrets": [{"domain": "a.example", "value": "SECRET"}]}
    shell = {"type": "shell", "environment": {"type": "container_auto", "network_policy": policy}}
    ask(client, "responses", tools=[mcp, shell], extra_body={"api_key": "SECRET"})
    assert server.bodies[0]["tools"] == [mcp, shell]
    assert calls(log)[0]["request"]["tools"][0] == {
        "type": "mcp",
        "server_url": "https://mcp.example",
    }
    assert "SECRET" not in log.read_text("utf-8")


def test_a_function_with_parameters_named_like_secrets_is_kept(server, log, client):
    properties = {name: {"type": "string"} for name in ("type", "headers", "api_key")}
    tool = {"type": "function", "name": "fetch", "parameters": {"properties": properties}}
    ask(client, "responses", tools=[tool])
    assert calls(log)[0]["request"] == server.bodies[0]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_a_new_log(log, client):
    ask(client)
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_unicode_line_separators_do_not_split_a_line(log, client):
    ask(client, "responses", "a\u2028b\x85c")
    assert [call["request"]["input"] for call in calls(log)] == ["a\u2028b\x85c"]


def test_half_a_line_left_by_a_crash_does_not_spoil_the_next(log, client):
    log.write_text('{"request": {"mod')
    ask(client)
    old, new = log.read_text("utf-8").splitlines()
    assert (old, said(json.loads(new)["response"])) == ('{"request": {"mod', "Hello there.")


@pytest.mark.parametrize("name", ["missing/calls.jsonl", ".", "nul\0"])
def test_an_unwritable_path_warns_once_and_the_app_goes_on(server, tmp_path, caplog, name):
    for _ in range(2):
        reply = ask(record(plain_client(server), tmp_path / name))
        assert reply.choices[0].message.content == "Hello there."
    assert len(warnings(caplog)) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_warns_once_and_the_stream_goes_on(server, caplog):
    client = record(plain_client(server), "/dev/full")
    lasts = [list(ask(client, "responses", stream=True))[-1].type for _ in range(2)]
    assert lasts == ["response.completed"] * 2
    [warning] = warnings(caplog)
    assert "No space left" in warning


def test_an_odd_body_costs_only_its_own_line(server, log, client, caplog):
    server.script(Reply(body=b'data: {"choices": [7]}\n\n'))
    assert len(list(ask(client, stream=True))) == 1
    ask(client)
    assert (len(warnings(caplog)), len(calls(log))) == (1, 1)


def test_something_that_is_no_client_is_returned_with_a_warning(log, caplog):
    assert record("openai:gpt-5.4", log) == "openai:gpt-5.4"
    assert "ChatOpenAI or ChatAnthropic, got str" in warnings(caplog)[0]


AZURE_LOGINS = {
    "api_key": ["key"],
    "key_and_key_id": ["key", "key_id"],
    "encoded_api_key": ["encoded_api_key"],
    "access_token": ["access_token"],
    "connection_string": ["connection_string"],
    "username_and_password": ["username", "password"],
}


@pytest.mark.parametrize(("kind", "fields"), AZURE_LOGINS.items())
def test_no_credential_of_an_azure_data_source_is_written(client, server, log, kind, fields):
    login = {"type": kind, **dict.fromkeys(fields, "hunter2")}
    parameters = {"index_name": "manuals", "authentication": login}
    parameters["embedding_dependency"] = {"type": "endpoint", "authentication": login}
    earlier = {"key": "hunter2", "embeddingKey": "hunter2", "connectionString": "hunter2"}
    sources = {
        "data_sources": [{"parameters": parameters}],
        "dataSources": [{"parameters": earlier}],
    }
    ask(client, extra_body=sources)
    assert "hunter2" in str(server.bodies)
    assert "hunter2" not in log.read_text("utf-8")
    assert "manuals" in log.read_text("utf-8")
