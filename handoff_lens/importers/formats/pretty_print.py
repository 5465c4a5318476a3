"""What LangChain's `pretty_print()` writes, from a terminal or a notebook."""

import re
from functools import partial
from typing import Any

from ...core.dialects import Json
from ...core.errors import InputError
from ...core.python_text import read_python
from ..decode.values import as_list, check_count, dig
from ..log import Found, Log, Notes
from ..messages import label_of, read_messages

NAME = "LangChain pretty_print() text"
NAMES = (NAME,)

_ROLES = {"human": "user", "ai": "assistant", "aimessagechunk": "assistant"}
# A notebook's bold heading, copied without its escape characters.
_BOLD = re.compile(r"\[[01]m(?= \w+ Message|=)")
_HEADING = re.compile(r"^([ \t]*+)={3,}+ (\w+) Message ={3,}+[ \t]*$", re.MULTILINE)
# LangGraph's tutorials print these between the messages.
_UPDATE = re.compile(r"^[ \t]*+Update from (?:node|subgraph) [^\n]*:[ \t]*$", re.MULTILINE)
_FENCE = re.compile(r"^(?:`{3,}|~{3,})", re.MULTILINE)
_NAME = re.compile(r"\nName: ([^\n]*)")
_CALLS = re.compile(r"^(?:Invalid )?Tool Calls: *\n(?= *\S+ \([^\n]*\) *\n *Call ID)", re.MULTILINE)
_CALL = re.compile(
    r"^ *+(\S+) \([^\n]*\) *\n *Call ID: ([^\n]*)\n(?: *Error: (?s:.*?)\n)? *Args: *$", re.MULTILINE
)
_ARGUMENT = re.compile(r"^    ([\w.$-]+):(?: |$)", re.MULTILINE)
_LITERAL = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9]|\.0)?|True|False|None|[\[{].*[\]}]")


def find(text: str) -> list[Found]:
    # Far quicker than the patterns, on a long text of another kind.
    if " Message " not in text:
        return []
    plain = _BOLD.sub("", text)
    first = _HEADING.search(plain)
    # A scenario may quote printed messages in one of its texts.
    if first is None or re.search(r"^(agents|turns|messages|- \w+):", plain[: first.start()], re.M):
        return []
    notes = Notes()
    messages = _messages(plain, notes)
    return [Found(NAME, label_of(messages), partial(_read, messages, notes))]


def _read(messages: list[Json], found: Notes) -> Log:
    notes = Notes()
    notes.update(found)
    return Log(read_messages(messages, notes), notes)


def _messages(text: str, notes: Notes) -> list[Json]:
    before, *pieces = _HEADING.split(_UPDATE.sub("", text))
    check_count(len(pieces) // 3, "messages in a conversation")
    if _FENCE.search(before) and (fences := list(_FENCE.finditer(pieces[-1]))):
        pieces[-1] = pieces[-1][: fences[-1].start()]
    elif before.strip():
        notes.add("The text before the first message was left out")
    return [
        _message(kind.lower(), body.replace(f"\n{indent}", "\n"), notes)
        for indent, kind, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]


def _message(kind: str, body: str, notes: Notes) -> Json:
    message: Json = {"role": _ROLES.get(kind, kind)}
    if name := _NAME.match(body):
        message["name"], body = name[1], body[name.end() :]
    if message["role"] == "assistant":
        body, *sections = _CALLS.split(body)
        message["tool_calls"] = [call for each in sections for call in _calls(each, notes)]
    return {**message, "content": _content(body.strip())}


def _content(text: str) -> Any:
    """Content that is a list of blocks is printed as its repr."""
    blocks = as_list(_literal(text)) if text.startswith("[{'") else []
    return blocks if blocks and all(dig(block, "type") for block in blocks) else text


def _calls(text: str, notes: Notes) -> list[Json]:
    _, *pieces = _CALL.split(text)
    return [
        {"name": name, "id": "" if id == "None" else id, "args": _arguments(printed, notes)}
        for name, id, printed in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]


def _arguments(text: str, notes: Notes) -> Json | str:
    unnamed, *pieces = _ARGUMENT.split(text)
    if not pieces:
        return unnamed.strip()
    printed = zip(pieces[::2], pieces[1::2], strict=True)
    arguments = {name: _literal(value.rstrip()) for name, value in printed}
    if guessed := [name for name, value in arguments.items() if not isinstance(value, str)]:
        notes.add("Printed arguments have no quotes, and these were taken not to be text", *guessed)
    return arguments


def _literal(text: str) -> Any:
    try:
        return read_python(text) if _LITERAL.fullmatch(text) else text
    except InputError:
        return text
