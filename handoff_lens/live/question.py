"""A captured request, made fit to send to a real model."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from propcache import cached_property

from ..analysis.column import Column
from ..analysis.prices import Price, Usage
from ..analysis.tokens import count_tokens
from ..core.dialects import Json, is_anthropic
from ..core.messages import Part
from ..core.transcript import parsed
from ..request import Api, Request
from .endpoint import OPENAI, Endpoint

# These store the conversation, name its owner, or change the price or the form of the reply.
DROPPED = (
    *("store", "metadata", "user", "safety_identifier", "prompt_cache_key"),
    *("prompt_cache_retention", "stream", "stream_options", "background", "n"),
    *("service_tier", "prompt_cache_options", "web_search_options", "prediction"),
)
_REASONS = re.compile(r"\bo\d\b|gpt-(?:[5-9]|\d\d\b)(?!.*-chat)")
_FOR_SAMPLING = (
    *("temperature", "top_p", "presence_penalty", "frequency_penalty"),
    *("logprobs", "top_logprobs", "logit_bias", "stop"),
)
_FOR_REASONING = ("reasoning", "reasoning_effort", "verbosity")


@dataclass(frozen=True, eq=False)
class Question:
    """One column's request as it will be sent, or the reason that it is `skipped`."""

    column: Column
    skipped: str = ""
    api: Api = "chat"
    body: Json = field(default_factory=dict)
    estimate: Usage = field(default=Usage(0, 0))
    calls: tuple[Part, ...] = ()
    """The calls that the conversation makes in reply."""

    def is_same_call(self, reply: Sequence[Part]) -> bool:
        """Whether a reply makes these calls and no others. A delegation's query is free."""
        free = {call.name for call in self.calls} - {
            tool for tool, _ in self.column.expectations.results
        }

        def marks(parts: Sequence[Part]) -> list[tuple[str, str]]:
            calls = (part for part in parts if part.kind == "call")
            return sorted((p.name, "" if p.name in free else _sorted(p.text)) for p in calls)

        return marks(reply) == marks(self.calls)

    @cached_property
    def key(self) -> str:
        """Equal only for the same bytes from the same mode, so an answer fits nothing else."""
        return hashlib.sha256(json.dumps([self.column.mode.id, self.body]).encode()).hexdigest()


def question(column: Column, moment: str, model: str, endpoint: Endpoint) -> Question:
    if moment not in column.run.by_moment:
        return Question(column, "This column has no such request.")
    request = column.run.by_moment[moment].request
    if reason := _unfit(request):
        return Question(column, reason)
    body = {name: value for name, value in request.body.items() if name not in DROPPED}
    body = _taken_by(model, body) if model != request.model or "max_tokens" in body else body
    body["model"] = model
    # Silence may mean yes in these two cases. Elsewhere the field may be rejected.
    if request.api == "responses" or endpoint.name == OPENAI:
        body["store"] = False
    estimate = column.usage[moment]
    if model != request.model:
        estimate = replace(
            estimate, input=count_tokens(replace(request, body=body, served_by="")).total
        )
    calls = tuple(part for part in column.run.by_moment[moment].reply.parts if part.kind == "call")
    return Question(column, "", request.api, body, estimate, calls)


def cost(questions: Sequence[Question], repeats: int, price: Price) -> float:
    """Dollars, if each answer is as long as the scripted one."""
    return repeats * sum(price.cost(each.estimate) for each in questions if not each.skipped)


def _taken_by(model: str, body: Json) -> Json:
    """A request less the settings that another kind of model would refuse."""
    reasons = bool(_REASONS.search(model.lower()))
    refused = _FOR_SAMPLING if reasons else _FOR_REASONING
    kept = {name: value for name, value in body.items() if name not in refused}
    if reasons and "max_tokens" in kept:
        kept["max_completion_tokens"] = kept.pop("max_tokens")
    return kept


def _sorted(arguments: str) -> str:
    return json.dumps(parsed(arguments) or arguments.strip("{ }"), sort_keys=True).casefold()


def _unfit(request: Request) -> str:
    if is_anthropic(request.body):
        return "The recorded request is in Anthropic's format, not OpenAI's."
    if request.is_partial:
        return "The recorded request continues a conversation that its provider keeps."
    if any(tool.get("type", "function") not in ("function", "custom") for tool in request.tools):
        return "The recorded request has a hosted tool, which the provider would really run."
    return ""
