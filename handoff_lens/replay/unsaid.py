"""Takes out of a log's replies what a policy now hides from their authors.

A reply cannot repeat what its author no longer sees, so later requests would not hold it either.
"""

import json
from collections.abc import Callable
from functools import partial

from ..core.bodies import messages_in, with_messages
from ..core.callers import Labels
from ..core.dialects import Json
from ..core.messages import Message, Part, read_message
from ..core.texts import with_texts
from ..policy.guard import Guard
from ..run import Exchange, Run


def masked_by(guard: Guard, caller: Labels, text: str) -> str:
    """Some words with the labels that their author saw in place of the values."""
    return str(guard.words({"input": text}, caller)["input"])


class Unsaid:
    """Give it each reply in the order sent, and it rewrites the requests that follow."""

    def __init__(self, recorded: Run) -> None:
        self._recorded = recorded
        self._tasks = {each.task for each in recorded.exchanges if each.task}
        self._rewritten: dict[str, str] = {}
        self._echoes: set[str] = set()

    def reply(self, exchange: Exchange, masked: Callable[[str], str]) -> Message:
        """The reply with its words and tasks masked. A tool's arguments are the checks' concern."""
        parts = exchange.reply.parts
        said = [part.text.strip() for part in parts if part.kind == "text"]
        tasks = [task for task in self._tasks if any(_is_in_call(task, part) for part in parts)]
        changed = {text: new for text in (*said, *tasks) if (new := masked(text)) != text}
        if not changed:
            return exchange.reply
        # Words that merely repeat the user's or a tool's may reach the next agent from there.
        given = [m for m in exchange.request.messages if m.role != "assistant"]
        heard = "\n".join(part.text for message in given for part in message.parts)
        self._echoes.update(text for text in changed if text in heard)
        self._rewritten |= changed
        return read_message(with_texts(exchange.reply.raw, partial(_replaced, changed)))

    def body(self, exchange: Exchange) -> Json:
        """The request's body, as it would be after the replies so far."""
        request = exchange.request
        if not self._rewritten:
            return request.body
        own = {text: new for text, new in self._rewritten.items() if text not in self._echoes}
        task = self._task_in(exchange)
        messages = [
            with_texts(raw, partial(_replaced, self._rewritten if is_said else own))
            for message, raw in zip(request.messages, messages_in(request.body), strict=True)
            for is_said in [message.role == "assistant" or message is task]
        ]
        return with_messages(request.body, messages)

    def _task_in(self, exchange: Exchange) -> Message | None:
        """The message that gives an agent its task, where it was called as a tool."""
        mine = (each for each in self._recorded.exchanges if each.delegation == exchange.delegation)
        first = next(mine, exchange)
        if exchange.agent != first.agent or not (first.task and first.is_tool):
            return None
        return next((each for each in first.request.messages[::-1] if each.starts_turn), None)


def _is_in_call(task: str, part: Part) -> bool:
    return part.kind == "call" and _escaped(task, is_ascii=False) in part.text


def _replaced(changes: dict[str, str], text: str) -> str:
    for old, new in changes.items():
        text = text.replace(old, new)
        # As a call's arguments and a transcript have it.
        for is_ascii in (False, True):
            text = text.replace(_escaped(old, is_ascii=is_ascii), _escaped(new, is_ascii=is_ascii))
    return text


def _escaped(text: str, *, is_ascii: bool) -> str:
    return json.dumps(text, ensure_ascii=is_ascii)[1:-1]
