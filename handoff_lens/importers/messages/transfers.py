"""Which calls are handoffs, to whom, and with what task."""

import re
from dataclasses import dataclass, replace

from ...core.dialects import Json, pick
from ..decode.values import as_name
from ..log import Reply, ToolCall
from .content import loose_object

_TOOL = re.compile(r"(?:transfer|hand_?off|hand_?over|delegate)(_back)?_to_(.+)", re.IGNORECASE)
_RECEIPT = re.compile(
    r"(?:successfully )?(?:transferr?ed|handed off) (?:back )?to ([^\n]{1,80}?)(?:\.\s.*|\.)?",
    re.IGNORECASE | re.DOTALL,
)
_REFUSAL = re.compile(r"\b(error|fail|cannot|can't|unable|denied|reject|invalid|not )", re.I)
_SDK_DESCRIPTION = re.compile(r"Handoff to the (.+?) agent to handle the request\.(.*)", re.DOTALL)
_GRAPH_DESCRIPTION = re.compile(r"Ask agent '(.+)' for help()")
_IGNORED = "Multiple handoffs detected"
_TASK_KEYS = ("query", "task", "task_description", "input", "request", "instructions", "prompt")
_TARGET_KEYS = ("agent_name", "agent")
# Where one tool runs any of several agents, the argument that says which.
_MEMBER_KEYS = ("subagent_type", "member_id", "coworker", *_TARGET_KEYS)
_NO_SUCH_AGENT = re.compile(r"We cannot invoke subagent|Error: invoked agent of|<tool_use_error>")
_MEMBER_HEADING = re.compile(r"Agent ([^\n:]{1,60}): $")


@dataclass(frozen=True)
class Target:
    """Whom a handoff tool names. It is `sure` if a framework's own receipt confirms it."""

    name: str
    back: bool = False
    sure: bool = False
    description: str = ""


def target_of(call: ToolCall) -> Target | None:
    """The agent that a call hands off to, if it may be a handoff at all."""
    tool = _TOOL.fullmatch(call.name)
    back = bool(tool and tool[1])
    if name := _confirmed(call):
        return Target(name, back, sure=True)
    if call.target and call.result is None:
        return Target(call.target, back)
    if tool is None or _is_person(tool[2]):
        return None
    receipt = _RECEIPT.fullmatch(call.result.text.strip()) if call.result else None
    named = as_name(pick(call.args, *_TARGET_KEYS)) if tool[2] == "agent" else ""
    name = named or (receipt[1].strip() if receipt else "") or tool[2]
    return Target(name, back, sure=bool(receipt) and _only_words(call.args))


def offered_by(tool: Json) -> Target | None:
    """The agent that a tool's definition hands off to, without the frameworks' stock wording."""
    named, description = _TOOL.fullmatch(tool["name"]), tool["description"]
    back = bool(named and named[1])
    if stock := _SDK_DESCRIPTION.fullmatch(description) or (
        named and _GRAPH_DESCRIPTION.fullmatch(description)
    ):
        return Target(stock[1], back, sure=True, description=stock[2].strip())
    if named is None or _is_person(named[2]):
        return None
    plain = not pick(tool["parameters"], "properties")
    return Target(named[2], back, sure=plain, description=description)


def with_targets(calls: tuple[ToolCall, ...], tools: tuple[Json, ...]) -> tuple[ToolCall, ...]:
    """The SDK's stock description marks a handoff of any name, where a filter hides its result."""
    called = {call.name for call in calls}
    stock = {
        tool["name"]: match[1]
        for tool in tools
        if tool["name"] in called and (match := _SDK_DESCRIPTION.fullmatch(tool["description"]))
    }
    return tuple(replace(c, target=stock[c.name]) if c.name in stock else c for c in calls)


def is_named_like_one(tool: str) -> bool:
    return bool(_TOOL.fullmatch(tool))


def is_plausible(call: ToolCall) -> bool:
    """Whether a call that nothing confirms looks like a handoff, and not like a bank transfer."""
    if call.result is None:
        return _only_words(call.args)
    return not call.args and not _REFUSAL.search(call.result.text)


def is_ignored(call: ToolCall) -> bool:
    return call.result is not None and call.result.text.startswith(_IGNORED)


def is_scripted_handback(reply: Reply) -> bool:
    """LangGraph's supervisor writes this reply itself. A replay writes it again."""
    handback = len(reply.calls) == 1 and reply.calls[0].name.startswith("transfer_back_to_")
    return handback and reply.sent is None and reply.text.startswith("Transferring back to ")


def task_of(call: ToolCall) -> tuple[str, list[str]]:
    """The query in a handoff's arguments, and the names of the other arguments."""
    texts = (key for key in _TASK_KEYS if isinstance(call.args.get(key), str))
    key = next(texts, "")
    others = [name for name in call.args if name != key and name not in _TARGET_KEYS]
    return (call.args[key] if key else ""), others


def sub_task(call: ToolCall) -> str:
    """What a `task` tool asked of a sub-agent, as in deepagents and Claude Code."""
    if call.name.lower() not in ("task", "agent") or not as_name(call.args.get("subagent_type")):
        return ""
    if call.result and _NO_SUCH_AGENT.match(call.result.text):
        return ""
    return as_name(pick(call.args, "prompt", "description"))


def description_in(listing: str, agent: str) -> str:
    """What a `task` tool's own description says of one of its agents."""
    line = re.search(rf"^\s*- {re.escape(agent)}: (.*)", listing, re.MULTILINE)
    return re.split(r" \((?:inherits your full|Tools: )", line[1])[0].strip() if line else ""


def members_of(call: ToolCall) -> list[str]:
    """The name that a call gives to each agent in its `work`. It is empty where it gives none."""
    if len(call.work) == 1:
        return [as_name(pick(call.args, *_MEMBER_KEYS))]
    result = call.result.text if call.result else ""
    last = (next((i for i in work[::-1] if isinstance(i, Reply)), Reply()) for work in call.work)
    answers = [reply.text.strip() or "\0" for reply in last]
    names = []
    for answer in answers:
        # Agno heads each answer with its member's name, and puts nothing between two answers.
        before = result.partition(answer)[0]
        for other in answers:
            before = before.rpartition(other)[2]
        heading = _MEMBER_HEADING.search(before[-100:])
        names.append(heading[1] if heading else "")
    return names


def _confirmed(call: ToolCall) -> str:
    if call.result is None or call.result.target:
        return call.result.target if call.result else ""
    receipt = (loose_object(call.result.text) if len(call.result.text) < 300 else None) or {}
    return as_name(receipt["assistant"]) if list(receipt) == ["assistant"] else ""


def _is_person(name: str) -> bool:
    return bool(re.search(r"(^|_)(humans?|live|operator|representative|user)(_|$)", name.lower()))


def _only_words(args: Json) -> bool:
    return "amount" not in args and all(isinstance(value, str) for value in args.values())
