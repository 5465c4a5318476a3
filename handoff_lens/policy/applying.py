"""Applies one agent's rules to one request, by running their steps in order."""

import re
from collections.abc import Collection

from ..core.bodies import messages_in, tool_name, tools_in, with_messages
from ..core.dialects import Json, is_held_on_server
from .draft import Draft, DraftItem
from .errors import HELD_ON_SERVER, PolicyError
from .names import TRANSFER, is_transfer, plain_name
from .rules import ANY, Rules

_NO_RULES = Rules()
_PREVIEW = re.compile(r"(?:_use)?_preview.*")


def apply_rules(
    rules: Rules, agent: str, messages: list[Json], own_tools: Collection[str] | None = None
) -> list[Json | None]:
    """Each message as the agent may see it, in its old place, with None where it was removed."""
    if rules == _NO_RULES:
        return list(messages)
    draft = Draft(messages, rules.must_not_see)
    if rules.tools:
        own = _tools_called_by(agent, draft.items) if own_tools is None else own_tools
        _give_keys(draft.items, rules.tools, own)
    for step in rules.steps():
        step.apply(draft)
    return draft.messages()


def apply_to_body(rules: Rules, agent: str, body: Json) -> Json:
    """The same for a whole request to Chat Completions, Responses or Anthropic's Messages."""
    if rules != _NO_RULES and is_held_on_server(body):
        raise PolicyError(HELD_ON_SERVER)
    own_tools = set(map(tool_name, tools_in(body)))
    return with_messages(body, kept(apply_rules(rules, agent, messages_in(body), own_tools)))


def kept(messages: list[Json | None]) -> list[Json]:
    return [message for message in messages if message is not None]


def _give_keys(items: list[DraftItem], listed: Collection[str], own: Collection[str]) -> None:
    """Tell each call which key under `tools` applies to it."""
    # The calls of the built-in tool computer_use_preview are of the type computer_call.
    own = {*own, *(_PREVIEW.sub("", tool) for tool in own)}
    for item in items:
        for use in (*item.calls, *item.results):
            if use.tool in listed:
                use.key = use.tool
            # A transfer tells an agent that it is in charge, and may carry its task.
            elif use.tool not in own and not is_transfer(use.tool):
                use.key = ANY


def _tools_called_by(agent: str, items: list[DraftItem]) -> set[str]:
    """Where nobody says which tools an agent has, they are those that it is seen to call."""
    me, own = plain_name(agent), set()
    holder, latest = "", set[str]()
    for item in items:
        if item.original.starts_turn:
            latest = set()
        for call in item.calls:
            if transfer := TRANSFER.fullmatch(call.tool):
                holder, latest = plain_name(transfer[1]), set()
            elif plain_name(call.speaker or holder) == me:
                own.add(call.tool)
            elif not call.speaker and item.line is None:
                latest.add(call.tool)
    return own | latest
