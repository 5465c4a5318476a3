"""The ways in which a field's key may be written: dob as DOB, customer_dob or customerDob."""

import re
from functools import lru_cache

from .item_types import words

ANY_KEY = "*"
# Anything may have one of these, so `product_name` is not taken for a customer's `name`.
_COMMON_KEYS = words(
    "name id title type kind status state number code value key date time text description note "
    "notes label amount total price count url path"
)
_PERSON = (
    "(?:customer|client|user|owner|guest|patient|passenger|traveller|traveler|member|person|people"
    "|employee|contact|holder|profile|recipient|buyer|applicant|student|full|first|last)s?"
)
_LONGEST_NAME = 100
_OF_A_PERSON = re.compile(_PERSON, re.IGNORECASE)
_WORD_START = re.compile(r"[ _-]|(?<=[a-z])(?=[A-Z])")


def is_named_in(key: str, text: str) -> bool:
    """A quick test, which is true of every text that has the key in one of its spellings."""
    return key == ANY_KEY or _words(key)[0] in text.lower()


def is_spelling_of(key: str, name: str) -> bool:
    """Whether the name of a column or of a key is this key."""
    return len(name) <= _LONGEST_NAME and bool(_whole_name(key).fullmatch(name))


def may_stand_under(key: str, parent: str) -> bool:
    """Whether the key is still the same field below a parent that no rule names."""
    return key.lower() not in _COMMON_KEYS or bool(_OF_A_PERSON.search(parent))


def key_pattern(key: str) -> str:
    """A verbose pattern for the key in a text. It has to be compiled to ignore case."""
    if key == ANY_KEY:
        return r"(?<!\w)\w++"
    name = r"[\ _-]?".join(map(re.escape, _words(key)))
    start = r"(?:(?<![A-Za-z0-9_])|(?<=\\n))(?<!</)"
    if key.lower() in _COMMON_KEYS:
        return rf"{start}(?:{_PERSON}_?)?{name}"
    # The look-ahead is only there to pass quickly over all other places.
    return rf"(?={name})(?:{start}|(?<=_)|(?-i:(?<=[a-z])(?=[A-Z]))){name}"


@lru_cache(maxsize=1024)
def _whole_name(key: str) -> re.Pattern[str]:
    before = rf"(?:{_PERSON}[ ])?" if key.lower() in _COMMON_KEYS else r"\w*?[ ]?"
    return re.compile(
        rf"\ufeff?(?:[\w.]+\.)?{before}{key_pattern(key)}", re.IGNORECASE | re.VERBOSE
    )


@lru_cache(maxsize=1024)
def _words(key: str) -> list[str]:
    return [word.lower() for word in _WORD_START.split(key) if word] or [key]
