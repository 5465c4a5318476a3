"""A policy as middleware for `create_agent`. Only this module needs the langchain package."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from ..core.bodies import tool_name
from .errors import HELD_ON_SERVER, PolicyError
from .graph import filtered
from .rules import Rules

_SERVER_KEYS = ("use_previous_response_id", "previous_response_id", "conversation")


class PolicyMiddleware(AgentMiddleware[Any, Any]):
    """Gives the model a filtered copy of the messages. The agent's state is not touched."""

    def __init__(self, rules: Rules, agent: str) -> None:
        self._rules, self._agent = rules, agent

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        return handler(self._filtered(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        return await handler(self._filtered(request))

    def _filtered(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if self._rules == Rules():
            return request
        _refuse_server_history(request)
        own = {tool_name(tool) if isinstance(tool, dict) else tool.name for tool in request.tools}
        system = [request.system_message] if request.system_message else []
        kept: list[Any] = filtered(self._rules, self._agent, [*system, *request.messages], own)
        if system:
            return request.override(system_message=kept[0], messages=kept[1:])
        return request.override(messages=kept)


def _refuse_server_history(request: ModelRequest[Any]) -> None:
    model = request.model
    bound = getattr(model, "kwargs", {})
    settings = {**getattr(model, "model_kwargs", {}), **bound, **request.model_settings}
    settings |= settings.get("extra_body") or getattr(model, "extra_body", None) or {}
    if any(settings.get(key) or getattr(model, key, None) for key in _SERVER_KEYS):
        raise PolicyError(HELD_ON_SERVER)
