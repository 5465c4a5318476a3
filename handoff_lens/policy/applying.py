"""Applies one agent's rules to one request, by running their steps in order."""

import re
from collections.abc import Collection
from functools import cache, partial

from ..core.bodies import beside_messages, messages_in, own_tools_in, with_messages
from ..core.dialects import Json, detail_of, is_held_on_server
from ..core.texts import with_other_texts
from .draft import Draft, DraftCall
from .errors import HELD_ON_SERVER, PolicyError
from .masking import masked_text
from .names import TRANSFER, is_transfer, plain_name
from .reasoning import must_open_with_thinking
from .rules import ANY, Rules
from .steps.turns import KeepTurns

_NO_RULES = Rules()
_PREVIEW = re.compile(r"(?:_use)?_preview.*|_\d{4}_?\d\d_?\d\d$")
# The names that the calls of a built-in tool have, beside its own.
_CALLED = {
    "code_execution": ("bash_code_execution", "text_editor_code_execution", "code_interpreter"),
    "programmatic_tool_calling": ("program",),
}
# Later calls rest on the tools that these have found.
_FINDS_TOOLS = ("tool_search", "mcp_list_tools")


def apply_rules(
    rules: Rules, agent: str, messages: list[Json], own_tools: Collection[str] | None = None
) -> list[Json | None]:
    """Each message as the agent may see it, in its old place, with None where it was removed."""
    if rules == _NO_RULES:
        return list(messages)
    return edited(rules, agent, messages, own_tools).messages()


def apply_to_body(rules: Rules, agent: str, body: Json) -> Json:
    """The same for a whole request to Chat Completions, Responses or Anthropic's Messages."""
    if rules == _NO_RULES:
        return dict(body)
    if is_held_on_server(body):
        raise PolicyError(HELD_ON_SERVER)
    if body.get("messages") is None and body.get("input") is None:
        # A stored prompt needs no input.
        changed = apply_to_body(rules, agent, {**body, "input": []})
        return {key: each for key, each in changed.items() if key != "input"}
    try:
        messages, rest = messages_in(body), beside_messages(body)
    except ValueError as error:
        raise PolicyError(f"A policy cannot be applied: {error}.") from None
    draft = edited(
        rules, agent, messages, own_tools_in(body), needs_thinking=must_open_with_thinking(body)
    )
    changed = with_messages(body, kept(draft.messages()))
    masked = masked_beside(rest, draft)
    return {key: each for key, each in changed.items() if key in masked or key not in rest} | masked


def edited(
    rules: Rules,
    agent: str,
    messages: list[Json],
    own_tools: Collection[str] | None,
    *,
    needs_thinking: bool = True,
) -> Draft:
    """The draft of a request after every step."""
    try:
        draft = Draft(messages, rules.must_not_see, needs_thinking=needs_thinking)
        if rules.tools:
            own = _tools_called_by(agent, rules, draft) if own_tools is None else own_tools
            _give_keys(draft, rules.tools, own)
        for step in rules.steps():
            step.apply(draft)
    except RecursionError:
        raise PolicyError("A policy cannot be applied: a message is nested too deeply.") from None
    return draft


def masked_beside(rest: Json, draft: Draft) -> Json:
    """What a request holds beside its messages, such as tools, masked as those were."""
    if not draft.secrets.rules:
        return rest
    return with_other_texts(rest, cache(partial(masked_text, secrets=draft.secrets)))


def kept(messages: list[Json | None]) -> list[Json]:
    return [message for message in messages if message is not None]


def _give_keys(draft: Draft, listed: Collection[str], own: Collection[str]) -> None:
    """Tell each call which key under `tools` applies to it."""
    # The calls of the built-in tool computer_use_preview are of the type computer_call.
    own = {*own, *(_PREVIEW.sub("", tool) for tool in own)}
    own |= {name for tool in own for name in _CALLED.get(tool, ())}
    uses = [use for item in draft.items for use in (*item.calls, *item.results)]
    made_own_calls = {use.rests_on for use in uses if use.rests_on and _is_own(use, own)}
    for use in uses:
        if use.tool in listed:
            use.key = use.tool
        elif not (_is_own(use, own) or use in made_own_calls or _is_structural(use.tool)):
            use.key = ANY


def _is_own(use: DraftCall, own: Collection[str]) -> bool:
    return use.tool in own or str(detail_of(use.source, "server_label", "server_name")) in own


def _is_structural(tool: str) -> bool:
    """A transfer tells an agent that it is in charge, and may carry its task."""
    return is_transfer(tool) or tool.startswith(_FINDS_TOOLS)


def _tools_called_by(agent: str, rules: Rules, draft: Draft) -> set[str]:
    """Where nobody says which tools an agent has, they are those that it is seen to call.

    What the rules remove shows nothing, or applying them again would give another answer.
    """
    me, own = plain_name(agent), set()
    holder, latest = "", set[str]()
    for item in draft.items[KeepTurns(rules.turns).start(draft) :]:
        if item.original.starts_turn:
            latest = set()
        for call in item.calls:
            if transfer := TRANSFER.fullmatch(call.tool):
                stays = rules.tools.get(call.tool) != "drop"
                holder, latest = plain_name(transfer[1]) if stays else "", set()
            elif plain_name(call.speaker or holder) == me:
                own.add(call.tool)
            elif not call.speaker and item.line is None:
                latest.add(call.tool)
    return own | latest
