"""Ties a widget to one of an agent's rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from components.frame.selection import Selection
from components.policy import fitting
from components.storage import policies
from components.widgets import fields, text
from handoff_lens.policy.rules import Rules
from handoff_lens.policy.secrets import Forbidden
from handoff_lens.views.markup import div

Change = Callable[[Any, Rules], dict[str, Any]]
"""Takes a widget's new value and the rules as they now are, and gives the keys to set."""


@dataclass(frozen=True)
class RuleEditor:
    selection: Selection
    agent: str

    @property
    def rules(self) -> Rules:
        return policies.latest(self.selection.conversation.source).rules_for(self.agent)

    def field(self, name: str, value: object, change: Change) -> dict[str, Any]:
        """Arguments that make a widget show `value`, and save its changes."""
        return fields.field(self.key(name), value, self.saver(change))

    def key(self, name: str) -> str:
        return f"rule-{self.selection.conversation.source.id}-{self.agent}-{name}"

    def saver(self, change: Change) -> Callable[[Any], None]:
        def save(value: object) -> None:
            values = change(value, self.rules)
            policies.change(self.selection.conversation.source, self.agent, **values)
            self._show_its_effect()

        return save

    def choice(
        self, label: str, choices: Mapping[Any, str], value: object, change: Change, shown: str = ""
    ) -> None:
        """A label, and a row of choices at its right. `shown` is drawn in the label's place."""
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text.show(div("hl-rule", shown or label))
            choice = fields.segments(self.key(label), choices, value, self.saver(change))
            st.segmented_control(text.literal(label), label_visibility="collapsed", **choice)

    def forbid(self, rule: Forbidden) -> None:
        policies.forbid(self.selection.conversation.source, self.agent, rule)
        self._show_its_effect()

    def allow(self, rule: Forbidden) -> None:
        others = [each for each in self.rules.must_not_see if each != rule]
        policies.change(self.selection.conversation.source, self.agent, must_not_see=others)

    def _show_its_effect(self) -> None:
        if not any(mode.policy for mode in self.selection.modes):
            fitting.show_with_policy(self.selection, fitting.base_of(self.selection))
