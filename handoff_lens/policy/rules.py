"""What one agent sees: the part of a policy under that agent's name."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from ..core.errors import unknown
from ..core.schema import Strict, fault
from .draft import Step
from .secrets import Forbidden, ForbiddenList, Secret, Text
from .steps.answers import Answers, DropBlanks, KeepAnswers
from .steps.clip import Clip
from .steps.compact import Compact
from .steps.drop import DropTools
from .steps.keep_fields import KeepFields
from .steps.mask import Mask
from .steps.old_thinking import DropOldThinking
from .steps.removal import RemoveMarked
from .steps.turns import KeepTurns
from .steps.unreadable import RefuseUnreadable

ANY = "*"

_Paths = Annotated[list[Text], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


def finds_examples(rule: Forbidden) -> bool:
    """Whether what a rule finds in a tool's definition is an example, and nobody's data."""
    return isinstance(rule, Secret) and rule.kind in ("email", "phone")


class Cut(Strict):
    """Keeps a part of a tool's result: only some `fields`, all fields `without` some, and no
    more than `clip` characters."""

    fields: _Paths | None = None
    without: _Paths | None = None
    clip: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _check_given(self) -> "Cut":
        if self.fields is None and self.without is None and self.clip is None:
            raise fault("a tool's rule needs fields, without or clip, or is keep, compact or drop.")
        return self


def _one_of(*words: str, others: tuple[str, ...] = ()) -> BeforeValidator:
    def check(value: Any) -> Any:
        if value not in words and not (others and isinstance(value, dict | Cut)):
            raise fault(unknown("value", str(value), [*words, *others]))
        return value

    return BeforeValidator(check)


_Word = Literal["keep", "compact", "drop"]
ToolRule = _Word | Cut
_CheckedToolRule = Annotated[
    Annotated[_Word, Tag("<word>")] | Annotated[Cut, Tag("<cut>")],
    Discriminator(lambda value: "<word>" if isinstance(value, str) else "<cut>"),
    _one_of("keep", "compact", "drop", others=("{fields: [...]}", "{without: [...]}", "{clip: N}")),
]


class Rules(Strict):
    """What one agent sees. Left at its defaults, it changes nothing.

    `must_not_see` is masked wherever it stands. `turns` keeps that many of the user's last turns.
    `answers` is for assistants' words before the latest user message. `tools` has a rule for each
    tool, where "*" stands for every tool that is not listed and is not the agent's own.
    """

    must_not_see: ForbiddenList = []
    turns: int | None = Field(default=None, ge=1)
    answers: Annotated[Answers, _one_of("all", "last", "none")] = "all"
    tools: dict[Text, _CheckedToolRule] = {}

    def steps(self) -> list[Step]:
        """What these rules do to a request, in order."""
        cuts = {key: rule for key, rule in self.tools.items() if isinstance(rule, Cut)}
        fields = {key: cut.fields for key, cut in cuts.items() if cut.fields is not None}
        without = {key: cut.without for key, cut in cuts.items() if cut.without is not None}
        clips = {key: cut.clip for key, cut in cuts.items() if cut.clip}
        keep_fields = KeepFields(fields, without, clips)
        compact = Compact({key for key, rule in self.tools.items() if rule == "compact"})
        return [
            KeepTurns(self.turns),
            DropBlanks(),
            KeepAnswers(self.answers),
            DropTools({key for key, rule in self.tools.items() if rule == "drop"}),
            RemoveMarked(),
            DropOldThinking(),
            RefuseUnreadable(cuts.keys()),
            keep_fields,
            compact,
            # Masked first, or a clip could leave half of a card number that no rule would find.
            Mask(lambda use, text: compact.cut(use, keep_fields.cut(use, text))),
            Clip(clips),
        ]
