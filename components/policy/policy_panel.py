"""The panel beside the board, in which a visitor says what each agent sees."""

import streamlit as st

from components.frame import shell
from components.frame.selection import Selection
from components.policy import fitting, hidden_values, take_home, tool_rules
from components.policy.rule_editor import RuleEditor
from components.storage import policies
from components.widgets import address, fields, text
from components.widgets.secret_words import HOW_TO_TYPE, KIND_CHOICES, as_typed, from_typed
from components.widgets.text_list import text_list
from handoff_lens.comparison import Comparison
from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.secrets import Forbidden, Secret
from handoff_lens.sets.fit import LIMIT, SAFE
from handoff_lens.views.findings import caution
from handoff_lens.views.markup import div, tag
from handoff_lens.views.rule_words import secret_name


def panel(selection: Selection, comparison: Comparison, shown_agent: str) -> None:
    source = selection.conversation.source
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.show(tag("h3", "hl-panel-title", "What each agent sees"))
        clicked = st.button("Fit for me", type="primary", help=SAFE)
    if clicked:
        fitting.fit_for_me(selection)
    take_home.buttons(selection, comparison)
    if problem := st.session_state.pop("policy-problem", None):
        text.error(problem)
    fit = policies.last_fit(source)
    text.show(map(caution, fit.conflicts if fit else ()))
    editor = RuleEditor(selection, _pick_agent(selection, shown_agent))
    _must_not_see(editor, comparison)
    hidden_values.controls(editor)
    _conversation(editor)
    tool_rules.tool_rules(editor)
    _pick_base(selection)
    if st.button("Propose what to leave out", size="small", help=LIMIT):
        fitting.fit_for_me(selection, trim=True)
    text.show(div("hl-sub", "This page shows one conversation."))
    shell.link_button("Across conversations", "Try it across conversations", "across", set="")


def _pick_agent(selection: Selection, shown: str) -> str:
    names = [agent.name for agent in selection.conversation.scenario.agents]
    agent = address.read("agent", shown, names)
    labels = {name: text.literal(name) for name in names}
    choice = fields.segments("policy-agent", labels, agent, address.saver("agent"))
    st.pills("Agent", wrap=True, label_visibility="collapsed", **choice)
    return agent


def _must_not_see(editor: RuleEditor, comparison: Comparison) -> None:
    rules = editor.rules.must_not_see
    text_list(
        "Must not see",
        editor.key("secrets"),
        list(map(as_typed, rules)),
        editor.saver(lambda new, _: {"must_not_see": [from_typed(each, rules) for each in new]}),
        KIND_CHOICES,
        placeholder="Pick a kind, or type a text",
        help=HOW_TO_TYPE,
    )
    for number, rule in enumerate(_still_reaching(editor, comparison)):
        with st.container(
            key=f"once-hide-{number}", horizontal=True, vertical_alignment="center", wrap=False
        ):
            text.show(div("hl-sub", f"Also reaching it: {secret_name(rule)}."))
            st.button(
                "Hide it",
                editor.key(f"hide-{as_typed(rule)}"),
                on_click=fields.click(editor.forbid, rule),
                size="small",
            )


def _still_reaching(editor: RuleEditor, comparison: Comparison) -> list[Forbidden]:
    """What the conversation forbids and the policy lets through, and any other personal data."""
    columns = [each for each in comparison.columns if each.mode.policy] or comparison.columns
    mine = [f for column in columns for f in column.findings if f.agent == editor.agent]
    own = comparison.scenario.agent(editor.agent).must_not_see
    leaked = {f.about for f in mine if f.kind == "leak"}
    rules = [r for r in own if comparison.expectations.about(editor.agent, r) in leaked]
    seen = {f.about for f in mine if f.kind == "personal-data"}
    rules += [Secret(kind=kind) for kind, detector in KINDS.items() if detector.one in seen]
    listed = set(map(as_typed, editor.rules.must_not_see))
    return [rule for rule in rules if as_typed(rule) not in listed][:6]


def _conversation(editor: RuleEditor) -> None:
    text.show(tag("b", "", "Conversation"))
    turns = editor.rules.turns or 0
    labels = {n: f"last {n}" if n else "all" for n in dict.fromkeys([0, 3, 1, turns])}
    editor.choice("User turns", labels, turns, lambda new, _: {"turns": new or None})
    words = {word: word for word in ("all", "last", "none")}
    editor.choice(
        "Earlier answers",
        words,
        editor.rules.answers,
        lambda new, _: {"answers": new},
    )


def _pick_base(selection: Selection) -> None:
    modes = {mode.id: mode for mode in selection.ranked_modes if not mode.policy}
    base = fitting.base_of(selection)
    modes[base.id] = base
    titles = {name: mode.title for name, mode in modes.items()}

    def apply_to(name: str) -> None:
        fitting.show_with_policy(selection, modes[name])

    st.selectbox("Apply it to", **fields.select("policy-base", titles, base.id, apply_to))
