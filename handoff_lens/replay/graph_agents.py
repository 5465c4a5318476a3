"""LangChain models, tools and messages for a scenario."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import httpx2
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.tracers.context import tracing_v2_callback_var
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from pydantic import SecretStr

from ..core.dialects import Json
from ..scenario import Scenario
from .cast import Member
from .wire import API_KEY, BASE_URL, Wire


class _ScriptedTool(BaseTool):
    """Answers by call id, since one tool may give two results for the same arguments."""

    results: Any

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> ToolMessage:
        return ToolMessage(self.results[input["id"]], name=self.name, tool_call_id=input["id"])

    def _run(self, **arguments: Any) -> str:
        raise RuntimeError("a replay runs asynchronously")


@contextmanager
def untraced() -> Iterator[None]:
    """Send no trace, whatever the environment says."""
    # With a retired switch such as LANGCHAIN_TRACING set, LangChain raises unless it has a tracer.
    retired = any(map(os.environ.get, ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")))
    deaf: Any = BaseCallbackHandler() if retired else None
    token = tracing_v2_callback_var.set(deaf)
    try:
        with tracing_context(enabled=False):
            yield
    finally:
        tracing_v2_callback_var.reset(token)


def agent_for(wire: Wire, member: Member, routing: Sequence[BaseTool] = (), **options: Any) -> Any:
    return create_agent(
        model_for(wire, member),
        [*tools_for(wire, member), *routing],
        system_prompt=member.agent.instructions or None,
        name=member.handle,
        **options,
    )


def model_for(wire: Wire, member: Member, *, summarises: bool = False) -> ChatOpenAI:
    """An agent's model, or that of its summariser."""
    transport = wire.transport(member.name, summarises=summarises)
    model = ChatOpenAI(
        model=wire.settings.model_of(member.name),
        use_responses_api=wire.settings.api == "responses",
        api_key=SecretStr(API_KEY),
        base_url=BASE_URL,
        max_retries=0,
        extra_body=None if summarises else _output_format(wire, member),
        # Left unset, these are read from the environment.
        openai_proxy=None,
        output_version="responses/v1" if wire.settings.api == "responses" else "v0",
        http_client=httpx2.Client(transport=transport, trust_env=False),
        http_async_client=httpx2.AsyncClient(transport=transport, trust_env=False),
    )
    return wire.protected(model, None if summarises else member.name)


def _output_format(wire: Wire, member: Member) -> Json | None:
    """What `response_format` sends. That option would also refuse tools that are not strict."""
    schema = member.agent.output_schema
    if not schema:
        return None
    wanted = {"name": str(schema.get("title") or "output"), "schema": schema}
    if wire.settings.api == "responses":
        return {"text": {"format": {"type": "json_schema", **wanted}}}
    return {"response_format": {"type": "json_schema", "json_schema": wanted}}


def tools_for(wire: Wire, member: Member) -> list[BaseTool]:
    return [
        _ScriptedTool(
            name=tool.name,
            description=tool.description,
            args_schema={"properties": {}, **deepcopy(tool.parameters or {})},
            results=wire.script.results,
        )
        for tool in member.tools
    ]


def turn_input(scenario: Scenario, number: int) -> list[BaseMessage]:
    turn = scenario.turns[number - 1]
    greeting = [AIMessage(scenario.greeting)] if number == 1 and scenario.greeting else []
    if isinstance(turn.user, str):
        return [*greeting, HumanMessage(turn.user)]
    content: list[str | dict[str, Any]] = [
        {"type": "image_url", "image_url": {"url": part.image}}
        if part.image
        else {"type": "text", "text": part.text}
        for part in turn.user
    ]
    return [*greeting, HumanMessage(content)]
