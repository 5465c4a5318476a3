"""One request to a model and its reply, however a logger or a tracer saved the two."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.dialects import Bill, Json, bill_in, hit_length_limit, pick
from ...core.errors import InputError
from ..decode.values import as_dict, as_list, as_name, as_records, dig, unpack
from ..log import Item, Notes, Reply, Sent, Setup, User
from ..messages import gemini, is_message, messages_of, read_reply
from ..messages.content import read_tools
from ..messages.transfers import with_targets
from .repeats import Repeats
from .structured import choice_of, output_schema

CUT_OFF = "A reply that was cut off was read as far as it got"
_SIGNED = re.compile(r"signature'|redacted_thinking|reasoning\.encrypted")


@dataclass(frozen=True, eq=False, slots=True)
class ModelCall:
    """`reply` is None if the call failed.

    `trace` is its trace or run, and `tool` the name or the call id of the tool that it was made in.
    """

    setup: Setup
    inputs: list[Item]
    reply: Reply | None
    notes: Notes = field(default_factory=Notes)
    response_id: str = ""
    follows: str = ""
    """The response or conversation, stored by the provider, that the inputs add to."""
    trace: str = ""
    tool: str = ""
    conversation: str = ""
    aside: bool = False
    """Whether a guardrail or a middleware made it."""
    summarised: str = ""
    """What the summariser was shown, if a summary stands in for the earlier inputs."""
    unanswered: Sent | None = None
    """The request, if it was really sent and has no reply."""
    reply_key: str = "response"
    """The attribute in which the file holds the reply, or would."""

    @property
    def agent(self) -> str:
        return self.reply.agent if self.reply else ""

    @property
    def prompt(self) -> User | None:
        return next((item for item in reversed(self.inputs) if isinstance(item, User)), None)


class CallReader:
    """Reads the calls of one file, and what they repeat only once."""

    def __init__(self) -> None:
        self._repeats = Repeats()
        self._setups: dict[object, Setup] = {}

    def read(self, body: Json, response: Any, real: bool = False, agent: str = "") -> ModelCall:
        """With `real`, the body is the one that was sent, and not a tracer's account of it.

        `agent` is the name that the app's own code gives the caller.
        """
        notes = Notes()
        # A response of the Responses API repeats the instructions and tools.
        echoed = {key: value for key in ("instructions", "tools") if (value := dig(response, key))}
        asked = body if real else {**echoed, **body}
        setup, inputs = self._repeats.read(asked, messages_of(body), notes)
        if not real and not setup.tools:
            setup = replace(setup, tools=read_tools(echoed.get("tools"), notes))
        model = _model(setup.model, as_name(dig(response, "model")))
        setup = self._shared(replace(setup, model=model, output=output_schema(body), agent=agent))
        stored = as_name(dig(body, "conversation", "id") or body.get("conversation"))
        response_id = stored or as_name(dig(response, "id"))
        reply = _reply(response, notes)
        if reply:
            reply = replace(
                reply,
                calls=with_targets(reply.calls, setup.tools),
                agent=agent or reply.agent,
                choice=choice_of(reply, setup, body),
                sent=_sent(body, response, model, response_id) if real else None,
            )
        follows = stored or as_name(
            body.get("previous_response_id") or dig(response, "previous_response_id")
        )
        unanswered = Sent(body, Bill(0, 0), model) if real and not reply else None
        return ModelCall(setup, inputs, reply, notes, response_id, follows, unanswered=unanswered)

    def _shared(self, setup: Setup) -> Setup:
        key = setup.instructions, id(setup.tools), setup.model, setup.api, setup.agent
        known = self._setups.setdefault(key, setup)
        return known if known.output == setup.output else setup


def is_provider_response(response: Any) -> bool:
    fields = as_dict(response)
    anthropic = fields.get("type") == "message" and "stop_reason" in fields
    openai = "choices" in fields or fields.get("object") == "response"
    return anthropic or openai or gemini.is_response(response)


def _sent(body: Json, response: Any, model: str, response_id: str) -> Sent:
    """Only a signed reply, or one that a server may keep, binds the requests that follow it."""
    output = as_records(_said(response, Notes()))
    binds = "messages" not in body or _SIGNED.search(repr(output))
    kept = tuple(output) if binds else ()
    return Sent(body, bill_in(response), model, output=kept, stored_as=response_id)


def _model(asked: str, served: str) -> str:
    """A request to Azure names a deployment or nothing, and only the response has the model."""
    # Of the dated snapshots, this one alone is not priced as its alias is.
    alias = served if served == "gpt-4o-2024-05-13" else re.sub(r"-\d{4}-\d\d-\d\d$", "", served)
    is_deployment = alias.startswith(("gpt-", "o1", "o3", "o4")) and alias not in asked
    return alias if not asked or is_deployment else asked


def _reply(response: Any, notes: Notes) -> Reply | None:
    if not response or dig(response, "error"):
        return None
    if _was_cut_off(response):
        notes.add(CUT_OFF)
    return read_reply(_said(response, notes), notes)


def _was_cut_off(response: Any) -> bool:
    """By a limit on tokens, or by a stream that the app stopped reading."""
    choice = next(iter(as_records(dig(response, "choices"))), {})
    return choice.get("finish_reason", "stop") is None or hit_length_limit(response)


def _said(response: Any, notes: Notes) -> list[Any]:
    """The messages in a provider's response, a LangChain result, or a tracer's output."""
    if isinstance(response, str):
        return [{"role": "assistant", "content": response}]
    if isinstance(response, list):
        return [message for each in response for message in _said(each, notes)]
    if is_message(response):
        return [response]
    if choices := as_list(pick(response, "choices", "generations")):
        return _first_choice(choices, notes)
    for key in ("output", "messages", "message"):
        if key in as_dict(response):
            return _said(unpack(response[key]) or [], notes)
    if as_dict(response).keys() & {"content", "tool_calls"}:
        return [{"role": "assistant", **response}]
    raise InputError("the response is not one of Chat Completions, Responses, Anthropic or Gemini.")


def _first_choice(choices: list[Any], notes: Notes) -> list[Any]:
    offered = as_records(choices[0] if isinstance(choices[0], list) else choices)
    if len(offered) > 1:
        notes.add("Of several choices in one response, the first was read")
    first = offered[0] if offered else {}
    if "delta" in first:
        raise InputError("the response is a chunk of a stream, and not the whole reply.")
    message = first.get("message") or {"content": first.get("text")}
    return [message if is_message(message) else {"role": "assistant", **as_dict(message)}]
