"""Turns the labels in a reply's tool calls back into values, for the tools that may have them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .errors import PolicyError
from .labels import Labelled
from .secrets import TAG, TAG_LENGTH, TAG_LETTERS, Forbidden, Secret, label_of

# As in "[email], [email]" and "mailto:[email]".
_LABELS_ALONE = re.compile(r"(?:mailto:|tel:)?(?:<?\[[\w -]+\]>?[\s,;]*)+")


@dataclass(frozen=True, repr=False)
class Restorer:
    """For the reply to one request. `labels` has only those of the request's own conversation."""

    agent: str
    own_rules: Sequence[Forbidden]
    all_rules: Sequence[Forbidden]
    labels: Mapping[str, Labelled]

    def argument(self, tool: str, text: str) -> str:
        """Raises PolicyError for a text of labels alone, if the tool cannot be given one."""
        if "[" not in text and "_" not in text:
            return text
        listed = _LABELS_ALONE.fullmatch(text.strip())
        for label in re.findall(r"\[.*?\]", text) if listed else [text.strip()]:
            self._check(tool, label)

        def restore(found: re.Match[str]) -> str:
            label = f"[{found[1] or found[2]}]"
            return self.labels[label].value if self._passes(label, tool) else found[0]

        # A model may take the brackets for punctuation, and leave them out.
        names = "|".join(re.escape(label_of(rule)[1:-1]) for rule in self.all_rules)
        tagged = rf"(?:{names})_[{TAG_LETTERS}]{{{TAG_LENGTH}}}"
        return re.sub(rf"\[({tagged})\]|\b({tagged})\b", restore, text)

    def hidden_again(self, tool: str, text: str) -> str:
        """An earlier call's argument as the model wrote it.

        The app stores the restored value, which no rule may find there if it is short, or was
        known only by the key before it.
        """
        label = self._by_value.get(text, "")
        is_own = any(rule in self.own_rules for rule in self._rules_over(label))
        return label if is_own and self._passes(label, tool) else text

    @cached_property
    def _by_value(self) -> dict[str, str]:
        return {each.value: label for label, each in self.labels.items()}

    def _passes(self, label: str, tool: str) -> bool:
        return any(tool in rule.pass_to for rule in self._rules_over(label))

    def _rules_over(self, label: str) -> list[Secret]:
        """The caller's own rules for a label's value, or else those of the agent that hid it."""
        hid = self.labels[label].rules if label in self.labels else frozenset()
        subjects = set(map(_subject, hid))
        own = [r for r in self.own_rules if isinstance(r, Secret) and _subject(r) in subjects]
        return own or sorted(hid, key=_subject)

    def _check(self, tool: str, text: str) -> None:
        label = f"[{text.removeprefix('[').removesuffix(']')}]"
        # Without its brackets, a label that has no tag is an ordinary word.
        if not (text == label or TAG.search(label)) or self._passes(label, tool):
            return
        alike = [rule for rule in (*self.own_rules, *self.all_rules) if _may_give(rule, label)]
        if rules := [*self._rules_over(label), *alike]:
            called = f"{self.agent or 'A model'} called {tool} with the label {label}"
            raise PolicyError(f"{called}, so the tool was not run. {self._remedy(tool, rules[0])}")

    def _remedy(self, tool: str, rule: Forbidden) -> str:
        if isinstance(rule, str):
            # The forbidden text is itself a secret, and errors are logged.
            subject, tools = "pattern: ...", [tool]
        else:
            subject, tools = _subject(rule), list(dict.fromkeys([*rule.pass_to, tool]))
        written = f"{{{subject}, pass_to: [{', '.join(tools)}]}}"
        if isinstance(rule, Secret) and tool in rule.pass_to:
            return f"The rule {written} knows no value for that label in this conversation."
        whose = f" of {self.agent}" if self.agent else ""
        return f"To give it the real value, write {written} under the must_not_see{whose}."


def _may_give(rule: Forbidden, label: str) -> bool:
    """Whether a label looks like one of this rule's, though a model may have misspelt its tag."""
    if label == label_of(rule):
        return True
    has_tags = isinstance(rule, Secret) and bool(rule.pass_to)
    return has_tags and bool(re.fullmatch(rf"{re.escape(label_of(rule)[:-1])}_\w+\]", label))


def _subject(rule: Secret) -> str:
    """What a rule hides, as a policy's file says it."""
    if rule.pattern is not None:
        return f"pattern: {json.dumps(rule.pattern, ensure_ascii=False)}"
    return f"kind: {rule.kind}" if rule.kind else f"field: {rule.field}"
