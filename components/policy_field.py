"""Ties a widget to one of an agent's rules."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from handoff_lens.policy.rules import Rules
from handoff_lens.policy.secrets import Forbidden
from handoff_lens.views.markup import div

from . import fitting, inputs, policies, text
from .selection import Selection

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
        return inputs.field(self.key(name), value, self.saver(change))

    def key(self, name: str) -> str:
        return f"rule-{self.agent}-{name}"

    def saver(self, change: Change) -> Callable[[Any], None]:
        def save(value: object) -> None:
            values = change(value, self.rules)
            policies.change(self.selection.conversation.source, self.agent, **values)
            self._show_its_effect()

        return save

    def choice(
        self, label: str, name: str, choices: Mapping[Any, str], value: object, change: Change
    ) -> None:
        """A label, and a row of choices at its right."""
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text.show(div("hl-rule", label))
            st.segmented_control(
                text.literal(str(name)),
                required=True,
                label_visibility="collapsed",
                **inputs.choice(self.key(name), choices, value, self.saver(change)),
            )

    def forbid(self, rule: Forbidden) -> None:
        policies.forbid(self.selection.conversation.source, self.agent, rule)
        self._show_its_effect()

    def _show_its_effect(self) -> None:
        if not any(mode.policy for mode in self.selection.modes):
            fitting.show_with_policy(self.selection, fitting.base_of(self.selection))
