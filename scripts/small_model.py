"""Serves a small real model on 127.0.0.1, with OpenAI's Chat Completions and tool calls.

It runs in a virtual environment of its own, which has PyTorch, so it imports nothing of ours.
"""

import argparse
import copy
import json
import re
import zlib
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from typing import Any

Json = dict[str, Any]

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
TEMPERATURE = 0.7
_MOST_TOKENS = 200
_CALL_START = '<tool_call>[{"name": "'
_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|$)", re.DOTALL)
# The model's chat template has no place for tools. It was trained on calls in this form.
_TOOLS = """

You have these tools:
<tools>{tools}</tools>

To call a tool, answer in exactly this form, with no other text:
<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>"""


def turns_of(body: Json) -> list[dict[str, str]]:
    """A request as turns of plain text, with its tools written into the instructions."""
    turns = [_turn(message) for message in body["messages"]]
    if tools := [tool["function"] for tool in body.get("tools") or ()]:
        if turns[0]["role"] != "system":
            turns.insert(0, {"role": "system", "content": ""})
        turns[0]["content"] += _TOOLS.format(tools=json.dumps(tools))
    return turns


def _turn(message: Json) -> dict[str, str]:
    role, content = message["role"], message.get("content") or ""
    if isinstance(content, list):
        content = "".join(block.get("text", "") for block in content)
    if role == "tool":
        return {"role": "user", "content": f"<tool_response>{content}</tool_response>"}
    if functions := [call["function"] for call in message.get("tool_calls") or ()]:
        calls = [{**each, "arguments": json.loads(each["arguments"])} for each in functions]
        content += f"<tool_call>{json.dumps(calls)}</tool_call>"
    return {"role": "system" if role == "developer" else role, "content": content}


def begun_for(tool_choice: object) -> str:
    """The start of the answer, which is written for the model where a request forces a call."""
    match tool_choice:
        case {"function": {"name": str(name)}}:
            return f'{_CALL_START}{name}", "arguments":'
        case "required":
            return _CALL_START
    return ""


def message_of(text: str) -> Json:
    """What the model wrote, as a message. A call that is not well formed stays text."""
    if found := _CALL.search(text):
        with suppress(ValueError, LookupError, TypeError):
            functions = [
                {"name": call["name"], "arguments": json.dumps(call.get("arguments", {}))}
                for call in json.loads(found[1])
                if isinstance(call["name"], str)
            ]
            calls = [
                {"id": f"call_{place}", "type": "function", "function": function}
                for place, function in enumerate(functions)
            ]
            if calls:
                words = text.replace(found[0], "").strip() or None
                return {"role": "assistant", "content": words, "tool_calls": calls}
    return {"role": "assistant", "content": text}


class Model:
    """Draws `samples` answers to a request in one pass, and hands them out as it is repeated."""

    def __init__(self, samples: int) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16")
        self._samples, self._end = samples, self._tokenizer.eos_token_id
        self._cache = DynamicCache()
        self._cached: list[int] = []
        self._drawn: dict[str, list[list[int]]] = {}
        self._draws: Counter[str] = Counter()

    def complete(self, body: Json) -> Json:
        begun = begun_for(body.get("tool_choice"))
        prompt = self._tokenizer.apply_chat_template(
            turns_of(body), tokenize=False, add_generation_prompt=True
        )
        tokens = self._tokenizer.encode(prompt + begun)
        most = body.get("max_tokens") or body.get("max_completion_tokens") or _MOST_TOKENS
        if len(tokens) + min(most, _MOST_TOKENS) > self._model.config.max_position_embeddings:
            raise ValueError("the request is longer than the model's context")
        key, temperature = json.dumps(body), body.get("temperature", TEMPERATURE)
        if not self._drawn.get(key):
            # Seeded by the request, so that the order of arrival changes no answer.
            seed = zlib.crc32(prompt.encode()) + self._draws[key]
            self._drawn[key] = self._draw(tokens, min(most, _MOST_TOKENS), temperature, seed)
            self._draws[key] += 1
        answer = self._drawn[key].pop(0)
        said = [token for token in answer if token != self._end]
        message = message_of(begun + self._tokenizer.decode(said))
        ending = "tool_calls" if "tool_calls" in message else "stop"
        choice = {"message": message, "finish_reason": ending if said != answer else "length"}
        usage = {"prompt_tokens": len(tokens), "completion_tokens": len(said)}
        return {"model": MODEL, "choices": [{"index": 0, **choice}], "usage": usage}

    def _draw(self, tokens: list[int], most: int, temperature: float, seed: int) -> list[list[int]]:
        import torch

        # Reading the prompt is the slow part, so what it shares with the last one is kept.
        pairs = zip(self._cached, tokens[:-1], strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        with torch.inference_mode():
            if shared < len(self._cached):
                self._cache.crop(shared - len(self._cached))
            if unread := tokens[shared:-1]:
                self._model(torch.tensor([unread]), cache=self._cache, logits_to_keep=1)
            self._cached = tokens[:-1]
            cache = copy.deepcopy(self._cache)
            cache.batch_repeat_interleave(self._samples)
            torch.manual_seed(seed)
            answers: list[list[int]] = [[] for _ in range(self._samples)]
            going, latest = answers, torch.tensor([tokens[-1:]] * self._samples)
            while going and len(going[0]) < most:
                scores = self._model(latest, cache=cache).logits[:, -1].float()
                if temperature:
                    latest = torch.multinomial((scores / temperature).softmax(-1), 1)
                else:
                    latest = scores.argmax(-1, keepdim=True)
                for answer, token in zip(going, latest.flatten().tolist(), strict=True):
                    answer.append(token)
                # An answer that has ended leaves the pass, which makes it quicker.
                rows = [row for row, answer in enumerate(going) if answer[-1] != self._end]
                if 0 < len(rows) < len(going):
                    cache.batch_select_indices(torch.tensor(rows))
                going, latest = [going[row] for row in rows], latest[rows]
        return answers


def serve(model: Model, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                status, reply = 200, model.complete(body)
            except (ValueError, LookupError, TypeError) as error:
                status, reply = 400, {"error": {"message": f"Cannot answer this: {error!r}"}}
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    # One call at a time, since each takes the whole CPU. The others wait in the queue.
    HTTPServer.request_queue_size = 128
    server = HTTPServer(("127.0.0.1", port), Handler)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any that is free")
    parser.add_argument("--samples", type=int, default=1, help="answers to draw in one pass")
    options = parser.parse_args()
    serve(Model(options.samples), options.port)
