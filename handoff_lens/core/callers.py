"""Whose call is under way: the agent, the run and the conversation, as its framework knows them.

A framework is only looked up in `sys.modules`. One that the app has not loaded is making no call.
"""

import asyncio
import inspect
import sys
import threading
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain
from types import FrameType
from typing import Any

Labels = dict[str, Any]

_by_hand: ContextVar[Labels | None] = ContextVar("recorder_labels", default=None)
# The key in an HTTP request's `extensions` for the agent that its client was protected for.
NAMED_AGENT = "handoff_lens_agent"

# What LangGraph's prebuilt agents call their own nodes.
_INNER_NODES = {"agent", "model", "tools", "call_model", "generate_structured_response"}
_HOOK_NODES = ("pre_model_hook", "post_model_hook")

_lock = threading.Lock()
_sdk_runs: weakref.WeakKeyDictionary[Any, Labels] = weakref.WeakKeyDictionary()


@contextmanager
def recording_as(
    *, agent: str | None = None, run: str | None = None, conversation: str | None = None
) -> Iterator[None]:
    """Label the calls that are made inside the block, in place of what a framework would say.

    A `run` is the work on one message of the user. What is left out stays as it was.
    """
    given = {"agent": agent, "run": run, "conversation": conversation}
    labels = {key: str(value) for key, value in given.items() if value is not None}
    token = _by_hand.set((_by_hand.get() or {}) | labels)
    try:
        yield
    finally:
        _by_hand.reset(token)


def current_labels() -> Labels:
    graph: Labels = {}
    sdk: Labels = {}
    # These read names that the frameworks may change. That must cost the labels, and not the line.
    with suppress(Exception):
        graph = _known(_graph_labels())
    with suppress(Exception):
        sdk = _known(_sdk_labels())
    # A graph's node may run an SDK agent, and then the graph's run is the one that holds it all.
    outer = {key: graph[key] for key in ("run", "conversation") if key in graph}
    return graph | sdk | outer | _known(_by_hand.get() or {})


def _known(labels: Labels) -> Labels:
    return {key: value for key, value in labels.items() if value}


def _sdk_labels() -> Labels:
    """From the open spans, which the SDK keeps even when tracing is off."""
    if "agents" not in sys.modules or not (spans := _open_spans()):
        return {}
    kinds = [span.span_data.type for span in spans]
    tools = [span.span_data.name for span in spans if span.span_data.type == "function"]
    # An agent that is a tool has a run of its own, which is part of its caller's.
    tasks = [span for span in spans if span.span_data.type == "task"]
    with _lock:
        run = _sdk_runs.setdefault(tasks[-1], {"run": uuid.uuid4().hex}) if tasks else {}
    if "memory" not in run:
        run |= _sdk_conversation(tasks[-1] if tasks else None)
    labels = {"agent": _sdk_agent(spans), "tool": tools[0] if tools else ""}
    return labels | run | {"aside": "guardrail" in kinds}


def _open_spans() -> list[Any]:
    """Innermost first."""
    spans, span = [], sys.modules["agents"].get_current_span()
    while hasattr(span, "span_data") and span not in spans:
        spans.append(span)
        span = getattr(getattr(span, "_prev_span_token", None), "old_value", None)
    return spans


def _sdk_agent(spans: list[Any]) -> str:
    for span in spans:
        if span.span_data.type == "agent":
            return str(span.span_data.name)
        if span.span_data.type in ("function", "guardrail"):
            break
    return ""


def _sdk_conversation(run_span: object) -> Labels:
    """Only the runner's own variables hold the session, and `group_id` when tracing is off."""
    group = getattr(sys.modules["agents"].get_current_trace(), "group_id", None)
    for frame in _frames() if run_span is None else chain(_frames(), _waiting_frames()):
        if not frame.f_globals.get("__name__", "").startswith("agents.run"):
            continue
        held = frame.f_locals
        if {"session", "run_config"} <= held.keys() and held.get("current_task_span") is run_span:
            session = getattr(held["session"], "session_id", None)
            own_group = getattr(held["run_config"], "group_id", None)
            memory = "app" if held["session"] is None else "session"
            return {"conversation": str(session or own_group or group or ""), "memory": memory}
    return {"conversation": str(group or "")}


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _waiting_frames() -> Iterator[FrameType]:
    """A guardrail, or a call with a time limit, has a task of its own that the runner waits for."""
    with suppress(RuntimeError):  # A thread may have no event loop.
        for task in asyncio.all_tasks():
            waiting: Any = task.get_coro()
            while frame := getattr(waiting, "cr_frame", None):
                yield frame
                waiting = waiting.cr_await


def _graph_labels() -> Labels:
    module = sys.modules.get("langchain_core.runnables.config")
    config = module.var_child_runnable_config.get() if module else None
    if not config:
        return {}
    metadata, settings = config.get("metadata") or {}, config.get("configurable") or {}
    path = metadata.get("langgraph_checkpoint_ns") or ""
    nodes = [step.partition(":")[0] for step in path.split("|") if step]
    thread = settings.get("thread_id", settings.get("session_id"))
    return {
        "agent": _graph_agent(nodes, metadata.get("lc_agent_name") or ""),
        "run": _graph_run(getattr(settings.get("__pregel_runtime"), "control", None)),
        "conversation": "" if thread is None else str(thread),
        "tool": metadata.get("lc_tool_call_id") or ("tools" if "tools" in nodes else ""),
        "aside": any(map(_is_hook, nodes)),
    }


def _graph_agent(nodes: list[str], created_as: str) -> str:
    """The name that `create_agent` was given, or else the innermost node that the user named."""
    # A call from inside a tool or a hook, such as a summariser's, is not the agent's own.
    if nodes and (nodes[-1] == "tools" or _is_hook(nodes[-1])):
        return ""
    if created_as and nodes[-1:] == ["model"]:
        return created_as
    named = (n for n in reversed(nodes) if not (n in _INNER_NODES or n.isdigit() or _is_hook(n)))
    return next(named, created_as)


def _is_hook(node: str) -> bool:
    return node in _HOOK_NODES or node.endswith(
        (".before_model", ".after_model", ".before_agent", ".after_agent")
    )


def _graph_run(control: object) -> str:
    """Each `invoke` makes one `RunControl`, and hands it to every graph inside it."""
    if control is None:
        return ""
    with _lock:
        return _id_of_run(control)


# A RunControl cannot be referred to weakly. It is tiny, so the latest ones are simply kept.
@lru_cache(maxsize=10_000)
def _id_of_run(control: object) -> str:
    return uuid.uuid4().hex
