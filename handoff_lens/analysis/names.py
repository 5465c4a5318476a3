"""Words for a needed or forbidden value, such as "the address", so that a sentence can name it.

A name comes from the argument or the field whose whole value it is, or from its kind. A value
without a telling name is quoted.
"""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from ..policy.kinds import KINDS
from ..text.words import quote
from .expectations import Expectations
from .findings import Finding
from .findings.facts import PERSONAL_DATA
from .needs import argument_values

_LONGEST_QUOTE = 24
_START_OF_A_SECRET = 8
_LONGEST_NAME = 24
# "the value" says nothing, and "the deliver by" is no English.
_VAGUE = {"id", "name", "value", "text", "data", "result", "input", "query", "type", "key", "item"}
_SMALL_WORDS = {"at", "by", "for", "from", "in", "is", "of", "on", "to", "until", "with"}
# A board asks for many names, so a conversation's values are gathered once, while it is open.
_FIELD_NAMES: WeakKeyDictionary[Expectations, dict[str, str]] = WeakKeyDictionary()


def need_name(expectations: Expectations, text: str) -> str:
    """What to call a value that an agent needs."""
    return _field_name(expectations, text) or quote(text, _LONGEST_QUOTE)


def secret_name(expectations: Expectations, text: str) -> str:
    """What to call a value that an agent must not see. A long one is never given whole."""
    shown = _LONGEST_QUOTE if len(text) <= _LONGEST_QUOTE else _START_OF_A_SECRET
    return _kind_name(text) or _field_name(expectations, text) or quote(text, shown)


def name_in(expectations: Expectations, finding: Finding) -> str:
    """What to call the value that a finding is about."""
    naming = secret_name if finding.kind == "leak" else need_name
    return naming(expectations, finding.text)


def _field_name(expectations: Expectations, text: str) -> str:
    if expectations not in _FIELD_NAMES:
        names: dict[str, str] = {}
        for key, value in _named_values(expectations):
            if name := _in_words(key):
                names.setdefault(value.lower(), name)
        _FIELD_NAMES[expectations] = names
    return _FIELD_NAMES[expectations].get(text.strip().lower(), "")


def _named_values(expectations: Expectations) -> Iterator[tuple[str, str]]:
    """Arguments come first, since they say what the agent took a value for."""
    calls = [event.call for event in expectations.timeline.events if event.call]
    for call in calls:
        yield from argument_values(call.args)
    for _, output in expectations.results:
        for path, values in expectations.fields(output).values.items():
            if path:
                yield from ((str(path[-1]), value) for value in values)


def _in_words(key: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", key).lower().split()
    name = " ".join(words)
    if not (2 < len(name) <= _LONGEST_NAME and all(map(str.isalpha, words))):
        return ""
    return "" if name in _VAGUE or _SMALL_WORDS.intersection(words) else f"the {name}"


def _kind_name(text: str) -> str:
    for hit in PERSONAL_DATA.find(text):
        if not isinstance(hit.rule, str) and hit.rule.kind:
            return f"the {KINDS[hit.rule.kind].one.partition(' ')[2]}"
    return ""
