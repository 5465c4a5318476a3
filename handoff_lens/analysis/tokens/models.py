"""What a model's name says about its bill. The constants are inferred from real bills."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from ...request import Api

Family = Literal["gpt-4", "o1", "o3", "gpt-5"]

DEFAULT_MODEL = "gpt-5.4"
MESSAGE_FRAME = 4

_NAME = re.compile(r"(?:gpt-\d|\bo\d\b)[^:/]*")
_VERSION = re.compile(r"gpt-(\d)\.?(\d*)")
_SNAPSHOT = re.compile(r"-(\d{4}-\d\d-\d\d|\d{4}(-preview)?)$")
_MEASURED = re.compile(
    r"gpt-(3\.5-turbo|4(-turbo)?|4o(-mini)?|(4\.1|5)(-mini|-nano)?|5\.[256]|5\.4(-mini)?|5\.6-sol)"
    r"|o3(-mini)?|o4-mini"
)


@dataclass(frozen=True)
class Model:
    """An OpenAI model, named without provider, date or fine-tuning suffix."""

    name: str
    family: Family
    version: tuple[int, int]
    measured: bool


@dataclass(frozen=True)
class Framing:
    """The tokens that one API adds around the text, for one family of models."""

    reply: int  # priming the answer
    tools: int  # having any tools
    call: int  # a call made alone
    batch: int  # calls made together
    assistant: int = 0  # an assistant's text, on top of the frame
    own_message: int = 0  # definitions that have no instructions to join
    lone_format: int = 0  # a response format without tools
    stored_call: int = 0  # a call that the server recognises as its own
    no_choice: int = 0  # tool_choice="none"
    required_choice: int = 0  # tool_choice="required"
    named_choice: int = 0  # tool_choice naming a function; if this is billed, so is the name
    escapes_results: bool = False  # a batch's results are read as ASCII-only JSON


_CHAT = Framing(reply=2, tools=0, call=8, batch=20, own_message=4, no_choice=1, named_choice=7)
_RESPONSES = Framing(
    reply=2, tools=-2, call=5, batch=20, stored_call=3, required_choice=9, named_choice=7
)
_FRAMINGS: dict[tuple[Api, Family], Framing] = {
    ("chat", "gpt-4"): replace(_CHAT, reply=3, tools=-1, escapes_results=True),
    ("chat", "o1"): _CHAT,
    ("chat", "o3"): replace(_CHAT, tools=3, call=14, batch=26, assistant=2),
    ("chat", "gpt-5"): Framing(reply=2, tools=84, call=14, batch=26, assistant=2, own_message=1),
    ("responses", "gpt-4"): replace(_RESPONSES, reply=3, tools=-3, lone_format=1),
    ("responses", "o1"): _RESPONSES,
    ("responses", "o3"): replace(_RESPONSES, tools=0, call=11, batch=24, assistant=2),
    ("responses", "gpt-5"): Framing(
        reply=2, tools=3, call=11, batch=24, assistant=2, stored_call=3, required_choice=3
    ),
}


def identify(model: str) -> Model:
    """Read a request's `model`. One that is not OpenAI's is counted as the default model."""
    found = _NAME.search(model.strip().lower())
    name = _SNAPSHOT.sub("", found[0]) if found else DEFAULT_MODEL
    measured = bool(found and _MEASURED.fullmatch(name))
    if numbers := _VERSION.match(name):
        version = int(numbers[1]), int(numbers[2] or 0)
        return Model(name, "gpt-5" if version >= (5, 0) else "gpt-4", version, measured)
    # Despite its name, o3-mini is billed like o1, and o4-mini is the small o3.
    return Model(name, "o1" if name.startswith(("o1", "o3-mini")) else "o3", (0, 0), measured)


def framing_for(api: Api, model: Model) -> Framing:
    return _FRAMINGS[api, model.family]
