"""Finds e-mail addresses and phone numbers."""

import re
from collections.abc import Iterator

from ...core.search import UNSPACED, Span
from .context import Context, has_edges, label

_LETTER = rf"[^\W{UNSPACED}]"
_AT = re.compile(r"@|%40|&#0?64;|[\[({](?:at|AT)[\])}] ?")
_OTHER_SIGNS = ("%40", "&#", "at]", "at)", "at}", "AT]", "AT)", "AT}")
_DOT = r"(?:\.| ?[\[({](?:dot|DOT|\.)[\])}] ?)"
_DOMAIN = re.compile(
    rf"(?:(?:{_LETTER}|-){{1,63}}+{_DOT}){{1,8}}(?!(?:png|jpe?g|gif|svg|webp|service|socket|timer)\b)"
    rf"(?:xn--[a-z\d]{{2,24}}|[^\W\d_{UNSPACED}]{{2,24}})"
)
_UNSPACED_DOMAIN = re.compile(
    rf"(?=[{UNSPACED}])"
    r"(?:[\w-]{1,63}+\.){1,4}(?:[a-z]{2,24}|中国|中國|公司|网络|香港|台灣|日本|한국|ไทย)"
)
# Both are read backwards from the @. An apostrophe belongs only within a name, as in o'brien.
_MAILBOX = re.compile(rf"(?:{_LETTER}|[.%+-]|(?<=\w)['’](?=[OoDd](?!{_LETTER}))){{1,64}}")
_UNSPACED_MAILBOX = re.compile(r"\w{1,8}")
_SPELLED_OUT = re.compile(r" (?:at|AT) (?:[\w-]{1,63}+ (?:dot|DOT) ){1,4}[A-Za-z]{2,8}\b")
_REMOTE_PATH = re.compile(r":(?:[/~]\w|[\w.-]{1,64}/[\w.-]|[\w.-]{1,64}\.git\b)")
_IN_URL = re.compile(r"\b(?:ssh|sftp|git|rsync|postgres\w*|mysql|redis|amqp)://(?:[\w.-]*:)?$")

_EXTENSION = r"(?:x\d{1,5})?"
_INTERNATIONAL = re.compile(
    rf"(?:\(\+|\+ ?|%2B)[1-9](?:(?!\. )(?:[ ./()+-]{{1,2}}| - |%20|\) ?-)?\d){{7,14}}"
    rf"{_EXTENSION}(?![A-Za-z\d])",
    re.ASCII,
)
_SIGNED_AMOUNT = re.compile(r"\+ ?(?:\d{4,}\.\d+|\d+\.\d{1,8})")
_NATIONAL_SHAPES = (
    r"(?:1[ .-]?|8 ?)?\(\d{2,5}\)[ -]?\d{3,5}(?:[ .-]?\d{3,4}|[ -]\d\d[ -]\d\d)",  # An area code
    r"(?:1[.-])?\d{3}(?:(?P<us>[ .-]| - )\d{3}(?P=us)|[ /]\d{3}-)\d{4}",  # North America
    r"1-8\d\d-(?=[\d-]{0,4}[A-Z])[A-Z\d]{3}-?[A-Z\d]{4}",  # 1-800-FLOWERS
    r"(?:00 ?|011[ -])[1-9]\d{0,2}[ -]\d(?:[ -]?\d){6,11}",  # 00 or 011 for the plus
    r"0[1-9](?P<pairs>[ .-])\d\d(?:(?P=pairs)\d\d){3}",  # France
    r"0[1-9]\d{0,2}[ /-]\d{2,3}(?P<tail>[ .])\d\d(?P=tail)\d\d",  # Switzerland, Belgium, Sweden
    r"0[1-9]\d{0,3}(?P<trunk>[ -])\d{3,4}(?P=trunk)\d{3,4}",  # Britain, Japan, Australia
    r"0[1-9]\d{0,3}(?:[ /-]| / )\d{6,8}",  # Germany, the Netherlands
    r"1[3-9]\d(?P<china>[ -])\d{4}(?P=china)\d{4}",
    r"8[ -]9\d\d[ -]\d{3}[ -]\d\d[ -]\d\d",  # Russia
)
_NATIONAL = re.compile(f"(?:{'|'.join(_NATIONAL_SHAPES)}){_EXTENSION}", re.ASCII)
_NUMBER_START = re.compile(r"[(\d](?<!\d\d)(?=[\d ./()A-Z+-]{6})", re.ASCII)
_ANY_NUMBER = re.compile(r"\(?\d(?:[ ./()+-]{0,2}\d){6,14}", re.ASCII)
_NO_PHONE = re.compile(
    r"(?:19|20)\d\d([./-])\d\d?\1\d\d?(?!\d)|\d\d?([./-])\d\d?\2(?:19|20)\d\d(?!\d)"
    r"|\d+\.\d\d?(?![\d.])|\d{1,3}(?:\.\d{1,3}){3}(?![\d.])"
)
_PHONE_LABEL = label(
    r"(?:tele|cell|mobile)?phones?|ph|tel|tlf|mob|mobiles?|cell|fax|landline|hotline|msisdn|sms|"
    r"whats ?app|call|called|dial|ring|text(?= me| us)|reach(?:ed)?(?= me| us| him| her| at| on)|"
    r"contact|callback|caller(?: id)?|(?:my|his|her|new) number|t[eé]l[eé]?(?:phone|fono?|foon)?|"
    r"telefone|handy|mobil|ruf|portable|m[oó]vil|cell?ulare?|ll[aá]m[ae]\w{0,4}|appel\w{0,3}|"
    r"(?:mon|mi|meu|mio|mijn|meine) (?:n[uú]m[eé]ro|nummer)|тел(?:ефон\w?)?|هاتف|جوال",
    "电话|電話|手机|手機|致电|携帯|전화|휴대폰|연락처|โทร",
)


def emails(text: str) -> Iterator[Span]:
    # Looking for a plain text is many times quicker than running a pattern.
    has_sign = "@" in text or any(map(text.__contains__, _OTHER_SIGNS))
    for sign in _AT.finditer(text) if has_sign else ():
        domain = _DOMAIN.match(text, sign.end()) or _UNSPACED_DOMAIN.match(text, sign.end())
        if not domain:
            continue
        at = sign.start() - (sign[0][0] in "[({" and text.endswith(" ", 0, sign.start()))
        start = _mailbox_start(text, at)
        if start < at and not _is_login(text, start, at, domain.end()):
            yield start, domain.end()
    if " dot " in text or " DOT " in text:
        for domain in _SPELLED_OUT.finditer(text):
            yield _mailbox_start(text, domain.start()), domain.end()


def _mailbox_start(text: str, at: int) -> int:
    backwards = text[max(at - 64, 0) : at][::-1]
    mailbox = _MAILBOX.match(backwards) or _UNSPACED_MAILBOX.match(backwards)
    return at - (len(mailbox[0].rstrip(".")) or 1) if mailbox else at


def _is_login(text: str, start: int, at: int, end: int) -> bool:
    """A git remote or an account on a server has an address's shape."""
    if text[start:at] == "git" or _REMOTE_PATH.match(text, end):
        return True
    return bool(_IN_URL.search(text, max(start - 50, 0), start))


def phones(text: str) -> Iterator[Span]:
    """Ten bare digits are as often a product's id, so it takes a plus, separators or a label."""
    for found in _INTERNATIONAL.finditer(text):
        if has_edges(text, *found.span()) and not _SIGNED_AMOUNT.fullmatch(found[0]):
            yield found.span()
    context, position = Context(text), 0
    while first := _NUMBER_START.search(text, position):
        start = first.start()
        end = _national_end(context, start) or _labelled_end(context, start)
        if end:
            yield start, end
        position = end or start + 1


def _national_end(context: Context, start: int) -> int | None:
    text = context.text
    found = _NATIONAL.match(text, start)
    if not found or sum(map(str.isalnum, found[0])) < 9 or _is_in_a_row(text, *found.span()):
        return None
    return found.end() if context.stands_alone(*found.span()) else None


def _labelled_end(context: Context, start: int) -> int | None:
    found = _ANY_NUMBER.match(context.text, start)
    if not found or _NO_PHONE.match(found[0]) or not has_edges(context.text, *found.span()):
        return None
    # An id such as call_25273244 is no number to call.
    if context.text.endswith(("call_", "contact_"), 0, start):
        return None
    return found.end() if context.says(_PHONE_LABEL, *found.span()) else None


def _is_in_a_row(text: str, start: int, end: int) -> bool:
    """Groups of digits on either side make it part of a card, an account or a list of numbers."""
    before, after = text[max(start - 4, 0) : start], text[end : end + 5]
    if re.search(r"\d\d $", before) and re.match(r"0\d \d\d ", text[start : start + 6]):
        return True
    return bool(re.fullmatch(r"\d{3} ", before) or re.match(r" (?:\d{4}|\d\d \d)", after))
