"""What "Ask a real model" asks for one column."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..analysis.column import Column
from ..analysis.prices import Usage
from ..core.errors import InputError
from ..core.messages import Part
from ..core.transcript import parsed
from .call import LiveCall, call_for, provider_for
from .endpoint import Endpoints, Provider


@dataclass(frozen=True, eq=False)
class Question:
    """One column's `call`, or the reason that it is `skipped`."""

    column: Column
    call: LiveCall | None = None
    skipped: str = ""
    estimate: Usage = field(default=Usage(0, 0))
    expected: tuple[Part, ...] = ()
    """The tool calls that the conversation makes in reply."""

    @property
    def key(self) -> str:
        """Equal only for the same bytes from the same mode, so an answer fits nothing else."""
        return f"{self.column.mode.id} {self.call.key}" if self.call else ""

    def is_same_call(self, reply: Sequence[Part]) -> bool:
        """Whether a reply makes these calls and no others. A delegation's query is free."""
        free = {call.name for call in self.expected} - {
            tool for tool, _ in self.column.expectations.results
        }

        def marks(parts: Sequence[Part]) -> list[tuple[str, str]]:
            calls = (part for part in parts if part.kind == "call")
            return sorted((p.name, "" if p.name in free else _sorted(p.text)) for p in calls)

        return marks(reply) == marks(self.expected)


def question(
    column: Column, moment: str, models: Mapping[Provider, str], endpoints: Endpoints
) -> Question:
    """`models` names the model to ask at each provider, where it is not the request's own."""
    if moment not in column.run.by_moment:
        return Question(column, skipped="This column has no such request.")
    exchange = column.run.by_moment[moment]
    model = models.get(provider_for(exchange.request, endpoints)) or exchange.request.model
    try:
        call = call_for(exchange.request, model, endpoints)
    except InputError as error:
        return Question(column, skipped=str(error))
    estimate = Usage(call.input_tokens, column.usage[moment].output)
    expected = tuple(part for part in exchange.reply.parts if part.kind == "call")
    return Question(column, call, "", estimate, expected)


def calls_of(questions: Sequence[Question], repeats: int) -> list[LiveCall]:
    """Each question's calls, in a lane that is named by its key."""
    return [
        replace(each.call, repeat=repeat, lane=each.key)
        for each in questions
        if each.call
        for repeat in range(repeats)
    ]


def _sorted(arguments: str) -> str:
    return json.dumps(parsed(arguments) or arguments.strip("{ }"), sort_keys=True).casefold()
