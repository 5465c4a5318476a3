"""The panel's rules for tool results: the tools and fields that the conversation really has."""

from functools import partial
from typing import Any

import streamlit as st
from cachetools import LRUCache

from components.policy.rule_editor import RuleEditor
from components.storage import policies
from components.widgets import fields, text
from handoff_lens.core.fields import covers, split_path
from handoff_lens.policy.rules import ANY, Cut, Rules, ToolRule
from handoff_lens.policy.secrets import Secret
from handoff_lens.sets.fit.evidence import Evidence, evidence_of
from handoff_lens.sets.fit.inventory import FieldUse, ToolUse, inventory
from handoff_lens.text.words import counted
from handoff_lens.views.chips import chip
from handoff_lens.views.markup import div, span, tag

_SHOWN_FIELDS = 4
# Each field is a widget, and hundreds of them would slow every click.
_MOST_FIELDS = 100
_MOST_TOOLS = 25
_USUAL_CLIP = 400
_KINDS = {
    "keep": "keep",
    "compact": "compact",
    "without": "without some",
    "fields": "only some",
    "clip": "clip",
    "drop": "drop",
}


def tool_rules(editor: RuleEditor) -> None:
    text.show(tag("b", "", "Tool results"))
    tools = _inventory(editor)[:_MOST_TOOLS]
    for tool in tools:
        _tool(editor, tool)
    rule = editor.rules.tools.get(ANY, "keep")
    kind = _kind_of(rule)
    kinds = {each: _KINDS[each] for each in ("keep", "compact", "drop", kind)}
    editor.choice("Any other agent's tool", kinds, kind, _set_others)


def _inventory(editor: RuleEditor) -> list[ToolUse]:
    selection = editor.selection
    known: LRUCache[object, Evidence] = st.session_state.setdefault("policy-evidence", LRUCache(2))
    conversation = selection.conversation
    if conversation.expectations not in known:
        known[conversation.expectations] = evidence_of(conversation.expectations)
    evidence = known[conversation.expectations]
    return inventory(selection.expectations, evidence, editor.agent, selection.settings.model)


def _kind_of(rule: ToolRule) -> str:
    if isinstance(rule, str):
        return rule
    if rule.fields is not None:
        return "fields"
    return "clip" if rule.without is None else "without"


def _rule_for(tool: ToolUse, rules: Rules) -> ToolRule:
    return rules.tools.get(tool.name) or ("keep" if tool.is_own else rules.tools.get(ANY, "keep"))


def _tool(editor: RuleEditor, tool: ToolUse) -> None:
    rule = _rule_for(tool, editor.rules)
    kind = _kind_of(rule)
    unfit = set() if tool.fields else {"compact", "without", "fields"} - {kind}
    kinds = {each: words for each, words in _KINDS.items() if each not in unfit}
    note = " · ".join(
        [
            counted(tool.tokens, "token"),
            *(["its own"] if tool.is_own else []),
            *(["used"] if tool.needed else []),
        ]
    )
    label = f"Results of {tool.name}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        text.show(div("hl-rule", tag("code", "", tool.name), div("hl-sub", note)))
        save = editor.saver(partial(_set_kind, tool))
        choice = fields.select(editor.key(label), kinds, kind, save)
        st.selectbox(text.literal(label), label_visibility="collapsed", width=140, **choice)
    fit = policies.last_fit(editor.selection.conversation.source)
    if fit and kind != "keep" and (why := fit.tool_reasons.get((editor.agent, tool.name))):
        text.show(div("hl-sub", why))
    if kind != "drop":
        _fields(editor, tool, rule if isinstance(rule, Cut) and kind != "clip" else None)
    if isinstance(rule, Cut) and rule.clip:
        field = editor.field(f"clip-{tool.name}", rule.clip, partial(_set_clip, tool))
        st.number_input("Characters to keep", 1, step=100, **field)


def _fields(editor: RuleEditor, tool: ToolUse, cut: Cut | None) -> None:
    """`cut` is None unless the rule picks fields."""
    first = max(_SHOWN_FIELDS, min(sum(each.needed for each in tool.fields), 2 * _SHOWN_FIELDS))
    for each in tool.fields[:first]:
        _field(editor, tool, each, cut)
    if rest := tool.fields[first:_MOST_FIELDS]:
        more = st.expander(
            f"{len(rest)} more", key=f"more-{tool.name}", on_change="rerun", type="compact"
        )
        with more:
            for each in rest if more.open else ():
                _field(editor, tool, each, cut)


def _field(editor: RuleEditor, tool: ToolUse, use: FieldUse, cut: Cut | None) -> None:
    name = f"{tool.name}.{use.name}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        if cut:
            field = editor.field(name, _is_kept(use, cut), partial(_set_field, tool, use))
            st.checkbox(text.literal(use.name), **field)
        text.show(
            div(
                "hl-field",
                span("hl-field-name", use.name) if cut is None else "",
                chip("needed", "needed") if use.needed else "",
                chip("private", use.private) if use.private else "",
                span("hl-count", f"{use.tokens:,}", title="tokens"),
            )
        )
        rules = (each for each in editor.rules.must_not_see if isinstance(each, Secret))
        hiding = next((each for each in rules if each.field == name), None)
        label, action = ("Unhide", editor.allow) if hiding else ("Hide", editor.forbid)
        st.button(
            label,
            f"once-{editor.key(f'{label}-{name}')}",
            type="primary" if hiding else "secondary",
            size="small",
            on_click=fields.click(action, hiding or Secret(field=name)),
        )


def _is_kept(use: FieldUse, cut: Cut) -> bool:
    is_listed = cut.fields is None or _holds(cut.fields, use)
    return is_listed and not _holds(cut.without or [], use)


def _holds(paths: list[str], use: FieldUse) -> bool:
    return any(covers(split_path(path), use.path) for path in paths)


def _with(rules: Rules, tool: str, rule: object) -> dict[str, Any]:
    return {"tools": {**rules.tools, tool: rule}}


def _set_others(kind: str, rules: Rules) -> dict[str, Any]:
    others = {tool: rule for tool, rule in rules.tools.items() if tool != ANY}
    return _with(rules, ANY, kind) if kind in ("compact", "drop") else {"tools": others}


def _set_kind(tool: ToolUse, kind: str, rules: Rules) -> dict[str, Any]:
    if kind == "keep" and (tool.is_own or ANY not in rules.tools):
        return {"tools": {name: rule for name, rule in rules.tools.items() if name != tool.name}}
    needed = [each.name for each in tool.fields if each.needed]
    cuts = {"without": Cut(without=[]), "fields": Cut(fields=needed), "clip": Cut(clip=_USUAL_CLIP)}
    return _with(rules, tool.name, cuts.get(kind, kind))


def _cut(tool: ToolUse, rules: Rules) -> Cut:
    rule = _rule_for(tool, rules)
    return rule if isinstance(rule, Cut) else Cut(without=[])


def _set_clip(tool: ToolUse, length: int, rules: Rules) -> dict[str, Any]:
    return _with(rules, tool.name, _cut(tool, rules).model_copy(update={"clip": length}))


def _set_field(tool: ToolUse, use: FieldUse, is_kept: bool, rules: Rules) -> dict[str, Any]:
    cut = _cut(tool, rules)
    listed, without = cut.fields, cut.without
    if listed is not None:
        listed = [*listed, use.name] if is_kept else _less(listed, tool, use)
    if is_kept and without:
        without = _less(without, tool, use)
    elif not is_kept and listed is None:
        without = [*(without or []), use.name]
    return _with(rules, tool.name, Cut(fields=listed, without=without, clip=cut.clip))


def _less(paths: list[str], tool: ToolUse, use: FieldUse) -> list[str]:
    """A path that holds this field gives way to the other fields that it holds."""
    above = [path for path in paths if _holds([path], use)]
    siblings = [each.name for each in tool.fields if each != use and _holds(above, each)]
    return list(dict.fromkeys([*(path for path in paths if path not in above), *siblings]))
