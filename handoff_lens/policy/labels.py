"""Labels that stand for one value each, as a rule with `pass_to` gives them."""

import hmac
import os
import re
from dataclasses import dataclass

from .secrets import TAG_LENGTH, TAG_LETTERS, Secret, label_of

KEY_VARIABLE = "HANDOFF_LENS_LABEL_KEY"
# The name in a label, and its tag if it has one.
LABEL = re.compile(rf"\[([\w -]{{1,50}}?)(_[{TAG_LETTERS}]{{{TAG_LENGTH}}})?\]")

_PROCESS_KEY = os.urandom(32)


@dataclass(frozen=True, repr=False)
class Labelled:
    """What a label stands for, and the rules that hid it."""

    value: str
    rules: frozenset[Secret]


def label_key(*, is_replay: bool = False) -> bytes:
    """What tags are made with. A replay sends nothing, and must give the same labels each time."""
    given = os.environ.get(KEY_VARIABLE)
    if given:
        return os.fsencode(given)
    return b"replay" if is_replay else _PROCESS_KEY


def tagged_label(rule: Secret, value: str, key: bytes) -> str:
    """A label that depends on the value alone, and that only the holder of `key` can work out.

    A number would move to another value when the history is trimmed, and a hash without a key
    would give a date of birth away to anyone who tries each date.
    """
    digest = hmac.digest(key, value.encode("utf-8", "surrogatepass"), "sha256")
    tag = "".join(TAG_LETTERS[byte % len(TAG_LETTERS)] for byte in digest[:TAG_LENGTH])
    return f"{label_of(rule)[:-1]}_{tag}]"
