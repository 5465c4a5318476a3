"""One way to call each client and API of a protected app, sync or async, streamed or not."""

import asyncio
import json
import re
import ssl
from dataclasses import dataclass

import anthropic
import httpx2
import openai

from tests.loopback import API_KEY

TAGGED = re.compile(r"\[\w+_[a-z]{10}\]")
# Loading certificates takes longer than a test, and the loopback has none.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@dataclass(frozen=True)
class Way:
    api: str = "chat"
    is_async: bool = False
    is_streamed: bool = False

    def __str__(self):
        return f"{self.api}{'-async' * self.is_async}{'-streamed' * self.is_streamed}"

    def client(self, server, **options):
        http = (httpx2.AsyncClient if self.is_async else httpx2.Client)(
            headers={"connection": "close"}, verify=_TLS, trust_env=False
        )
        if self.api == "messages":
            kind = anthropic.AsyncAnthropic if self.is_async else anthropic.Anthropic
            url = server.url.removesuffix("/v1")
        else:
            kind, url = openai.AsyncOpenAI if self.is_async else openai.OpenAI, server.url
        return kind(**{"base_url": url, "api_key": API_KEY, "http_client": http, **options})

    def ask(self, client, text, **options):
        """The arguments of each call in the reply, as the library's own helpers assemble them."""
        messages = [{"role": "user", "content": text}] if isinstance(text, str) else text
        if self.api == "responses":
            resource, options = client.responses, {"input": messages, **options}
        else:
            resource = client.chat.completions if self.api == "chat" else client.messages
            options = {"messages": messages, "max_tokens": 99, **options}
        options["model"] = "a-model"
        if self.is_async:
            return self._arguments(asyncio.run(self._ask_async(resource, options)))
        if not self.is_streamed:
            return self._arguments(resource.create(**options))
        with resource.stream(**options) as stream:
            return self._arguments(self._final(stream))

    async def _ask_async(self, resource, options):
        if not self.is_streamed:
            return await resource.create(**options)
        async with resource.stream(**options) as stream:
            return await self._final(stream)

    def _final(self, stream):
        name = {"chat": "completion", "responses": "response", "messages": "message"}[self.api]
        return getattr(stream, f"get_final_{name}")()

    def _arguments(self, reply):
        if self.api == "messages":
            return [block.input for block in reply.content if block.type == "tool_use"]
        if self.api == "responses":
            return [json.loads(i.arguments) for i in reply.output if i.type == "function_call"]
        return [json.loads(c.function.arguments) for c in reply.choices[0].message.tool_calls or []]


CHAT = Way()
WAYS = [
    Way(api, is_async, is_streamed)
    for api in ("chat", "responses", "messages")
    for is_async in (False, True)
    for is_streamed in (False, True)
]


def labels_in(body):
    return TAGGED.findall(json.dumps(body))


def looked_up(result, *later):
    """Chat messages in which `lookup` gave `result`."""
    call = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
    return [
        {"role": "user", "content": "Look me up."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
        *later,
    ]
