"""The editor's forms for turns, and for the replies, calls and delegations in them."""

import json
from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.editor.form import Form
from components.storage import drafts
from components.storage.work_items import Draft
from components.widgets import fields, text
from handoff_lens import editing
from handoff_lens.errors import Place
from handoff_lens.scenario import Call, Delegate, Say, Together
from handoff_lens.text.words import quote

_UNSENT_MESSAGE, _UNSENT_ANSWER = "unsent-message", "unsent-answer"
_KINDS: dict[editing.StepKind, str] = {"say": "reply", "call": "call", "delegate": "delegation"}


def messages(form: Form) -> None:
    scenario = form.scenario
    labels = [f"{n}. {quote(turn.words, 50)}" for n, turn in enumerate(scenario.turns, 1)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = form.pick("Turn", labels)
        turn, place = scenario.turns[index], ("turns", index)
        form.delete("Delete turn", place, disabled=len(labels) == 1)
    for number, part in enumerate(turn.parts):
        inner = () if isinstance(turn.user, str) else (number, "text")
        if part.text is not None:
            form.area("The user says", (*place, "user", *inner), part.text)
    agent, holders = turn.to or scenario.agents[0].name, editing.holders(scenario, index)
    if len(holders) > 1:
        form.select("Said to", (*place, "to"), agent, holders, editing.redirect)
    _steps(form, turn.steps, (*place, "steps"), agent)
    # Leaving a field is what saves it. The button gives people somewhere to go.
    st.button("Save messages")


def new_turn(form: Form) -> None:
    # New keys empty the fields for good, where a browser could send emptied ones their text again.
    counter = form.key("turns-added")
    number = st.session_state.get(counter, 0)
    keys = [form.key("new-turn", number, name) for name in ("user", "reply", "agent")]
    _unsent(form, "The user says", keys[0], _UNSENT_MESSAGE)
    st.selectbox("Answered by", [agent.name for agent in form.scenario.agents], key=keys[2])
    _unsent(form, "The answer", keys[1], _UNSENT_ANSWER)

    def add() -> None:
        if st.session_state.get(counter, 0) != number:
            return
        user, reply, agent = (st.session_state[key] for key in keys)
        if form.apply(lambda scenario: editing.add_turn(scenario, user, reply, agent)):
            st.session_state[counter] = number + 1
            drafts.drop(form.conversation, _UNSENT_MESSAGE, _UNSENT_ANSWER)
            form.turn_to("Turn", len(form.scenario.turns) - 1)

    form.button("Add turn", (), add)


def _unsent(form: Form, label: str, key: str, name: str) -> None:
    """A field of the turn that has yet to be added. Its text is kept as a draft until then."""

    def save(typed: str) -> None:
        if typed:
            drafts.keep(form.conversation, name, Draft(typed))
        else:
            drafts.drop(form.conversation, name)

    draft = drafts.of(form.conversation).get(name, Draft(""))
    st.text_area(label, height=68, **fields.field(key, draft.text, save))


def _steps(
    form: Form, steps: Sequence[Say | Call | Delegate | Together], place: Place, agent: str
) -> None:
    for index, step in enumerate(steps):
        _step(form, step, (*place, index), agent)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for kind, noun in _KINDS.items():
            add = partial(form.apply, partial(editing.add_step, place=place, kind=kind))
            about = f"A {noun} by {text.literal(agent)}"
            form.button(f"Add {noun}", place, add, icon=":material/add:", size="small", help=about)


def _step(form: Form, step: Say | Call | Delegate | Together, place: Place, agent: str) -> None:
    if not isinstance(step, Say) and step.text:
        form.area(f"{agent} says", (*place, "text"), step.text)
    if isinstance(step, Together):
        for index, each in enumerate(step.together):
            _step(form, each, (*place, "together", index), agent)
    elif isinstance(step, Say):
        with _row():
            form.area(f"{agent} says", (*place, "say"), step.say)
            _delete(form, "say", place)
    elif isinstance(step, Call):
        _call(form, step, place, agent)
    else:
        _delegation(form, step, place, agent)


def _call(form: Form, call: Call, place: Place, agent: str) -> None:
    with st.container(border=True, gap="xsmall"):
        with _row():
            form.line(f"{agent} calls", (*place, "call"), call.call)
            _delete(form, "call", place)
        arguments = json.dumps(call.args, ensure_ascii=False) if call.args else ""
        example = '{"order": 7731}'
        form.line("Arguments", (*place, "args"), arguments, editing.set_args, placeholder=example)
        form.area(f"{call.call} returns", (*place, "result"), call.output)


def _delegation(form: Form, step: Delegate, place: Place, agent: str) -> None:
    others = [each.name for each in form.scenario.agents if each.name != agent]
    with st.container(border=True, gap="xsmall"):
        with _row():
            target = (*place, "delegate")
            form.select(f"{agent} delegates to", target, step.delegate, others, editing.redirect)
            _delete(form, "delegate", place)
        form.area(f"Query from {agent} to {step.delegate}", (*place, "query"), step.query)
        unset = "Inferred, unless you type some" if step.infer_needs else "Nothing"
        needs = f"Facts that {step.delegate} needs"
        form.texts(needs, (*place, "needs"), list(step.needs), placeholder=unset)
        _steps(form, step.steps, (*place, "steps"), step.delegate)


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall")


def _delete(form: Form, kind: editing.StepKind, place: Place) -> None:
    form.delete(f"Delete {_KINDS[kind]}", place, size="small")
