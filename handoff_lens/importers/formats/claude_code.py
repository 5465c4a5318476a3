"""Claude Code's session logs and its `stream-json` output, with their sub-agents."""

from dataclasses import replace
from functools import partial
from typing import Any

from ...core import limits
from ...core.dialects import Json, pick
from ...core.errors import InputError, too_deep
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig
from ..log import Found, Item, Log, Notes, Reply, Setup, ToolCall
from ..messages import label_of, read_messages
from ..messages.transfers import sub_task

NAME = "Claude Code logs"
NAMES = (NAME,)

_FIRST_RECORDS = 200
_OWN_LINES = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_LEFT_OUT = "Lines that are no part of the conversation were left out"
_Chain = list[Json]


def find(data: Any) -> list[Found]:
    if not is_log(data):
        return []
    sessions: dict[str, dict[object, Json]] = {}
    for number, line in enumerate(filter(_is_line, data)):
        # A session that was resumed may repeat lines.
        whole = {**line, "message": as_dict(line.get("message"))}
        sessions.setdefault(session_of(line), {})[as_name(line.get("uuid")) or number] = whole
    listed = [list(lines.values()) for lines in sessions.values()]
    return [Found(NAME, _label(lines), partial(_read, lines)) for lines in listed]


def is_log(data: Any) -> bool:
    first = as_list(data)[:_FIRST_RECORDS]
    return any(_is_line(line) and as_dict(line.get("message")) for line in first)


def session_of(line: Any) -> str:
    return as_name(pick(line, "sessionId", "session_id"))


def _is_line(line: Any) -> bool:
    is_said = dig(line, "type") in ("user", "assistant")
    return bool(is_said) and bool(session_of(line) or "parentUuid" in line)


def _label(lines: _Chain) -> str:
    return label_of([line["message"] for line in lines[:50] if not pick(line, *_OWN_LINES)])


def _read(lines: _Chain) -> Log:
    notes = Notes()
    notes.add("A Claude Code log holds no instructions or tool definitions, and so no requests")
    chains = _chains(lines)
    if "" not in chains:
        notes.add("This is a sub-agent's own file. Name its session's file to see the delegation")
    main = _kept(chains.pop("" if "" in chains else next(iter(chains))), notes)
    if not any(map(_prompt, main)):
        raise InputError(
            "this Claude Code log has no message of the user's, which stream-json output leaves "
            "out. Use the session's file in ~/.claude/projects."
        )
    sub_agents = _SubAgents([_kept(chain, notes) for chain in chains.values()], lines, notes)
    items = sub_agents.items(main)
    for run in sub_agents.unclaimed.values():
        for line in run:
            notes.count(
                "Sub-agents' lines that no task asks for were left out", "isSidechain", id(line)
            )
    return Log(items, notes)


def _chains(lines: _Chain) -> dict[str, _Chain]:
    """The lines of each sub-agent, and under "" those of the main agent."""
    chains: dict[str, _Chain] = {}
    homes: dict[str, str] = {}
    last = ""
    for line in lines:
        home = as_name(line.get("parent_tool_use_id"))
        if line.get("isSidechain"):
            # Older versions name no agent, and link each line to the one before it.
            parent = as_name(line.get("parentUuid"))
            linked = (homes.get(parent) or last) if parent else ""
            home = last = as_name(line.get("agentId")) or linked or f"line {id(line)}"
        homes[as_name(line.get("uuid"))] = home
        chains.setdefault(home, []).append(line)
    return chains


def _kept(chain: _Chain, notes: Notes) -> _Chain:
    """Without Claude Code's own lines, and the branches that the user went back on."""
    kept: _Chain = []
    branches: dict[str, int] = {}
    for line in chain:
        key = next((key for key in _OWN_LINES if line.get(key)), "")
        if not line["message"]:
            key = "without a message"
        if key or line["message"].get("model") == "<synthetic>":
            notes.count(_LEFT_OUT, key or "<synthetic>", id(line))
            continue
        if _prompt(line) and (parent := as_name(line.get("parentUuid"))):
            start = branches.setdefault(parent, len(kept))
            for undone in kept[start:]:
                notes.count("Lines that the user rewound were left out", "parentUuid", id(undone))
            del kept[start:]
        kept.append(line)
    return kept


def _prompt(line: Json) -> str:
    """The words of a user's line. A tool's result has none."""
    blocks = _blocks(line["message"])
    if line["type"] != "user" or any(block.get("type") == "tool_result" for block in blocks):
        return ""
    return "\n".join(as_text(block.get("text")) for block in blocks).strip()


def _blocks(message: Json) -> list[Json]:
    content = message.get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_records(content)


def _messages(chain: _Chain) -> list[Json]:
    """Each block of a reply has a line of its own, and results may come between them."""
    messages, replies = [], dict[str, Json]()
    for line in chain:
        message, reply_id = line["message"], as_name(line["message"].get("id"))
        blocks = list(map(_with_agent, _blocks(message)))
        if line["type"] == "assistant" and reply_id in replies:
            earlier = replies[reply_id]["content"]
            earlier += [block for block in blocks if block not in earlier[-50:]]
            continue
        messages.append({**message, "role": line["type"], "content": blocks})
        if line["type"] == "assistant" and reply_id:
            replies[reply_id] = messages[-1]
    return messages


def _with_agent(block: Json) -> Json:
    """A task that names no agent goes to Claude Code's default one."""
    if block.get("name") in ("Task", "Agent") and dig(block, "input", "prompt"):
        return {**block, "input": {"subagent_type": "general-purpose", **block["input"]}}
    return block


class _SubAgents:
    """Puts the work of each sub-agent into the call that asked for it."""

    def __init__(self, chains: list[_Chain], lines: _Chain, notes: Notes) -> None:
        self._notes = notes
        blocks = [(line, block) for line in lines for block in _blocks(line["message"])]
        tasks = {as_name(dig(block, "input", "prompt")) for _, block in blocks} - {""}
        self._agent_of = {
            as_name(block["tool_use_id"]): as_name(dig(line, "toolUseResult", "agentId"))
            for line, block in blocks
            if "tool_use_id" in block
        }
        runs: list[_Chain] = []
        for chain in chains:
            for number, line in enumerate(chain):
                # A sub-agent that is resumed goes on in the same file.
                if number == 0 or _prompt(line) in tasks:
                    runs.append([])
                runs[-1].append(line)
        self.unclaimed = {id(run): run for run in runs}
        self._index: dict[tuple[str, str], list[_Chain]] = {}
        for run in runs:
            owner, task = as_name(pick(run[0], "parent_tool_use_id", "agentId")), _prompt(run[0])
            for key in {(owner, task), (owner, ""), ("", task)}:
                self._index.setdefault(key, []).append(run)

    def items(self, chain: _Chain, depth: int = 0) -> list[Item]:
        if 2 * depth > limits.NESTING:
            raise too_deep()
        items = read_messages(_messages(chain), self._notes)
        for at, item in enumerate(items):
            if isinstance(item, Reply):
                items[at] = replace(item, calls=tuple(self._filled(c, depth) for c in item.calls))
        model = next(filter(None, (as_name(line["message"].get("model")) for line in chain)), "")
        first = next((at for at, item in enumerate(items) if isinstance(item, Reply)), 0)
        return [*items[:first], Setup(model=model), *items[first:]] if model else items

    def _filled(self, call: ToolCall, depth: int) -> ToolCall:
        if not (task := sub_task(call)):
            return call
        owners = (call.id, self._agent_of.get(call.id, ""))
        # Its own run with this task, else its own, else any run with this task.
        keys = [(owner, words) for words in (task, "") for owner in owners if owner] + [("", task)]
        free = (
            run for key in keys for run in self._index.get(key, ()) if id(run) in self.unclaimed
        )
        if (run := next(free, None)) is None:
            return call
        del self.unclaimed[id(run)]
        if not _prompt(run[0]):
            run = [{"type": "user", "message": {"content": task}}, *run]
        return replace(call, work=(tuple(self.items(run, depth + 1)),))
