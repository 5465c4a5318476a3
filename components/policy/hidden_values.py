"""The panel's controls for what is hidden: the tools that get a real value, and `hiding`."""

from functools import partial
from typing import Any

import streamlit as st

from components.policy.rule_editor import RuleEditor
from components.storage import policies
from components.widgets import fields, text
from components.widgets.secret_words import as_typed
from handoff_lens.policy.hidden import name_of
from handoff_lens.policy.rules import Rules
from handoff_lens.policy.secrets import Secret
from handoff_lens.scenario import Call
from handoff_lens.views.markup import div

_MOST_RULES = 12
_ABOUT = "The agent sees a label. A tool that you name here gets the real value in its place."
_KNOWN = "As with `policy.hiding`, it is then hidden before any tool has returned it."


def controls(editor: RuleEditor) -> None:
    rules = [rule for rule in editor.rules.must_not_see if isinstance(rule, Secret)]
    if not rules:
        return
    with st.expander("More about what is hidden", type="compact"):
        text.show(div("hl-sub", _ABOUT))
        for rule in rules[:_MOST_RULES]:
            _pass_to(editor, rule)
        for name in dict.fromkeys(name_of(rule) for rule in rules[:_MOST_RULES] if rule.field):
            _known_value(editor, name)


def _known_value(editor: RuleEditor, name: str) -> None:
    conversation = editor.selection.conversation
    known = policies.known_values(conversation)

    def save(value: str) -> None:
        known[name] = value.strip()

    field = fields.field(f"known-{conversation.id}-{name}", known.get(name, ""), save)
    st.text_input(text.literal(f"Value of {name}, if your app knows it"), help=_KNOWN, **field)


def _pass_to(editor: RuleEditor, rule: Secret) -> None:
    scenario, name = editor.selection.conversation.scenario, as_typed(rule)
    steps = (step for _, agent, step in scenario.walk() if agent == editor.agent)
    called = (step.call for step in steps if isinstance(step, Call))
    tools, picked = [*scenario.agent(editor.agent).tools, *called], list(rule.pass_to)
    save = editor.saver(partial(_set_pass_to, name))
    st.multiselect(
        text.literal(f"Tools that get the real {rule.kind or rule.field or rule.pattern}"),
        dict.fromkeys([*picked, *tools]),
        picked,
        key=fields.key(editor.key(f"pass-to-{name}"), picked, save),
        accept_new_options=True,
        select_all=False,
        placeholder="None",
    )


def _set_pass_to(name: str, tools: list[str], rules: Rules) -> dict[str, Any]:
    changed = [
        {**rule.model_dump(), "pass_to": tools}
        if isinstance(rule, Secret) and as_typed(rule) == name
        else rule
        for rule in rules.must_not_see
    ]
    return {"must_not_see": changed}
