"""One `{"request": body, "response": body}` a line: what was really sent and billed."""

from functools import partial
from typing import Any

from ...errors import InputError
from ..calls.model_call import CallReader, ModelCall, is_provider_response
from ..calls.nesting import Nesting
from ..calls.retries import drop_retries
from ..calls.threads import Link, thread_calls
from ..decode.values import as_dict, as_list, dig, unpack
from ..log import Found, Log, Notes, opening
from ..messages import messages_of

NAME = "call log"
NAMES = (NAME,)


def find(data: Any) -> list[Found]:
    lines = as_list(data) or [data]
    if not any(messages_of(_body(line, "request")) for line in lines):
        return []
    skipped = Notes()
    nesting = Nesting(thread_calls(drop_retries(_read_calls(lines, skipped))))
    return [
        Found(NAME, opening(links[0].news), partial(_read, nesting, links, skipped))
        for links in nesting.outer
    ]


def _body(line: Any, key: str) -> Any:
    """Batch files and proxies wrap a body, keep it as text, or put the response inside it."""
    value = unpack(dig(line, key))
    if key == "request" and value is None and is_provider_response(dig(line, "response")):
        return {name: field for name, field in line.items() if name != "response"}
    return as_dict(unpack(dig(value, "body")) or value)


def _read_calls(lines: list[Any], skipped: Notes) -> list[ModelCall]:
    reader, calls, faults = CallReader(), [], []
    for number, line in enumerate(lines, 1):
        try:
            calls.append(_read_call(reader, line))
        except InputError as error:
            faults.append(type(error)(f"call {number}: {error}"))
    if not calls:
        raise faults[0]
    if faults:
        details = (str(fault).removesuffix(".") for fault in faults)
        skipped.add("Calls that could not be read were left out", *details)
    return calls


def _read_call(reader: CallReader, line: Any) -> ModelCall:
    request, response = _body(line, "request"), _body(line, "response")
    if not messages_of(request) or "embedding" in str(request.get("model")):
        raise InputError("the request holds no messages.")
    if dig(line, "response") and not response:
        raise InputError("the response is not a JSON object.")
    return reader.read(request, response, real=True)


def _read(nesting: Nesting, links: list[Link], skipped: Notes) -> Log:
    notes = Notes()
    notes.update(skipped)
    return Log(nesting.items(links, notes), notes)
