"""A policy as middleware for `create_agent`. Only this module needs the langchain package."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.structured_output import AutoStrategy, ToolStrategy
from langchain_core.utils.function_calling import convert_to_openai_tool

from ..core.bodies import own_tools_in
from ..core.dialects import Json, is_held_on_server
from .applying import masked_beside
from .draft import Draft
from .errors import HELD_ON_SERVER, PolicyError
from .graph import filtered
from .rules import Rules

_TEXT_SETTINGS = ("prompt", "instructions", "prediction", "metadata", "user")


class PolicyMiddleware(AgentMiddleware[Any, Any]):
    """Gives the model a filtered copy of the messages. The agent's state is not touched."""

    def __init__(self, rules: Rules, agent: str) -> None:
        self._rules, self._agent = rules, agent
        # Writing a tool's schema takes longer than the whole policy.
        self._definitions: dict[str, tuple[Any, Json]] = {}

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
        settings = _settings(request)
        if is_held_on_server(settings) or settings["use_previous_response_id"]:
            raise PolicyError(HELD_ON_SERVER)
        defined = list(map(self._definition, request.tools))
        own = own_tools_in({**settings, "tools": defined}) | _answer_tools(request.response_format)
        system = [request.system_message] if request.system_message else []
        messages, draft = filtered(self._rules, self._agent, [*system, *request.messages], own)
        _refuse_out_of_reach(settings, draft)
        masked = masked_beside({"tools": defined}, draft)["tools"]
        pairs = zip(request.tools, defined, masked, strict=True)
        changes: dict[str, Any] = {"messages": messages[len(system) :]}
        changes["tools"] = [tool if old == new else new for tool, old, new in pairs]
        if system:
            changes["system_message"] = messages[0]
        return request.override(**changes)

    def _definition(self, tool: Any) -> Json:
        if isinstance(tool, dict):
            return tool
        known = self._definitions.get(tool.name)
        if not known or known[0] is not tool:
            known = self._definitions[tool.name] = tool, convert_to_openai_tool(tool)
        return known[1]


def _settings(request: ModelRequest[Any]) -> Json:
    """What the model will add to the request, wherever that was set."""
    model = request.model
    settings = {
        key: getattr(model, key, None) for key in ("use_previous_response_id", "mcp_servers")
    }
    settings |= {**getattr(model, "model_kwargs", {}), **getattr(model, "kwargs", {})}
    settings |= request.model_settings
    return settings | dict(settings.get("extra_body") or getattr(model, "extra_body", None) or {})


def _answer_tools(response_format: Any) -> set[str]:
    """The tools by which an agent gives a structured answer, which its request does not list."""
    if isinstance(response_format, AutoStrategy):
        response_format = ToolStrategy(response_format.schema)
    return {spec.name for spec in getattr(response_format, "schema_specs", ())}


def _refuse_out_of_reach(settings: Json, draft: Draft) -> None:
    texts = {key: settings[key] for key in _TEXT_SETTINGS if key in settings}
    if masked_beside(texts, draft) != texts:
        raise PolicyError(
            "The model's settings hold a forbidden value, which middleware cannot change. "
            "Use policy.protect(model)."
        )
