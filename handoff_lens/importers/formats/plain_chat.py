"""A chat as people type or copy it: `User: ...` and `Assistant: ...`, or under names."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from textwrap import dedent

from ..decode.values import check_count
from ..log import Found, Log, Notes
from ..messages import label_of, read_messages
from .chat_speakers import ROLES, is_answer_label, role_of, roles_by_name

NAME = "User: / Assistant: chat"
NAMES = (NAME,)

# Such as `User:`, `**User:**`, `[10:02] Assistant (billing):` and `You said:`.
_LABEL = re.compile(
    r"[ \t]*+(?:\[[\d:./ APMTZ-]{4,30}\] )?(?:#{1,6} |> )?(?P<bold>\*\*|__)?"
    r"(?P<who>[^\W\d][\w-]{0,30}(?: [\w-]{1,30}){0,2}?)(?: \((?P<name>[^()]{1,60})\))?(?: said)?"
    r"(?(bold)(?::(?P=bold)|(?P=bold):)|[ \xa0]?[:\uff1a])(?!//)\s*"
)
_HEADING = re.compile(r"#{1,6} (?P<who>\w+)(?: \((?P<name>[^()]{1,60})\))?\s*$")
_DATA_KEY = re.compile(r"^(?:agents|turns|steps|messages|- +(?:role|type|content|user)):", re.M)
_FENCES = ("```", "~~~")
_TITLE_LINES = 5
_HEAD_LINES = 100


@dataclass
class _Said:
    role: str
    name: str
    lines: list[str] = field(default_factory=list)


def find(text: str) -> list[Found]:
    # Most texts are no chat, and cutting up a long one takes twenty times its size.
    head = text.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    if found := _chat(text, head, {}, Notes()):
        return found
    if _DATA_KEY.search(text):
        return []
    labels, notes = _labels(dedent("\n".join(head)).split("\n")), Notes()
    is_chat = _first_speech(head, {who: "user" for who, _, _ in labels}) is not None
    roles = roles_by_name(labels, notes) if is_chat else {}
    return _chat(text, head, roles, notes) if roles else []


def _labels(lines: list[str]) -> list[tuple[str, str, str]]:
    """Each label's name, its word in brackets, and the words after it or below it."""
    labels = []
    for line, below in pairwise([*filter(str.strip, lines), ""]):
        if not line[0].isspace() and (label := _LABEL.match(line)):
            words = line[label.end() :] or ("" if below.startswith((" ", "\t", "- ")) else below)
            labels += [(label["who"], label["name"] or "", words)] if words else []
    return labels


def _chat(text: str, head: list[str], roles: dict[str, str], notes: Notes) -> list[Found]:
    """`roles` has those of the speakers whose labels do not tell."""
    start = _first_speech(head, roles)
    if start is None or _is_data(text, head[start]):
        return []
    lines = text.split("\n")
    if any(line.startswith(_FENCES) for line in lines[:start]):
        ends = [n for n, line in enumerate(lines) if n > start and line.startswith(_FENCES)]
        lines = lines[: ends[-1]] if ends else lines
    elif "".join(lines[:start]).strip():
        notes.add("The text before the first message was left out")
    said = _split(lines[start:], roles, notes)
    if not {"user", "assistant"} <= {each.role for each in said}:
        return []
    messages = [
        {"role": each.role, "name": each.name, "content": "\n".join(each.lines).strip()}
        for each in said
    ]
    return [Found(NAME, label_of(messages), partial(_read, messages, notes))]


def _read(messages: list[dict[str, str]], found: Notes) -> Log:
    notes = Notes()
    notes.update(found)
    return Log(read_messages(messages, notes), notes)


def _is_data(text: str, first: str) -> bool:
    """YAML may have a key such as `system`, or quote a chat, but it has keys of its own too."""
    before = text[: text.index(first)]
    return bool(_DATA_KEY.search(text if first.lstrip()[0].islower() else before))


def _first_speech(lines: list[str], roles: dict[str, str]) -> int | None:
    """The first line that names a speaker, if no more than a title is above it."""
    written = [number for number, line in enumerate(lines) if line.strip()]
    for number in written[: _TITLE_LINES + 1]:
        if lines[number].lstrip().startswith(("{", "[{", "[(")) or lines[number].endswith("|"):
            return None
        if (label := _label(lines[number])) and (role_of(label["who"]) or label["who"] in roles):
            return number
    return None


def _label(line: str) -> re.Match[str] | None:
    return _LABEL.match(line) or _HEADING.match(line)


def _split(lines: list[str], roles: dict[str, str], notes: Notes) -> list[_Said]:
    said: list[_Said] = []
    # A chat keeps to one word for each role, so `Customer: Ann` in an answer is no new message.
    words: dict[str, str] = {}
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    in_code = False
    for line in (each.removeprefix(indent) for each in lines):
        label = None if in_code or line[:1].isspace() else _label(line)
        who = label["who"] if label else ""
        role, is_stock = role_of(who) or roles.get(who, ""), who.lower() in ROLES
        if label and role and (not is_stock or words.setdefault(role, who.lower()) == who.lower()):
            name = label["name"] or ("" if is_stock else who)
            if who in roles and not is_stock:
                name = who if role == "assistant" and not is_answer_label(who) else ""
            said.append(_Said(role, name))
            check_count(len(said), "messages in a conversation")
            line = line[label.end() :]
        elif label and label.re is _LABEL:
            notes.add("Lines that begin like another speaker's stay in the message above", who)
        said[-1].lines.append(line)
        in_code ^= line.startswith(_FENCES) and line.count(line[:3]) == 1
    return said
