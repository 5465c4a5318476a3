"""The editor's forms for turns, and for the replies, calls and delegations in them."""

import json
from collections.abc import Sequence
from functools import partial

import streamlit as st

from components.editor.form import Form, plain_label, row
from components.storage import drafts
from components.storage.work_items import TypedText
from components.widgets import fields
from handoff_lens import editing
from handoff_lens.core.dialects import Json
from handoff_lens.core.errors import InputError, Place
from handoff_lens.editing import WHOLE, Document
from handoff_lens.scenario import Call, Delegate, Say, Together
from handoff_lens.text.words import quote

Step = Say | Call | Delegate | Together
# These name drafts on disk.
_UNSENT_MESSAGE, _UNSENT_ANSWER = "unsent-message", "unsent-answer"
_KINDS: dict[editing.StepKind, str] = {"say": "reply", "call": "call", "delegate": "delegation"}


def messages(form: Form) -> None:
    scenario = form.scenario
    labels = {
        form.document.ids["turns", index]: f"{index + 1}. {quote(turn.words, 50)}"
        for index, turn in enumerate(scenario.turns)
    }
    with row():
        part = form.pick("Turn", labels)
        form.delete_button("Delete turn", part, disabled=len(labels) == 1)
    index = list(labels).index(part)
    turn = scenario.turns[index]
    for number, content in enumerate(turn.parts):
        if content.text is not None:
            _user_text(form, part, number, content.text)
    agent, holders = turn.to or scenario.agents[0].name, editing.holders(scenario, index)
    if len(holders) > 1:
        form.pick_agent("Said to", part, agent, holders)
    _steps(form, turn.steps, ("turns", index), agent)


def new_turn(form: Form) -> None:
    """Its texts are kept as drafts until the turn is added."""
    _unsent(form, "The user says next", _UNSENT_MESSAGE)
    form.pick("Answered by", {i: name for name, i in editing.agent_ids(form.document).items()})
    _unsent(form, "The answer", _UNSENT_ANSWER)
    form.button("Add turn", WHOLE, lambda: _add_turn(form))


def _unsent(form: Form, label: str, field: str) -> None:
    def save(typed: str) -> None:
        if typed:
            drafts.keep(form.conversation, TypedText(WHOLE, field, typed))
        else:
            drafts.drop(form.conversation, WHOLE, field)

    with st.container(key=f"field-{form.name(field)}"):
        arguments = fields.field(form.name(field), _unsent_text(form, field), save)
        st.text_area(label, height="content", **arguments)


def _unsent_text(form: Form, field: str) -> str:
    draft = drafts.find(form.conversation, WHOLE, field)
    return draft.text if draft else ""


def _add_turn(form: Form) -> None:
    user, reply = _unsent_text(form, _UNSENT_MESSAGE), _unsent_text(form, _UNSENT_ANSWER)
    add = partial(editing.add_turn, user=user, reply=reply, agent=form.picked("Answered by"))
    if changed := form.apply(add):
        drafts.drop(changed, WHOLE, _UNSENT_MESSAGE)
        drafts.drop(changed, WHOLE, _UNSENT_ANSWER)
        form.turn_to("Turn", changed.document.ids["turns", len(changed.scenario.turns) - 1])


def _user_text(form: Form, turn: str, number: int, words: str) -> None:
    def edit(document: Document, typed: str) -> Document:
        return editing.set_user_text(document, turn, number, typed)

    form.area("The user says", turn, f"user-{number}-text", words, edit)


def _steps(form: Form, steps: Sequence[Step], owner: Place, agent: str) -> None:
    """The steps of the turn or the delegation at `owner`, which `agent` takes."""
    for index, step in enumerate(steps):
        _step(form, step, (*owner, "steps", index), agent)
    part = form.document.ids[owner]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for kind, noun in _KINDS.items():
            add = partial(form.apply, partial(editing.add_step, owner=part, kind=kind))
            form.button(f"Add {noun}", part, add, icon=":material/add:", size="small")


def _step(form: Form, step: Step, place: Place, agent: str) -> None:
    part, says = form.document.ids[place], plain_label(f"{agent} says", "The agent says")
    has_border = not isinstance(step, Say)
    with st.container(key=form.name("step", part), border=has_border, gap="xsmall"):
        if isinstance(step, Say):
            with row():
                form.area(says, part, "say", step.say)
                form.delete_button("Delete reply", part, size="small")
            return
        # A field that has just been emptied stays, so that nothing moves.
        if step.text or fields.last_value(form.name(part, "text")) is not None:
            form.area(says, part, "text", step.text)
        if isinstance(step, Together):
            for index, each in enumerate(step.together):
                _step(form, each, (*place, "together", index), agent)
        elif isinstance(step, Call):
            _call(form, step, part, agent)
        else:
            _delegation(form, step, place, agent)


def _call(form: Form, call: Call, part: str, agent: str) -> None:
    def set_arguments(document: Document, typed: str) -> Document:
        return editing.update(document, part, args=editing.read_arguments(typed))

    with row():
        form.line(plain_label(f"{agent} calls", "The agent calls"), part, "call", call.call)
        form.delete_button("Delete call", part, size="small")
    shown, example = _as_json(call.args), '{"order": 7731}'
    form.line("Arguments", part, "args", shown, set_arguments, _tidy_json, placeholder=example)
    form.area(plain_label(f"{call.call} returns", "The tool returns"), part, "result", call.output)


def _as_json(arguments: Json) -> str:
    return json.dumps(arguments, ensure_ascii=False) if arguments else ""


def _tidy_json(typed: str) -> str:
    try:
        return _as_json(editing.read_arguments(typed))
    except InputError:
        return typed


def summary_field(form: Form, part: str, step: Delegate) -> None:
    label = plain_label(f"Summary for {step.delegate}", "Summary")
    form.area(
        label + (", model-written" if step.summary_by_model else ""), part, "summary", step.summary
    )


def _delegation(form: Form, step: Delegate, place: Place, agent: str) -> None:
    part = form.document.ids[place]
    others = [each.name for each in form.scenario.agents if each.name != agent]
    with row():
        label = plain_label(f"{agent} delegates to", "The agent delegates to")
        form.pick_agent(label, part, step.delegate, others)
        form.delete_button("Delete delegation", part, size="small")
    label = plain_label(f"Query from {agent} to {step.delegate}", "Query")
    form.area(label, part, "query", step.query)
    summary_field(form, part, step)
    unset = "Inferred, unless you type some" if step.infer_needs else "Nothing"
    label = plain_label(f"Facts that {step.delegate} needs", "Facts that the sub-agent needs")
    form.texts(label, part, "needs", list(step.needs), placeholder=unset)
    _steps(form, step.steps, place, step.delegate)
