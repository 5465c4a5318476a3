"""What the recorder's tests share."""

import json

import pytest
from openai import AsyncOpenAI, OpenAI

from handoff_lens.recipes import record
from tests.loopback import API_KEY, Loopback

APIS = ["chat", "responses"]


@pytest.fixture
def server():
    with Loopback(respond=lambda body: "Hello there.") as running:
        yield running


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.jsonl"


@pytest.fixture
def client(server, log):
    with record(plain_client(server), log) as recorded:
        yield recorded


@pytest.fixture
async def async_client(server, log):
    async with record(plain_client(server, AsyncOpenAI), log) as recorded:
        yield recorded


def plain_client(server, kind=OpenAI, **options):
    return kind(**{"base_url": server.url, "api_key": API_KEY, "max_retries": 0, **options})


def ask(client, api="chat", text="Hi", **options):
    if api == "responses":
        return client.responses.create(model="gpt-5.4", input=text, **options)
    if options.get("stream"):
        options["stream_options"] = {"include_usage": True}
    messages = [{"role": "user", "content": text}]
    return client.chat.completions.create(model="gpt-5.4", messages=messages, **options)


def lines(log):
    return [json.loads(line) for line in log.read_text("utf-8").splitlines()]


def calls(log):
    return [{"request": line["request"], "response": line["response"]} for line in lines(log)]


def replies(log):
    return [call["response"] for call in calls(log)]


def said(response):
    if "choices" in response:
        return response["choices"][0]["message"]["content"]
    return response["output"][0]["content"][0]["text"]
