"""What the key, the column or the words before a value say that it is."""

import re
from functools import cached_property

from ...core.tables import cells_in

_REACH = 64
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")
_NEXT_IN_LIST = re.compile(r"""["']?,\s{0,40}["']?""")
_LIST_OPENS = re.compile(r"""\[\s*["']?$""")
_NUMBER = "numbers?|num|no|nr|nummer|n[uú]m[eé]ro"
_FILLER = (
    f"{_NUMBER}|is|s|was|are|reads|to|at|on|file|record|me|us|him|her|them|my|the|now|here|it|"
    r"back|as|be|should|value|raw|full|home|work|primary|e164|\d|ist|lautet|est|le|es|el|al|é|è"
)
# As in "the SSN for Ann is" and in {"phone": {"country": "US", "number": ...}}.
_WHOSE = r""" (?:for|of) [^\W\d]+(?: [^\W\d]+)? is|\W{1,5}\{[^{}]*["'](?:number|value)"""


def label(words: str, unspaced: str) -> re.Pattern[str]:
    """Matches words that end in a label. `unspaced` has those of scripts without word edges."""
    return re.compile(
        rf"(?:(?<![^\W\d])(?:{words})|(?:{unspaced})\w{{0,5}})(?:{_NUMBER})?"
        rf"(?:{_WHOSE})?(?:\W{{1,12}}(?:{_FILLER})){{0,5}}[^\w,;]{{0,24}}$"
    )


_SOMETHING_ELSE = re.compile(
    r"(?:(?<![a-z])(?:order|product|item|sku|tracking|invoice|serial|ticket|part|model|case|"
    r"room|lot|batch|"
    r"ean|gtin|upc|isbn|imei|iccid|barcode|trace|span|timestamp|nonce|seed|version|build|"
    r"(?<!card )(?<!payment )(?<!account )(?<!tax )(?<!national )(?<!caller )ids?)"
    rf"(?:[ -]?(?:{_NUMBER}|code|1[034]))?\.?(?: is)?|订单号?|单号|注文番号|/status/)"
    r"""[\\"'\s:=#*\[]{0,8}$"""
)


class Context:
    """A text, to be asked about its values from left to right."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._list_end, self._list_words = -1, ""

    def says(self, wanted: re.Pattern[str], start: int, end: int) -> bool:
        return bool(wanted.search(self._words_for(start, end)))

    def stands_alone(self, start: int, end: int) -> bool:
        """Not part of a longer id or number, and not labelled as an order, a product or an id."""
        text = self.text
        if not has_edges(text, start, end):
            return False
        if text[start - 1 : start] in ("-", "_") and text[max(start - 2, 0) : start - 1].isupper():
            return False
        return not self.says(_SOMETHING_ELSE, start, end)

    def _words_for(self, start: int, end: int) -> str:
        """In lower case, with homePhone as two words. A list's items share the words before it."""
        if end == self._list_end or (
            self._list_end >= 0 and _NEXT_IN_LIST.fullmatch(self.text, self._list_end, start)
        ):
            self._list_end = end
            return self._list_words
        before = self.text[max(start - _REACH, 0) : start]
        words = _WORD_START.sub(" ", self._columns.get(start, before)).lower()
        if _LIST_OPENS.search(before):
            self._list_end, self._list_words = end, words
        return words

    @cached_property
    def _columns(self) -> dict[int, str]:
        if "\n" not in self.text or self.text.lstrip()[:1] in "{[":
            return {}
        names: dict[int, str] = {}
        for name, start, _ in cells_in(self.text):
            # A cell may have the name of its row too, as in "ssn value".
            names[start] = f"{name[-_REACH:]} {names.get(start, '')}"
        return names


def has_edges(text: str, start: int, end: int) -> bool:
    """Whether no longer id or number goes on at either side."""
    for beside in (text[max(start - 2, 0) : start][::-1], text[end : end + 2]):
        if is_plain(beside[:1]) or (beside[:1] in ("-", ".") and beside[1:].isdigit()):
            return False
    return True


def is_plain(character: str) -> bool:
    """Only such a letter or digit prolongs a code. Chinese text touches one without a space."""
    return character.isascii() and character.isalnum()
