"""The panel's rules for tool results: the tools and fields that the conversation really has."""

from functools import partial
from typing import Any

import streamlit as st
from cachetools import LRUCache

from components.policy.rule_editor import RuleEditor
from components.storage import policies
from components.widgets import fields, text
from handoff_lens.core.fields import covers, split_path
from handoff_lens.policy.rules import ANY, Cut, Rules
from handoff_lens.policy.secrets import Secret
from handoff_lens.sets.fit.evidence import Evidence, evidence_of
from handoff_lens.sets.fit.inventory import FieldUse, ToolUse, inventory
from handoff_lens.text.words import counted
from handoff_lens.views.chips import chip
from handoff_lens.views.markup import div, join, span, tag

_SHOWN_FIELDS = 4
# Each field is a widget, and hundreds of them would slow every click.
_MOST_FIELDS = 100
_MOST_TOOLS = 25
_USUAL_CLIP = 400


def tool_rules(editor: RuleEditor) -> None:
    text.show(tag("b", "", "Tool results"))
    tools = _inventory(editor)[:_MOST_TOOLS]
    for tool in tools:
        _tool(editor, tool)
    rule = editor.rules.tools.get(ANY, "keep")
    words = {"keep": "keep", "drop": "drop"} | ({"cut": "cut"} if isinstance(rule, Cut) else {})
    shown = "cut" if isinstance(rule, Cut) else rule
    editor.choice("Any other agent's tool", words, shown, _set_others)


def _inventory(editor: RuleEditor) -> list[ToolUse]:
    selection = editor.selection
    known: LRUCache[object, Evidence] = st.session_state.setdefault("policy-evidence", LRUCache(2))
    conversation = selection.conversation
    if conversation.expectations not in known:
        known[conversation.expectations] = evidence_of(conversation.expectations)
    evidence = known[conversation.expectations]
    return inventory(selection.expectations, evidence, editor.agent, selection.settings.model)


def _tool(editor: RuleEditor, tool: ToolUse) -> None:
    rule = editor.rules.tools.get(tool.name) or (
        "keep" if tool.is_own else editor.rules.tools.get(ANY, "keep")
    )
    kind = rule if isinstance(rule, str) else "clip" if rule.fields is None else "fields"
    kinds = [
        each
        for each in ("keep", "fields", "clip", "drop")
        if each != "fields" or tool.fields or each == kind
    ]
    note = " · ".join(
        [
            counted(tool.tokens, "token"),
            *(["its own"] if tool.is_own else []),
            *(["used"] if tool.needed else []),
        ]
    )
    label = join(tag("code", "", tool.name), div("hl-sub", note))
    editor.choice(
        f"Results of {tool.name}",
        dict(zip(kinds, kinds, strict=True)),
        kind,
        partial(_set_kind, tool),
        label,
    )
    fit = policies.last_fit(editor.selection.conversation.source)
    if fit and kind != "keep" and (why := fit.tool_reasons.get((editor.agent, tool.name))):
        text.show(div("hl-sub", why))
    if kind != "drop":
        _fields(editor, tool, rule.fields if isinstance(rule, Cut) else None)
    if isinstance(rule, Cut) and rule.clip:
        field = editor.field(f"clip-{tool.name}", rule.clip, partial(_set_clip, tool))
        st.number_input("Characters to keep", 1, step=100, **field)


def _fields(editor: RuleEditor, tool: ToolUse, kept: list[str] | None) -> None:
    """`kept` is None unless the rule picks fields."""
    first = max(_SHOWN_FIELDS, min(sum(each.needed for each in tool.fields), 2 * _SHOWN_FIELDS))
    for each in tool.fields[:first]:
        _field(editor, tool, each, kept)
    if rest := tool.fields[first:_MOST_FIELDS]:
        more = st.expander(
            f"{len(rest)} more", key=f"more-{tool.name}", on_change="rerun", type="compact"
        )
        with more:
            for each in rest if more.open else ():
                _field(editor, tool, each, kept)


def _field(editor: RuleEditor, tool: ToolUse, use: FieldUse, kept: list[str] | None) -> None:
    name = f"{tool.name}.{use.name}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        if kept is not None:
            field = editor.field(name, _is_kept(use, kept), partial(_set_field, tool, use))
            st.checkbox(text.literal(use.name), **field)
        text.show(
            div(
                "hl-field",
                span("hl-field-name", use.name) if kept is None else "",
                chip("needed", "needed") if use.needed else "",
                chip("private", use.private) if use.private else "",
                span("hl-count", f"{use.tokens:,}", title="tokens"),
            )
        )
        rule = Secret(field=name)
        is_hidden = rule in editor.rules.must_not_see
        label, action = ("Unhide", editor.allow) if is_hidden else ("Hide", editor.forbid)
        st.button(
            label,
            f"once-{editor.key(f'{label}-{name}')}",
            type="primary" if is_hidden else "secondary",
            size="small",
            on_click=fields.click(action, rule),
        )


def _is_kept(use: FieldUse, kept: list[str]) -> bool:
    return any(covers(split_path(path), use.path) for path in kept)


def _with(rules: Rules, tool: str, rule: object) -> dict[str, Any]:
    return {"tools": {**rules.tools, tool: rule}}


def _set_others(kind: str, rules: Rules) -> dict[str, Any]:
    others = {tool: rule for tool, rule in rules.tools.items() if tool != ANY}
    return _with(rules, ANY, "drop") if kind == "drop" else {"tools": others}


def _set_kind(tool: ToolUse, kind: str, rules: Rules) -> dict[str, Any]:
    if kind == "keep" and (tool.is_own or ANY not in rules.tools):
        return {"tools": {name: rule for name, rule in rules.tools.items() if name != tool.name}}
    needed = [each.name for each in tool.fields if each.needed]
    cuts = {"fields": Cut(fields=needed), "clip": Cut(clip=_USUAL_CLIP)}
    return _with(rules, tool.name, cuts.get(kind, kind))


def _cut(tool: ToolUse, rules: Rules) -> Cut:
    rule = rules.tools.get(tool.name) or rules.tools.get(ANY)
    return rule if isinstance(rule, Cut) else Cut(fields=[])


def _set_clip(tool: ToolUse, length: int, rules: Rules) -> dict[str, Any]:
    return _with(rules, tool.name, Cut(fields=_cut(tool, rules).fields, clip=length))


def _set_field(tool: ToolUse, use: FieldUse, ticked: bool, rules: Rules) -> dict[str, Any]:
    cut = _cut(tool, rules)
    kept = cut.fields or []
    if ticked:
        kept = [*kept, use.name]
    else:
        # A path that holds this field gives way to the other fields that it holds.
        above = [path for path in kept if covers(split_path(path), use.path)]
        siblings = [each.name for each in tool.fields if each != use and _is_kept(each, above)]
        kept = [*(path for path in kept if path not in above), *siblings]
    return _with(rules, tool.name, Cut(fields=list(dict.fromkeys(kept)), clip=cut.clip))
