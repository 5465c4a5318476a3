"""Finds the kinds of personal data that have a shape, by patterns and checksums."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from ..core.search import Span

Kind = Literal["card", "iban", "ssn", "email", "phone", "api_key"]
Finder = Callable[[str], Iterator[Span]]


class Detector(NamedTuple):
    one: str
    many: str
    find: Finder


# Each pattern starts with a plain character or set, which lets the engine skip ahead quickly.
_CARD = re.compile(
    r"[2-6]\d{3}(?:(?:(?: {0,2}\d{4}){2} {0,2}|([.-]| - )\d{4}\1\d{4}\1)\d{3,4}"
    r"(?P<long>[ .-]?\d{3})?|([ -]?)\d{6}\3\d{4,5}|\d{9})",
    re.ASCII,
)
_CARD_ISSUERS = re.compile(
    r"4\d{12}(\d{3}){0,2}|(5[0-8]|2[2-7])\d{14}|3[04678]\d{12,13}|(35|6\d)\d{14,17}"
)
_CARD_BRAND = re.compile(r"(?:visa|mastercard|amex|card)[_-]$", re.IGNORECASE)
_IBAN = re.compile(r"\d(?<=[A-Za-z]{2}\d)\d(?:[ -]?[A-Za-z0-9]){11,30}", re.ASCII)
_SSN = re.compile(r"\d\d\d([ -])\d\d\1\d{4}", re.ASCII)
# It is read backwards from the @. An apostrophe belongs to it only within a name, as in o'brien.
_MAILBOX = re.compile(r"(?:[\w.%+-]|(?<=\w)'(?=[OoDd](?!\w))){1,64}")
_DOMAIN = re.compile(
    r"(?:@|%40)(?:[\w-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)[^\W\d_]{2,24}"
)
_INTERNATIONAL = re.compile(r"\+[1-9](?:[ .()-]{0,2}\d){7,14}", re.ASCII)
_NATIONAL = re.compile(
    r"[(\d](?:(?<=\()\d{2,5}\) ?\d{3,4}[ .-]?\d{3,4}|\d\d(?:([ .-])\d{3}\1| \d{3}-)\d{4}"
    r"|(?<=0)(?:\d{2,4} \d{3,4} ?\d{3,4}|[1-9]([ .])\d\d(?:\2\d\d){3}))(?:x\d{1,5})?",
    re.ASCII,
)
_API_KEY = re.compile(
    r"(?:sk-|[srp]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|hf_|lsv2_)"
    r"(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+",
    re.ASCII,
)
_KEY_STARTS = ("sk-", "_", "glpat-", "xox", "AIza", "AKIA", "ASIA", "eyJ")
_GAP = r"(?:[ _-]?(?:numbers?|num|no|nr))?(?: is)?[\"'\s:=#]{1,6}"
# A key that says that a number is something else, whatever its shape.
_OTHER_KEY = re.compile(
    r"(?:order|product|item|sku|tracking|invoice|serial|ticket)(?:[ _-]?ids?)?" + _GAP + r"\[?\"?$",
    re.IGNORECASE,
)


def _standing_alone(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while found := pattern.search(text, position):
        alone = _stands_alone(text, *found.span())
        if alone:
            yield found
        position = found.end() if alone else found.start() + 1


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not part of a longer id or number, and not labelled as an order or a product."""
    for beside in (text[max(start - 2, 0) : start][::-1], text[end : end + 2]):
        if beside.isascii() and beside[:1].isalnum():
            return False
        if beside[:1] in ("-", ".") and beside[1:].isdigit():
            return False
    if text[start - 1 : start] in ("-", "_") and text[max(start - 2, 0) : start - 1].isupper():
        return False
    return not _OTHER_KEY.search(text, max(start - 30, 0), start)


def _labelled(labels: str, value: str) -> Finder:
    """Finds a value that has no shape of its own by the key or the words before it."""
    opening = rf"""(?<![a-z])(?:{labels})(?:{_GAP}(?P<list>\[\s*["']?)?|-)"""
    pattern = re.compile(f"{opening}(?P<value>{value})", re.IGNORECASE | re.ASCII)
    next_in_list = re.compile(rf"""["']?,\s*["']?(?P<value>{value})""", re.ASCII)
    clues = [re.split(r"\W", label)[0] for label in labels.split("|")]

    def find(text: str) -> Iterator[Span]:
        lower = text.lower()
        if len(lower) != len(text):
            lower = text.encode("ascii", "replace").decode().lower()
        for clue in clues:
            at = lower.find(clue)
            while at >= 0:
                # The capital of homePhone starts a word too.
                begins = at if text[at].isupper() else max(at - 1, 0)
                if found := pattern.search(text[begins : at + 300]):
                    end = begins + found.end("value")
                    yield begins + found.start("value"), end
                    while found["list"] and (item := next_in_list.match(text, end)):
                        yield item.span("value")
                        end = item.end()
                at = lower.find(clue, at + 1)

    return find


_PHONE_LABEL = _labelled(
    "phone[s]?|tel|telephone|mobile|cell|fax", r"\+?\(?\d(?:[ .()-]{0,2}\d){6,14}"
)
_SSN_LABEL = _labelled("ssn|social[ _-]?security", r"\d{3}[.-]?\d\d[.-]?\d{4}(?!\d)")
_KEY_LABEL = _labelled(
    "api[ _-]?key|secret[ _-]?key|access[ _-]?key|access[ _-]?token|bearer",
    r"(?=[\w.+/=-]*\d)[\w.+/=-]{15,250}[\w=]",
)


def _cards(text: str) -> Iterator[Span]:
    position = 0
    while found := _CARD.search(text, position):
        start, position = found.start(), found.start() + 1
        # Three more digits may belong to the number, or be its security code.
        for end in (found.end(), found.start("long")):
            digits = re.sub(r"\D", "", text[start:end]) if end > 0 else ""
            if _CARD_ISSUERS.fullmatch(digits) and _luhn(digits) and _is_no_id(text, start, end):
                position = end
                yield start, end
                break


def _is_no_id(text: str, start: int, end: int) -> bool:
    """No id is spaced as a card is, so "for the order: 4111 1111 ..." is a card all the same."""
    if " " in text[start:end]:
        return not (text[start - 1 : start].isdigit() or text[end : end + 1].isdigit())
    return _stands_alone(text, start, end) or bool(
        _CARD_BRAND.search(text, max(start - 12, 0), start)
    )


def _luhn(digits: str) -> bool:
    plain, doubled = digits[::-2], digits[-2::-2]
    return (sum(map(int, plain)) + sum(sum(divmod(2 * int(d), 10)) for d in doubled)) % 10 == 0


def _ibans(text: str) -> Iterator[Span]:
    position = 0
    while found := _IBAN.search(text, position):
        start, position = found.start() - 2, found.start() + 1
        if text[start - 1 : start].isalnum():
            continue
        # The pattern runs on into the next words, so the checksum says where the number ends.
        ends = (
            end for end in range(found.end(), start + 14, -1) if not text[end : end + 1].isalnum()
        )
        if end := next((end for end in ends if _is_iban(text[start:end])), None):
            position = end
            yield start, end


def _is_iban(text: str) -> bool:
    code = text.upper().replace(" ", "").replace("-", "")
    if len(code) < 15 or not text[-1].isalnum() or code[:2] not in _IBAN_LENGTHS.get(len(code), ""):
        return False
    return int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1


def _ssns(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _standing_alone(_SSN, text))
    yield from _SSN_LABEL(text)


def _emails(text: str) -> Iterator[Span]:
    for domain in _DOMAIN.finditer(text):
        backwards = text[max(domain.start() - 64, 0) : domain.start()][::-1]
        if mailbox := _MAILBOX.match(backwards):
            yield domain.start() - (len(mailbox[0].rstrip(".")) or 1), domain.end()


def _phones(text: str) -> Iterator[Span]:
    """Ten bare digits are as often a product's id, so it takes a plus, separators or a label."""
    for found in _standing_alone(_INTERNATIONAL, text):
        if not re.fullmatch(r"\+\d+\.\d+", found[0]):
            yield found.span()
    for found in _NATIONAL.finditer(text):
        start = found.start() - 2 if text.endswith("1-", 0, found.start()) else found.start()
        if _stands_alone(text, start, found.end()) and not _is_in_a_row(text, start, found.end()):
            yield start, found.end()
    yield from _PHONE_LABEL(text)


def _is_in_a_row(text: str, start: int, end: int) -> bool:
    """Groups of digits on either side make it part of a card or an account number."""
    return bool(
        re.fullmatch(r"\d{3} ", text[start - 4 : start]) or re.match(r" \d{4}", text[end : end + 5])
    )


def _api_keys(text: str) -> Iterator[Span]:
    if any(start in text for start in _KEY_STARTS):
        starts = _API_KEY.finditer(text)
        yield from (f.span() for f in starts if not text[f.start() - 1 : f.start()].isalnum())
    yield from _KEY_LABEL(text)


# The countries that use each length, which rules out nearly every id that passes by chance.
_IBAN_LENGTHS = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL FK SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK MN",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ TL OM SO",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "FR GR IT MC MR SM BI DJ",
    28: "AL AZ BY CY DO GT HU LB PL SV NI HN",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
KINDS: dict[Kind, Detector] = {
    "card": Detector("a card number", "card numbers", _cards),
    "iban": Detector("an IBAN", "IBANs", _ibans),
    "ssn": Detector("a social security number", "social security numbers", _ssns),
    "email": Detector("an e-mail address", "e-mail addresses", _emails),
    "phone": Detector("a phone number", "phone numbers", _phones),
    "api_key": Detector("an API key", "API keys", _api_keys),
}
