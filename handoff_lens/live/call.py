"""A captured request, made fit to send to a real model."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, replace
from typing import Literal

from propcache import cached_property

from ..analysis.tokens import count_tokens
from ..core.dialects import Json, is_anthropic
from ..core.errors import InputError
from ..request import Request
from .endpoint import OPENAI, Endpoint, Endpoints, Provider

Format = Literal["chat", "responses", "anthropic"]

# These store the conversation, name its owner, or change the price or the form of the reply.
DROPPED = (
    *("store", "metadata", "user", "safety_identifier", "prompt_cache_key"),
    *("prompt_cache_retention", "stream", "stream_options", "background", "n"),
    *("service_tier", "prompt_cache_options", "web_search_options", "prediction"),
    *("anthropic_version", "speed"),
)
_REASONS = re.compile(r"\bo\d\b|gpt-(?:[5-9]|\d\d\b)(?!.*-chat)")
_FOR_SAMPLING = (
    *("temperature", "top_p", "presence_penalty", "frequency_penalty"),
    *("logprobs", "top_logprobs", "logit_bias", "stop"),
)
_FOR_REASONING = ("reasoning", "reasoning_effort", "verbosity")
_OUTPUT_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_tokens")
# Anthropic takes no request without a limit, and some logs leave it out.
_ANTHROPIC_OUTPUT = 4096


@dataclass(frozen=True, eq=False)
class LiveCall:
    """One body, exactly as it will be sent, and where to."""

    endpoint: Endpoint
    format: Format
    body: Json
    input_tokens: int
    """By our own count."""
    repeat: int = 0
    """Calls that differ only in this are asked, and stored, apart."""
    lane: str = ""
    """Calls in one lane take turns, and never wait for those of another."""

    @property
    def model(self) -> str:
        return str(self.body["model"])

    @property
    def most_output(self) -> int | None:
        """The most tokens that the answer can have, if the body sets a limit."""
        return _output_limit(self.body)

    @cached_property
    def key(self) -> str:
        """Equal only for the same address, model, body and repeat."""
        named = [self.endpoint.address(self.format), self.body, self.repeat]
        return hashlib.sha256(json.dumps(named).encode()).hexdigest()


def provider_for(request: Request, endpoints: Endpoints) -> Provider:
    """Whose API takes this request."""
    if is_anthropic(request.body):
        return "anthropic"
    # Plain words are the same in both formats. Then the model tells, if there is a way to ask it.
    is_plain = not request.tools and all(m.role in ("user", "assistant") for m in request.messages)
    is_claude = request.api == "chat" and request.model.startswith("claude")
    return "anthropic" if is_plain and is_claude and "anthropic" in endpoints else "openai"


def call_for(
    request: Request, model: str, endpoints: Endpoints, most_output: int | None = None
) -> LiveCall:
    """The call that asks `model` this request. Raises InputError if it cannot be repeated.

    `most_output` limits the answer's tokens, which a budget needs.
    """
    _check_repeatable(request)
    provider = provider_for(request, endpoints)
    if provider not in endpoints:
        owner, names = ("OpenAI", "OPENAI") if provider == "openai" else ("Anthropic", "ANTHROPIC")
        raise InputError(
            f"The request is in {owner}'s format. Set {names}_API_KEY or {names}_BASE_URL."
        )
    endpoint = endpoints[provider]
    body = {name: value for name, value in request.body.items() if name not in DROPPED}
    if provider == "anthropic":
        body.setdefault("max_tokens", _ANTHROPIC_OUTPUT)
    elif model != request.model or "max_tokens" in body:
        body = _taken_by(model, body)
    body["model"] = model
    # Silence may mean yes in these two cases. Elsewhere the field may be rejected.
    if request.api == "responses" or endpoint.name == OPENAI:
        body["store"] = False
    tokens = count_tokens(replace(request, body=body, served_by="")).total
    call = LiveCall(endpoint, "anthropic" if provider == "anthropic" else request.api, body, tokens)
    return replace(call, body=_limited(call, most_output)) if most_output else call


def _check_repeatable(request: Request) -> None:
    if request.is_partial:
        raise InputError("The recorded request continues a conversation that its provider keeps.")
    kinds = {tool.get("type") or "function" for tool in request.tools}
    if kinds - {"function", "custom"} or request.body.get("mcp_servers"):
        raise InputError(
            "The recorded request has a hosted tool, which the provider would really run."
        )


def _reasons(model: str) -> bool:
    return bool(_REASONS.search(model.lower()))


def _taken_by(model: str, body: Json) -> Json:
    """A request less the settings that another kind of model would refuse."""
    refused = _FOR_SAMPLING if _reasons(model) else _FOR_REASONING
    kept = {name: value for name, value in body.items() if name not in refused}
    if _reasons(model) and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept.pop("max_tokens")
    return kept


def _output_limit(body: Json) -> int | None:
    limits = (body.get(name) for name in _OUTPUT_LIMITS)
    return max((each for each in limits if isinstance(each, int) and each > 0), default=None)


def _limited(call: LiveCall, most: int) -> Json:
    """The body with a limit on its answer, under the name that its server heeds."""
    match call.body.get("thinking"):
        case {"budget_tokens": int(thinking)}:
            # Anthropic refuses a limit that leaves no room after the thinking.
            most += thinking
    if call.format == "responses":
        name = "max_output_tokens"
    elif call.format == "chat" and (_reasons(call.model) or "max_completion_tokens" in call.body):
        name = "max_completion_tokens"
    else:
        name = "max_tokens"
    others = {key: value for key, value in call.body.items() if key not in _OUTPUT_LIMITS}
    return {**others, name: min(most, call.most_output or most)}
