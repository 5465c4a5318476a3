"""What an agent must not see, and where a text holds it. The leak check and masking share this."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    field_serializer,
    field_validator,
    model_validator,
)

from ..core.errors import unknown
from ..core.escapes import unescaped, with_plain_signs
from ..core.fields import (
    NO_VALUES,
    Path,
    key_of,
    leaves,
    looks_like_data,
    read_data,
    split_path,
    values_at,
    write_data,
)
from ..core.keyed_values import spans_of, untied_mention
from ..core.keys import ANY_KEY, is_named_in
from ..core.lexicon import Lexicon
from ..core.schema import Strict, fault
from ..core.search import Span
from ..core.tables import cells_in
from .common_words import is_everyday_use
from .errors import PolicyError
from .kinds import KINDS, Kind
from .patterns import check_pattern, pattern_spans

HIDDEN, DROPPED, CLIPPED = "[hidden]", "[dropped]", "…"
MOST_RULES, LONGEST_TEXT = 200, 2_000
# A shorter value is in any text by chance, so it is hidden only in its own field.
_TELLING_LENGTH = 3
_ANSWERS = ("true", "false", "yes", "none", "null", "n/a", "unknown")
# With `pass_to` a label ends in a tag, as in [email_kqzvbmxwtr]. No rule takes these for data.
TAG_LETTERS, TAG_LENGTH = "bcdfghjkmnpqrstvwxz", 10
TAG = re.compile(rf"_[{TAG_LETTERS}]{{{TAG_LENGTH}}}(?=\])")

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TEXT)
]


class Secret(Strict):
    """Values that differ for every customer. Exactly one of the first three keys is given."""

    kind: Kind | None = Field(default=None, description="A kind of personal data.")
    field: Text | None = Field(default=None, description="Whatever TOOL.FIELD held.")
    pattern: str | None = Field(default=None, max_length=500, description="A regular expression.")
    pass_to: tuple[Text, ...] = Field(
        default=(),
        max_length=MOST_RULES,
        exclude_if=lambda tools: not tools,
        description="The tools that get the real value where the agent gives them its label.",
    )

    @field_validator("pass_to", mode="before")
    @classmethod
    def _allow_one_tool(cls, tools: Any) -> Any:
        return tools if isinstance(tools, list | tuple) else [tools]

    @field_serializer("pass_to")
    def _as_list(self, tools: tuple[str, ...]) -> list[str]:
        return list(tools)

    @field_validator("kind", mode="before")
    @classmethod
    def _check_kind(cls, kind: Any) -> Any:
        if kind is not None and str(kind) not in KINDS:
            raise fault(unknown("kind", str(kind), KINDS))
        return kind

    @model_validator(mode="after")
    def _check_one(self) -> "Secret":
        if [self.kind, self.field, self.pattern].count(None) != 2:
            raise fault("a rule needs exactly one of: kind, field, pattern.")
        if self.field and not (self.path and all(self.path) and self.tool):
            raise fault("a field is written TOOL.FIELD, as in lookup_order.dob.", "field")
        try:
            if self.pattern is not None:
                check_pattern(self.pattern)
        except PolicyError as error:
            raise fault(str(error), "pattern") from None
        return self

    @property
    def tool(self) -> str:
        return split_path(self.field or "")[0]

    @property
    def path(self) -> Path:
        return split_path(self.field or "")[1:]


Forbidden = Secret | str
ForbiddenList = Annotated[
    list[
        Annotated[
            Annotated[Text, Tag("<text>")] | Annotated[Secret, Tag("<rule>")],
            Discriminator(lambda value: "<rule>" if isinstance(value, dict | Secret) else "<text>"),
        ]
    ],
    Field(max_length=MOST_RULES),
    BeforeValidator(lambda value: list(value) if isinstance(value, list | tuple) else [value]),
]


@lru_cache(maxsize=1024)
def label_of(rule: Forbidden) -> str:
    """What stands in for a value that the rule forbids."""
    if isinstance(rule, str):
        return HIDDEN
    named = [step for step in ("hidden", *rule.path, rule.kind) if step and step != "*"]
    return "[" + re.sub(r"[^\w -]", "_", named[-1][:50]) + "]"


class Hit(NamedTuple):
    start: int
    end: int
    rule: Forbidden
    value: str | None = None
    """The known value that was found, however the text spells it. None if it was found by shape."""


class Secrets:
    """One agent's rules, with the values that their fields held in `results` of (tool, text).

    `known` adds values of (text, rule) that were met earlier, or that the app gave. `texts` are the
    request's instructions and messages, where a field's key may stand before a value too.
    """

    def __init__(
        self,
        rules: Sequence[Forbidden],
        results: Iterable[tuple[str, str]] = (),
        known: Iterable[tuple[str, Forbidden]] = (),
        texts: Iterable[str] = (),
    ) -> None:
        self.rules = list(dict.fromkeys(rules))
        self.fields = [rule for rule in self.rules if isinstance(rule, Secret) and rule.field]
        self._shapes = [rule for rule in self.rules if isinstance(rule, Secret) and not rule.field]
        self._keys = {rule: key_of(rule.path) for rule in self.fields}
        self._named = [rule for rule, key in self._keys.items() if key != ANY_KEY]
        self._labels = {HIDDEN, DROPPED, *map(label_of, self.rules)}
        values: dict[str, Forbidden] = {r: r for r in self.rules if isinstance(r, str)}
        self.held = [each for result in results if self.fields for each in self.held_by(*result)]
        """Each value that the request holds in a forbidden field, with its rule."""
        self.held += [each for text in texts if self.fields for each in self._said_in(text)]
        for value, rule in (*self.held, *known):
            if len(value.strip()) >= _TELLING_LENGTH and value.lower() not in _ANSWERS:
                values.setdefault(value, rule)
        self._values = values
        self._lexicon = Lexicon(values)

    def is_label(self, text: str) -> bool:
        return text.endswith("]") and TAG.sub("", text) in self._labels

    def fields_of(self, tool: str) -> list[Secret]:
        return [rule for rule in self.fields if rule.tool in ("*", tool)]

    def held_by(self, tool: str, text: str) -> list[tuple[str, Forbidden]]:
        """The forbidden values that one result holds in their own fields."""
        rules = self.fields_of(tool)
        data = read_data(text) if rules else None
        if data is None:
            return [(text[hit.start : hit.end], hit.rule) for hit in self.after_keys(tool, text)]
        found = ((value, rule) for rule in rules for value in values_at(data, rule.path))
        return [(each, rule) for value, rule in found for each in self._texts_in(value)]

    def after_keys(self, tool: str, text: str) -> list[Hit]:
        """The same for a result that is no data, where a key or a column shows a field."""
        return self._keyed_hits(self.fields_of(tool), text)

    def unread(self, tool: str, text: str) -> list[Secret]:
        """The field rules for which a result cannot be read, so that it may hold a value unseen."""
        rules = self.fields_of(tool)
        if not rules or not text.strip() or self.is_label(text):
            return []
        data = read_data(text)
        if data is not None:
            return [rule for rule in rules if _may_hide(rule.path, data)]
        is_table = not looks_like_data(text) and any(cells_in(text))
        unfound = [rule for rule in rules if not spans_of(self._keys[rule], text)]
        return [rule for rule in unfound if not is_table or is_named_in(self._keys[rule], text)]

    def untied(self, tool: str, text: str, *, is_whole: bool = True) -> list[int]:
        """Where words of a result name a forbidden field, though no value can be tied to it.

        Words are expected to tell the field only if they are a whole result of the rule's own tool.
        """
        places = (
            untied_mention(self._keys[rule], text, any_mention=is_whole and rule.tool == tool)
            for rule in self.fields_of(tool)
        )
        return sorted(place for place in places if place is not None)

    def _said_in(self, text: str) -> list[tuple[str, Forbidden]]:
        return [(text[h.start : h.end], h.rule) for h in self._keyed_hits(self._named, text)]

    def _keyed_hits(self, rules: list[Secret], text: str) -> list[Hit]:
        hits = [Hit(*span, rule) for rule in rules for span in spans_of(self._keys[rule], text)]
        return hits and sorted(
            (hit for hit in hits if self._is_value(text, hit)), key=lambda h: h.start
        )

    def _is_value(self, text: str, hit: Hit) -> bool:
        value = text[hit.start : hit.end].strip()
        if hit.end == len(text) and value.endswith(CLIPPED):
            # A clip may have cut a label short.
            start = value[:-1]
            untagged = start.rstrip(TAG_LETTERS).removesuffix("_") + "]"
            return not any(label.startswith(start) or label == untagged for label in self._labels)
        return bool(value) and not self.is_label(value) and value not in NO_VALUES

    def _texts_in(self, value: Any) -> list[str]:
        """A field's texts and numbers or, if it tells by a flag or by its keys alone, all of it."""
        texts = (str(each) for _, each in leaves(value) if isinstance(each, str) and each.strip())
        found = [text for text in texts if not self.is_label(text)]
        return found if found or isinstance(value, str) else [write_data(value)]

    def find(self, text: str) -> list[Hit]:
        """Every forbidden stretch, in order. A label is none, even if "card" is forbidden."""
        hits = self._value_hits(text) if self._values else []
        # In data, the same key may be another tool's, or part of a schema.
        if self._named and not looks_like_data(text):
            hits += self._keyed_hits(self._named, text)
        hits += self._shape_hits(text) if self._shapes else []
        hits.sort(key=lambda hit: (hit.start, -hit.end))
        return hits and [hit for hit in hits if not self._is_label(text, hit)]

    def _value_hits(self, text: str) -> list[Hit]:
        hits, everyday = [], []
        for span, value in self._lexicon.find(text):
            hit = Hit(*span, self._values[value], value)
            key = hit.rule.field if isinstance(hit.rule, Secret) else None
            if key and is_everyday_use(value, key.partition(".")[2], text, *span):
                everyday.append(hit)
            else:
                hits.append(hit)
        # In "will okafor", the surname shows that the word before it is a name.
        names = {hit.start for hit in hits if text[hit.start].isalpha()} if everyday else set()
        return hits + [hit for hit in everyday if hit.end + 1 in names and text[hit.end] in " ."]

    def _shape_hits(self, text: str) -> Iterator[Hit]:
        plain, back = unescaped(text)
        signs = with_plain_signs(plain)
        for shape in self._shapes:
            if shape.kind:
                spans = KINDS[shape.kind].find(signs)
            else:
                spans = pattern_spans(shape.pattern or "", plain)
                if back:
                    # The pattern may itself be about escapes.
                    yield from (Hit(*s, shape) for s in _about_escapes(shape.pattern or "", text))
            for span in spans:
                yield Hit(*(back(span) if back else span), shape)

    def _is_label(self, text: str, hit: Hit) -> bool:
        start = text.rfind("[", max(hit.start - 70, 0), hit.start + 1)
        end = text.find("]", hit.end - 1, hit.end + 70) + 1 if start >= 0 else 0
        return self.is_label(text[start:end])


def _may_hide(path: Path, data: Any) -> bool:
    """Whether data without the field has its key in another place, or words in place of data."""
    key = key_of(path).lower()
    if values_at(data, path):
        return False
    for place, value in leaves(data):
        if not isinstance(value, str):
            continue
        if key in map(str.lower, place) or value.lower() == key:
            return bool(value)
        if place[-2:] in (("content", "text"), ("text",)) and read_data(value) is None:
            return True
    return False


def _about_escapes(pattern: str, text: str) -> Iterator[Span]:
    return pattern_spans(pattern, text) if "\\\\" in pattern or "&" in pattern else iter(())
