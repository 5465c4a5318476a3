"""One step of a trace, and the fields that tracers write alike."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ...core.dialects import Bill, Json
from ...core.errors import InputError
from ..decode.values import as_dict, as_list, as_name, as_records, as_text, dig, unpack
from ..messages import gemini, is_item
from ..messages.langchain_messages import is_message

Kind = Literal["agent", "tool", "model", "other"]

NO_BILL = Bill(None, None)

# What LangGraph's prebuilt agents call their own nodes.
_INNER_NODES = {"agent", "model", "tools", "call_model", "model_request"}
_INPUT_OPTIONS = ("tools", "functions", "tool_choice", "response_format", "previous_response_id")
_OUTPUT_KEYS = {"role", "choices", "generations", "object", "tool_calls", "lc", "additional_kwargs"}
_LIKE_MESSAGES = re.compile(r'"?[\[{].{0,200}"(role|messages|choices)\\?":', re.DOTALL)


@dataclass(frozen=True, eq=False)
class Span:
    """`read` gives the input and the output. A model's input is shaped like a request body."""

    id: str
    parent: str
    trace: str
    start: float
    kind: Kind
    name: str
    read: Callable[[], tuple[Any, Any]]
    agent: str = ""
    session: str = ""
    call_id: str = ""
    aside: bool = False
    """Whether the model calls in it are about the conversation, and no part of it."""
    model: str = ""
    bill: Bill = NO_BILL
    response_id: str = ""
    dropped: bool = False
    """Whether the tracer dropped some of its attributes."""
    partial: bool = False
    """Whether some of a model's messages may have gone with those."""
    input_keys: tuple[str, ...] = ()
    output_keys: tuple[str, ...] = ()
    """The attributes that seem to hold its input and its output, for notes on what was not read."""


def traced_bill(given: Any, output: Any, cached: Any = None, written: Any = None) -> Bill:
    """A bill from a tracer's counts, which may be text, and are 0 where it saw none."""
    total, read, wrote = token_count(given), token_count(cached), token_count(written) or 0
    if total is not None and (read or 0) + wrote > total:
        # The tracer passed on Anthropic's counts, where cached input is apart.
        total += (read or 0) + wrote
    return Bill(total, token_count(output), read, wrote) if total else NO_BILL


def cache_counts(usage: Json) -> tuple[int | None, int]:
    """The tokens read from the cache and written to it, however a tracer spells their keys.

    LangChain puts a service tier in front, as in `priority_cache_read`. Where it has Claude's
    writes by their lifetime, it sets their total to zero.
    """

    def counts(pattern: str) -> list[int]:
        found = (token_count(value) for key, value in usage.items() if re.search(pattern, key))
        return [count for count in found if count is not None]

    by_lifetime = sum(max(counts(lifetime), default=0) for lifetime in ("_5m", "_1h"))
    written = max([by_lifetime, *counts("cache_(creation|write)")])
    return max(counts("cache_read|cached"), default=None), written


def token_count(value: Any) -> int | None:
    digits = re.fullmatch(r"(\d{1,12})(\.0)?", str(value), re.ASCII)
    return int(digits[1]) if digits else None


def as_body(value: Any) -> Json:
    """A tracer's account of a model's input, in the shape of a request."""
    value = _unpack_messages(value)
    if isinstance(value, str):
        return {"messages": [{"role": "user", "content": value}] if value else []}
    body = gemini.as_chat_request(value if isinstance(value, dict) else {"messages": value})
    messages = as_list(body.get("messages"))
    # LangChain sends a batch, nearly always of one.
    if len(messages) == 1 and isinstance(messages[0], list) and not is_message(messages[0]):
        return {**body, "messages": messages[0]}
    return {"model": None, **body}


def sent_options(options: Any) -> Json:
    """Those of a call's parameters that add to its input, apart from the messages."""
    given = as_dict(unpack(options))
    return {key: unpack(given[key]) for key in _INPUT_OPTIONS if given.get(key)}


def as_output(value: Any) -> Any:
    """A model's output. JSON that holds no message is what the model said."""
    data = _unpack_messages(value)
    if gemini.is_response(data):
        return data
    records = as_records(data)
    if records and all(record.keys() & _OUTPUT_KEYS or is_item(record) for record in records):
        return data
    return as_text(value)


def graph_agent(metadata: Any) -> str:
    """The agent that LangGraph's metadata names: the innermost subgraph, or else the node."""
    fields = as_dict(unpack(metadata))
    path = as_name(fields.get("langgraph_checkpoint_ns")) or as_name(fields.get("langgraph_node"))
    nodes = [step.partition(":")[0] for step in path.split("|")]
    named = [node for node in nodes if node not in _INNER_NODES and not node.isdigit()]
    return as_name(fields.get("lc_agent_name")) or (named or nodes)[-1 if named else 0]


def is_aside(kind: Any, metadata: Any = None) -> bool:
    """A guardrail, or a hook of LangChain's middleware, such as the one that summarises."""
    node = as_name(dig(unpack(metadata), "langgraph_node"))
    return as_name(kind).lower().startswith("guardrail") or "Middleware." in node


def _unpack_messages(value: Any) -> Any:
    """Tracers cut long values short. What is left must not pass for somebody's words."""
    data = unpack(value)
    if isinstance(data, str) and _LIKE_MESSAGES.match(data):
        raise InputError(
            "a model's messages are not valid JSON. The tracer may have cut them short."
        )
    return data
