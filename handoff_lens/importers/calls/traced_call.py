"""A model's span as a call that was really made, with its request, its model and its bill."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...core.dialects import Bill, Json, bill_in, pick
from ..decode.values import as_dict, as_list, as_name, dig, unpack
from ..figure_notes import NO_INSTRUCTIONS, NO_SCHEMA, NO_TOOLS
from ..log import Item, Notes, Reply, ToolResult, User
from ..messages import gemini, is_item, messages_of
from ..messages.content import is_definition
from ..messages.wire import as_request
from .model_call import CallReader, ModelCall
from .span import Span

_REDACTED = "__REDACTED__"


def read_traced(reader: CallReader, span: Span, body: Json, output: Any) -> ModelCall:
    output = gemini.as_chat_response(output, body, span.model)
    account, response = _account(span, body, output), _response(span, output)
    # The tracer's own account is read, since it may say more than was sent, such as where a
    # handoff went. Only then is it put in the provider's shape.
    call = reader.read(account, response, real=True)
    sent = call.reply.sent if call.reply else call.unanswered
    assert sent is not None
    sent = replace(sent, body=as_request({**account, "model": account.get("model") or sent.model}))
    call = replace(call, reply_key=" or ".join(span.output_keys) or "output")
    if call.reply is None:
        return replace(call, unanswered=sent)
    return replace(call, reply=replace(call.reply, sent=sent))


def read_continued(reader: CallReader, span: Span, output: Any, before: ModelCall) -> ModelCall:
    """A reply whose input was not traced, as the next step after the calls of the one before."""
    call = reader.read({"messages": []}, _response(span, gemini.as_chat_response(output, {})))
    inputs: list[Item] = [each for each in (before.prompt, before.reply) if each]
    return replace(call, setup=before.setup, inputs=inputs)


def without_request(call: ModelCall) -> ModelCall:
    return replace(call, reply=replace(call.reply, sent=None)) if call.reply else call


def missing_input(calls: list[ModelCall]) -> str:
    """How the calls show that the tracer kept less than was sent. Empty if they do not."""
    if not any(call.reply for call in calls):
        return "no call in it has a reply"
    items = [item for call in calls for item in call.inputs]
    if any(
        isinstance(item, User | Reply | ToolResult) and item.text == _REDACTED for item in items
    ):
        return "the tracer hid the messages"
    if not any(isinstance(item, ToolResult) for item in items) and _goes_on_after_a_tool(calls):
        return "its requests leave out the tool calls and results before them"
    bills: dict[str, int] = {}
    for call in calls:
        sent = call.reply.sent if call.reply else None
        if sent and sent.bill.input:
            key = repr((call.setup, sent.model, call.follows, call.inputs))
            if bills.setdefault(key, sent.bill.input) != sent.bill.input:
                return "requests that look the same in it were billed differently"
    return ""


def note_what_is_lacking(calls: list[ModelCall], notes: Notes) -> None:
    """Tracers keep the messages, and may leave out other things that were billed."""
    replies = [(call.setup, call.reply) for call in calls if call.reply]
    if any(reply.calls and not setup.tools for setup, reply in replies):
        notes.add(NO_TOOLS)
    if not any(setup.instructions for setup, _ in replies):
        notes.add(NO_INSTRUCTIONS)
    if any(as_dict(unpack(reply.text)) and not setup.output for setup, reply in replies):
        notes.add(NO_SCHEMA)


def _goes_on_after_a_tool(calls: list[ModelCall]) -> bool:
    """Whether an agent was asked again after its tool ran, as it is to be given the result."""
    for call, after in pairwise(calls):
        ran = call.reply and any(each.result for each in call.reply.calls)
        same = (call.agent, call.trace, call.setup) == (after.agent, after.trace, after.setup)
        if ran and same and call.inputs == after.inputs:
            return True
    return False


def _account(span: Span, body: Json, output: Any) -> Json:
    """The input, under the keys of the API that it went to."""
    messages = messages_of(body)
    # A response of the Responses API repeats the instructions and tools.
    echoed = {key: dig(output, key) for key in ("instructions", "tools", "previous_response_id")}
    echoed["text"] = _output_format(output)
    known = {key: value for each in (echoed, body) for key, value in each.items() if value}
    rest = {key: value for key, value in known.items() if key not in ("messages", "input")}
    # Some tracers list only the names of the tools.
    rest["tools"] = list(filter(is_definition, as_list(rest.get("tools"))))
    response_id = span.response_id or as_name(dig(output, "id"))
    has_items = any(is_item(as_dict(message)) for message in messages)
    is_responses = has_items or response_id.startswith("resp_") or pick(body, "input")
    return {**rest, "input" if is_responses else "messages": messages}


def _output_format(output: Any) -> Json:
    """The schema that a response repeats. OpenAI's own objects keep it under `schema_`."""
    wanted = as_dict(dig(output, "text", "format"))
    if not (schema := pick(wanted, "schema", "schema_")):
        return {}
    rest = {key: value for key, value in wanted.items() if value and key != "schema_"}
    return {"format": {**rest, "schema": schema}}


def _response(span: Span, output: Any) -> Any:
    """The output, with the model and the usage that a tracer keeps beside it."""
    if not output:
        return output
    response = output if isinstance(output, dict) else {"messages": [output]}
    own = bill_in(response)
    usage = response.get("usage") if own.input else _usage(span.bill)
    model = as_name(response.get("model")) or span.model
    return {
        **response,
        "id": response.get("id") or span.response_id,
        "model": model,
        "usage": usage,
    }


def _usage(bill: Bill) -> Json:
    return {
        "prompt_tokens": bill.input,
        "completion_tokens": bill.output,
        "prompt_tokens_details": {"cached_tokens": bill.cached, "cache_write_tokens": bill.written},
    }
