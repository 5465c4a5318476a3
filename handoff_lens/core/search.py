"""Finds a text in what was sent, through JSON escaping, letter case and spacing."""

import html
import re
import unicodedata
from collections.abc import Iterator

Span = tuple[int, int]

# A transcript quotes JSON inside JSON, and each level doubles the backslashes.
_SLASHES = r"\\{1,16}"
_SPACE = rf"(?:\s|{_SLASHES}(?:[nrt]|xa0|u00a0|u202f))*+"
# Shorter than this, a text with spaces put into it is more likely something else: "4 2".
_SPACED_OUT_FROM = 8
_LONG_NUMBER = 6
_ESCAPE_BEFORE = re.compile(r"\\(?:[nrtbf]|u([0-9a-fA-F]{4}))$")
_ESCAPE_AFTER = re.compile(rf"{_SLASHES}u([0-9a-fA-F]{{4}})")
_DECIMALS_BEFORE = re.compile(r"\d\.$")
_DECIMALS_AFTER = re.compile(r"\.0*[1-9]")
_GROUPED = re.compile(r"(?<![\d,\[])\d{1,3}(?:,\d{3})+(?!\d|,\d|\])")
_AMOUNT = re.compile(r"([$€£¥]?)([1-9]\d{0,2}(?:,?\d{3}){0,5})(\.\d+)?", re.ASCII)
_LONG_CODE = re.compile(rf"\d(?:[\s-]?\d){{{_SPACED_OUT_FROM - 1},}}", re.ASCII)
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::00)?)?", re.ASCII)
_LONGER_ADDRESS = re.compile(r"[.-]\w")
_WORD = re.compile(r"\w+(?:(?:[-.@]|,(?=\d{3}(?!\d)))\w+)*")
_LETTER = re.compile(r"[^\W_]")
_LONGEST_ESCAPE = 24
_INDEXED_AFTER = 50
_CLUE_PIECE = 6
# Thai and the scripts from CJK on put no spaces between words, so they have no word edges.
UNSPACED = "\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Needle:
    """A text to look for. It matches whole words and numbers only: 42 is not in 1423."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._trimmed = unicodedata.normalize("NFC", text.strip())
        plain = re.findall("[a-z0-9]+", unicodedata.normalize("NFC", text).lower())
        self._clue: str = max(plain, key=len, default="")
        if _DATE.fullmatch(self._trimmed):
            self._clue = self._trimmed[:4]
        # Compiled late: most searches end at the clue.
        self._pattern: re.Pattern[str] | None = None

    def spans(self, text: str) -> Iterator[Span]:
        position = 0
        self._pattern = self._pattern or self._compile()
        while self._trimmed and (found := self._pattern.search(text, position)):
            whole = self._stands_alone(text, *found.span())
            if whole:
                yield found.span()
            position = found.end() if whole else found.start() + 1

    def span_at(self, text: str, first_letter: int) -> Span | None:
        """Where it stands, if its first letter or digit stands at that place of the text."""
        lead = first.start() if (first := _LETTER.search(self._trimmed)) else 0
        start, end = first_letter - lead, first_letter - lead + len(self._trimmed)
        is_plain = start >= 0 and text[start:end].lower() == self._trimmed.lower()
        # Compiling a pattern takes far longer, but only it knows that 19.90 is 19.9.
        if not is_plain or text.startswith("0", end):
            self._pattern = self._pattern or self._compile()
            starts = range(max(first_letter - lead * _LONGEST_ESCAPE, 0), first_letter + 1)
            found = next(filter(None, (self._pattern.match(text, at) for at in starts)), None)
            if not found or found.end() <= first_letter:
                return None
            start, end = found.span()
        return (start, end) if self._stands_alone(text, start, end) else None

    def is_in(self, text: "Haystack") -> bool:
        if text.has_word(self._trimmed):
            return True
        if not text.may_hold(self._clue):
            return False
        # Compiling a pattern takes far longer than trying the plain spelling first.
        start = text.text.find(self._trimmed) if self._trimmed else -1
        if start >= 0 and self._stands_alone(text.text, start, start + len(self._trimmed)):
            return True
        return any(self.spans(text.text))

    def _compile(self) -> re.Pattern[str]:
        forms = {self._trimmed, unicodedata.normalize("NFD", self._trimmed)}
        patterns = [*_number_patterns(self._trimmed), *map(_pattern, sorted(forms))]
        return re.compile("|".join(patterns), re.IGNORECASE)

    def _stands_alone(self, text: str, start: int, end: int) -> bool:
        first, last = self._trimmed[0], self._trimmed[-1]
        lead = text[max(start - 6, 0) : start]
        if first.isdigit() and _DECIMALS_BEFORE.search(lead):
            return False
        if last.isdigit() and _DECIMALS_AFTER.match(text, end):
            return False
        if "@" in self._trimmed[1:] and _is_in_a_longer_address(text, start, end):
            return False
        if (first.isdigit() or last.isdigit()) and _splits_a_number(text, start, end):
            return False
        return not (self._joins(first, _before(lead)) or self._joins(last, _after(text, end)))

    def _joins(self, edge: str, neighbour: str) -> bool:
        if not (edge + neighbour).isalnum() or not neighbour or _UNSPACED.search(edge + neighbour):
            return False
        # A card number is no less itself for a letter stuck to it. A short one is in every id.
        is_long_number = edge.isdigit() and sum(map(str.isdigit, self._trimmed)) >= _LONG_NUMBER
        return neighbour.isdigit() or not is_long_number


class Haystack:
    """A text that is searched many times. After enough searches it is indexed, not read again."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._squeezed = "".join(text.lower().split()).replace(",", "").replace("-", "")
        self._searches = 0
        self._words: frozenset[str] | None = None
        self._pieces: dict[int, set[str]] = {}

    def has_word(self, word: str) -> bool:
        """True only if the index has this very word. False says nothing."""
        self._searches += 1
        if self._words is None and self._searches > _INDEXED_AFTER:
            self._words = frozenset(_WORD.findall(self.text))
        return self._words is not None and word in self._words

    def may_hold(self, clue: str) -> bool:
        """False only if the text cannot hold these letters and digits, however they are spaced."""
        size, text = min(len(clue), _CLUE_PIECE), self._squeezed
        if self._searches > _INDEXED_AFTER + len(text) // 100:
            if size not in self._pieces:
                self._pieces[size] = {text[at : at + size] for at in range(len(text) + 1)}
            if clue[len(clue) - size :] not in self._pieces[size]:
                return False
        return clue in text


def _number_patterns(needle: str) -> Iterator[str]:
    """Other ways to write a number: 1200 as 1,200, 19.9 as 19.90, a card with hyphens."""
    if amount := _AMOUNT.fullmatch(needle):
        sign, whole, decimals = amount.groups("")
        grouped = f"{int(whole.replace(',', '')):,}".replace(",", ",?")
        yield (_character(sign) if sign else "") + grouped + (rf"\{decimals}0*" if decimals else "")
    if _LONG_CODE.fullmatch(needle):
        yield r"[\s-]?".join(filter(str.isdigit, needle))
    if date := _DATE.fullmatch(needle):
        # As Python prints it: datetime.date(1984, 2, 17).
        yield r"(?<=e\()" + ", ".join(str(int(part)) for part in date.groups() if part)


def _splits_a_number(text: str, start: int, end: int) -> bool:
    """500 is not in 1,500. It is in [1,500], which is a list."""
    if "," not in text[max(start - 4, 0) : start + 4] + text[max(end - 4, 0) : end + 4]:
        return False
    nearby = _GROUPED.finditer(text, max(start - 24, 0), end + 24)
    return any(found.start() < edge < found.end() for found in nearby for edge in (start, end))


def _is_in_a_longer_address(text: str, start: int, end: int) -> bool:
    before = text[max(start - 2, 0) : start][::-1]
    return bool(_LONGER_ADDRESS.match(text, end) or _LONGER_ADDRESS.match(before))


def _pattern(needle: str) -> str:
    inside_words = r"\s*+" if len("".join(needle.split())) >= _SPACED_OUT_FROM else ""
    pattern, previous = "", ""
    for character in needle:
        # After a backslash, the n of "C:\new" would be taken for an escaped line break.
        if previous and not character.isspace() and "\\" not in previous + character:
            pattern += inside_words if (previous + character).isalnum() else _SPACE
        pattern += "" if character.isspace() else _character(character)
        previous = character
    return pattern


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    if character == "\\":
        return _SLASHES
    if character in "'’":
        return rf"(?:\\{{0,16}}'|’|{_coded('’')}|{_coded(chr(39))})"
    cases = sorted({character, character.lower(), character.upper()})
    coded = (_coded(each) for each in cases)
    if character in "&<>":
        # LangChain's summariser reads a history as XML.
        return f"(?:{html.escape(character)}|{character}|{_coded(character)})"
    quoted = r"\\{0,16}" if character in '"/' else ""
    return f"(?:{quoted}{re.escape(character)}|{'|'.join(coded)})"


def _coded(text: str) -> str:
    units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"{_SLASHES}u{unit}" for unit in units)


def _before(lead: str) -> str:
    escape = _ESCAPE_BEFORE.search(lead)
    return _decoded(escape[1]) if escape else lead[-1:]


def _after(text: str, end: int) -> str:
    escape = _ESCAPE_AFTER.match(text, end)
    return _decoded(escape[1]) if escape else text[end : end + 1]


def _decoded(code: str | None) -> str:
    return chr(int(code, 16)) if code else " "
