"""Finds card numbers, IBANs and social security numbers."""

import re
from collections.abc import Iterator

from ...core.search import Span
from .context import Context, has_edges, is_plain, label

# Each pattern starts with a plain character or set, which lets the engine skip ahead quickly.
_CARD = re.compile(
    r"\d\d\d\d(?:([ -])\d{6}\1\d{4,5}"
    r"|(?:(?:\s{0,2}\d{4}){2}\s{0,2}|([./_+-]| - |%20)\d{4}\2\d{4}\2)\d{1,4}"
    r"(?P<long>[ .-]\d{3}|\d{1,3})?)",
    re.ASCII,
)
_ZEROS, _SEPARATORS = bytes.maketrans(b"123456789", b"0" * 9), b" \t\r\n\f\v./_+-%"
_ISSUERS = re.compile(
    r"4\d{12}(\d{3}){0,2}|(5[0-8]|2[2-7]|8[12]|97)\d{14}|3[046789]\d{12,13}"
    r"|(35|6\d)\d{14,17}"
)
_CARD_LABEL = label(
    r"(?:credit|debit|bank|payment)?cards?|cc|ccn|pan|visa|master ?card|amex|american express|"
    r"discover|diners|jcb|maestro|union ?pay|(?:kredit)?karten?|carte(?: bancaire)?|carta|"
    r"tarjeta|cart[aã]o|kaart|карт[аы]",
    "卡|カード|카드",
)
# In "charge this order: ...", what follows is the means of payment.
_PAYING = re.compile(r"\b(?:charge|pay|bill|card|use)\b[a-z ]{0,25}: ?$", re.IGNORECASE)
_LONGER_ROW = re.compile(r"(?:\b[A-Z]{2}\d\d(?: [A-Z\d]{4})*|\b9[1-5]\d\d(?: \d{4})*) $")
_IBAN_START = re.compile(r"\d(?<=[A-Za-z]{2}\d)\d|\d(?<=[A-Z]{2} \d)\d", re.ASCII)
_IBAN_PIECE = r"(?:(?:[\s.+-]{0,2}|%20)[A-Za-z0-9])"
_LOOSE_IBAN = re.compile(r"[A-Z]{2}\d\d(?:[ -]?[A-Z\d]){10,30}(?![A-Za-z\d])")
_IBAN_LABEL = label("ibans?|bank account", "账号|口座")
_SSN = re.compile(r"\d\d\d(?:( - |%20|[ .+-])\d\d\1|[ .-]?\d\d[ .-]?)\d{4}", re.ASCII)
_SSN_LABEL = label(
    r"ssns?|ss ?#|ss|s\.s\.n|social(?:[ -]?security)?(?: card)?|soc\.? ?sec|i?tin|"
    r"tax(?:payer)? ?id|seguro social",
    "社会安全|社会保障",
)
# The countries that use each length, which rules out nearly every id that passes by chance.
_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL FK SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK MN",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ TL OM SO",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST AO CV GW MZ",
    26: "IS TR DZ IR",
    27: "FR GR IT MC MR SM BI DJ CF CG CM GA GQ KM MG TD",
    28: "AL AZ BY CY DO GT HU LB PL SV NI HN BF BJ CI MA ML NE SN TG",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_RESTS = {
    country: re.compile(rf"{_IBAN_PIECE}{{{length - 4}}}(?![A-Za-z0-9])")
    for length, countries in _COUNTRIES.items()
    for country in countries.split()
}


def cards(text: str) -> Iterator[Span]:
    """A number that is called a card is one, even if a slip of the hand broke its checksum."""
    # Most texts have no row of 13 digits, which this shows much sooner than the pattern.
    if b"0" * 13 not in text.encode("ascii", "replace").translate(_ZEROS, _SEPARATORS):
        return
    context, position = Context(text), 0
    while found := _CARD.search(text, position):
        start, position = found.start(), found.start() + 1
        if text[start - 1 : start].isdigit():
            continue
        # Three more digits may belong to the number, or be its security code.
        ends = [e for e in (found.end(), found.start("long")) if e > 0]
        ends = [end for end in ends if not text[end : end + 1].isdigit()]
        valid = [end for end in ends if _is_card(text[start:end])]
        if (valid and _is_no_id(context, start, valid[0])) or (
            ends and context.says(_CARD_LABEL, start, ends[-1])
        ):
            position = valid[0] if valid else ends[-1]
            yield start, position


def _is_card(number: str) -> bool:
    digits = "".join(filter(str.isdigit, number.replace("%20", "")))
    if not _ISSUERS.fullmatch(digits):
        return False
    plain, doubled = digits[::-2], digits[-2::-2]
    return (sum(map(int, plain)) + sum(sum(divmod(2 * int(d), 10)) for d in doubled)) % 10 == 0


def _is_no_id(context: Context, start: int, end: int) -> bool:
    """No id is spaced as a card is, but for the middle of an IBAN or of a parcel's number."""
    if " " in context.text[start:end]:
        return not _LONGER_ROW.search(context.text, max(start - 30, 0), start)
    if _PAYING.search(context.text, max(start - 40, 0), start):
        return has_edges(context.text, start, end)
    return context.stands_alone(start, end)


def ibans(text: str) -> Iterator[Span]:
    context, position = Context(text), 0
    while found := _IBAN_START.search(text, position):
        start = found.start() - (3 if text[found.start() - 1] == " " else 2)
        position = found.end()
        shape = _IBAN_RESTS.get(text[start : start + 2].upper())
        before = text[max(start - 4, 0) : start]
        if not shape or (is_plain(before[-1:]) and before.upper() != "IBAN"):
            continue
        rest = shape.match(text, found.end())
        if not (rest and _is_iban(text[start : rest.end()])):
            rest = _LOOSE_IBAN.match(text, start) or rest
            if not (rest and context.says(_IBAN_LABEL, start, rest.end())):
                continue
        position = rest.end()
        yield start, position


def _is_iban(number: str) -> bool:
    code = "".join(filter(str.isalnum, number.replace("%20", "")))
    return int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1


def ssns(text: str) -> Iterator[Span]:
    """Nine bare digits are as often an id, so it takes the usual groups or a label."""
    context = Context(text)
    for found in _SSN.finditer(text):
        start, end = found.span()
        if (found[1] and context.stands_alone(start, end)) or (
            has_edges(text, start, end) and context.says(_SSN_LABEL, start, end)
        ):
            yield start, end
