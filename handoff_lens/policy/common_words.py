"""Tells a field's value from the same word in its everyday use: the customer Will from "you will".

This holds only for values that a `field` rule has learnt. A forbidden text is hidden everywhere.
"""

import re

_EVERYDAY_LIST = """
will may can the and you not are was for all any new one two she her his who why how but has had
our out per use get see say let set now too own off other with this that user name test admin guest
customer agent
"""
_EVERYDAY = frozenset(_EVERYDAY_LIST.split())
_NAME_LIST = """
amber angel april art august autumn baker banks bell best bill bird bishop black block blue bob
bond book brook brown buck bush butler call carol case cash chance chase chip church clay cliff
close cook cross crystal dale dawn day dean don drew early earl faith field fisher ford fox frank
free gene glass gold good grace grant gray green grey guy hall hand hardy harmony hazel head hill
holly hope house hunt hunter iris ivy jack jade jean joy june key king knight lane law lee light
lily little long love low major man march mark mason max miles min moon more page park pat patience
pearl penny porter post power price ray read reed rice rich river rob robin rock rose ruby sandy
sharp short sky small snow son soon spring star sterling stone story street strong sue summer sun
swift victor violet wade walker wall ward waters weeks well wells west white win winter wise wolf
wood woods young
"""
_NAMES_THAT_ARE_WORDS = frozenset(_NAME_LIST.split())
_NAME_KEY = re.compile(
    r"name|first|last|given|family|customer|user|owner|guest|patient|contact|author", re.IGNORECASE
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_IN_A_KEY = re.compile(r"""[A-Za-z_]{0,40}\\*["'] ?:""")
_KEY_OPENS = re.compile(r"""["'][A-Za-z_]{0,40}$""")
_INTRODUCES = re.compile(
    r"(?:\b(?:name(?: is|'s|d)?|i am|i['’]m|this is|it['’]s|call me|called|dear|hi|hello|hey|"
    r"thanks|regards|mr|mrs|ms|miss|dr)|_name)[\\\"'.,:= ]{1,8}$",
    re.IGNORECASE,
)
_BEGINS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n\"*•-]|\\n|\d\))\s{0,4}$")
_OBJECT = re.compile(
    r"\s+(?:I|you|we|he|she|it|they|me|us|them|my|your|our|their|his|her|the|an?|this|that|these|"
    r"those|there|each|every|all|any|not|no|do|be|only|anyone|someone|[a-z]+s as)\b"
)
_IN_AN_ID = re.compile(r"[_@]|\.[a-z]{2,30}@")
_REACH = 40


def is_everyday_use(value: str, key: str, text: str, start: int, end: int) -> bool:
    """Whether a stretch that spells the value of the field `key` means something else there."""
    if not value.isalpha():
        return bool(_YEAR.fullmatch(value)) and not _is_their_year(key, text, start, end)
    found, before = text[start:end], text[max(start - _REACH, 0) : start]
    if found.islower() and _IN_A_KEY.match(text, end) and _KEY_OPENS.search(before):
        return True
    word = value.lower()
    if word not in _EVERYDAY and not (word in _NAMES_THAT_ARE_WORDS and _NAME_KEY.search(key)):
        return False
    if _stands_by_itself(text, start, end):
        return False
    if found.istitle():
        return bool(_BEGINS_A_SENTENCE.search(before) and _OBJECT.match(text, end))
    if found == value and found.isupper():
        return False
    is_in_an_id = _IN_AN_ID.match(text, end) or before.endswith("_")
    return not (is_in_an_id or (_INTRODUCES.search(before) and not _OBJECT.match(text, end)))


def _is_their_year(key: str, text: str, start: int, end: int) -> bool:
    """A year tells of a person only near a word for birth, or a word of the field's own key."""
    before = text[max(start - _REACH, 0) : start].lower()
    own = [word for word in re.findall("[A-Za-z][a-z]+", key) if word.lower() != "year"]
    clues = ("born", "birth", "dob", *map(str.lower, own))
    return any(clue in before for clue in clues) or end - start == len(text)


def _stands_by_itself(text: str, start: int, end: int) -> bool:
    """It is the whole text, or all that stands between two quotes."""
    quote = text[start - 1 : start]
    return end - start == len(text) or (
        quote in ('"', "'") and text[end : end + 8].lstrip("\\").startswith(quote)
    )
