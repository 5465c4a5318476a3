"""Has a real model write a delegation's summary, on one click."""

from functools import partial

import streamlit as st

from components.editor.form import Form, refuse
from components.live import live_panel
from components.widgets import text
from handoff_lens import editing
from handoff_lens.analysis.prices import Usage
from handoff_lens.comparison import Comparison
from handoff_lens.core.errors import InputError
from handoff_lens.live.answer import Answer
from handoff_lens.live.call import call_for
from handoff_lens.live.endpoint import endpoints_from
from handoff_lens.live.question import Question
from handoff_lens.live.sender import Batch, Sender
from handoff_lens.run import ASSUMED_SUMMARY_TOKENS
from handoff_lens.timeline import Visit
from handoff_lens.views.live import plan
from handoff_lens.views.markup import div

_WAIT_SECONDS = 0.25
_NOT_SET_UP = 'A real model can write it, once one is set up. See "Ask a real model" below.'


def offer(form: Form, part: str, comparison: Comparison, visit: Visit) -> None:
    """Say what would be sent where, and after a click put the answer into the delegation."""
    try:
        question = _question(comparison, visit)
    except InputError as error:
        text.show(div("hl-sub", str(error)))
        return
    assert question.call is not None
    # A batch outlives the run that began it, so an answer that was paid for is not lost.
    sent: dict[str, Batch] = st.session_state.setdefault("summaries-sent", {})
    name, model = form.name(part), question.call.model
    # A click counts only for the request that was on the page, and a double click only once.
    key = f"write-summary-{question.call.key}-{st.session_state.get('summaries-written', 0)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Have a model write it", key, disabled=name in sent)
        what = f"Sends {model} what the summariser reads in {question.column.mode.title}."
        text.show(div("", what), plan([question], 1, partial(live_panel.price, comparison)))
    if clicked and name not in sent:
        sent[name] = Sender().start([question.call])
    if name in sent:
        _keep(form, part, _awaited(sent[name]))
        del sent[name]
        st.session_state["summaries-written"] = st.session_state.get("summaries-written", 0) + 1
        st.rerun()


def _question(comparison: Comparison, visit: Visit) -> Question:
    """The first summariser's request for this visit. Raises InputError if none can be sent."""
    mine = {moment.key for moment in visit.moments}
    asked = [
        (column, aside)
        for column in comparison.columns
        for aside in column.run.asides
        if aside.moment in mine and not column.mode.is_recorded
    ]
    if not asked:
        raise InputError("None of these modes calls a summariser for this delegation.")
    settings = live_panel.read_settings()
    if live_panel.is_turned_off(settings):
        raise InputError("Asking a real model is off, because others can reach this server.")
    if not (endpoints := endpoints_from(settings)):
        raise InputError(_NOT_SET_UP)
    column, aside = asked[0]
    call = call_for(aside.request, settings["OPENAI_MODEL"] or aside.request.model, endpoints)
    return Question(column, call, estimate=Usage(call.input_tokens, ASSUMED_SUMMARY_TOKENS))


def _awaited(batch: Batch) -> Answer:
    with st.spinner("The model is writing the summary."):
        slot = st.empty()
        while not batch.finished.wait(_WAIT_SECONDS):
            # Drawing lets the visitor's next click cut in.
            slot.empty()
    return batch.answers[0] or Answer(fault="No answer")


def _keep(form: Form, part: str, answer: Answer) -> None:
    words = "\n".join(each.text for each in answer.parts if each.kind == "text").strip()
    if answer.fault:
        refuse(f"The summary stays as it was. {answer.fault}: {answer.detail[:300]}")
    elif answer.cut_short or not words:
        refuse("The summary stays as it was. The model's answer was cut short, or held no words.")
    else:
        form.apply(partial(editing.update, part=part, summary=words, summary_by_model=True))
