"""Ask a real model, which sends only on a click. Trials go by the same settings and switch."""

import os
from collections.abc import Mapping, MutableMapping, Sequence
from functools import partial

import streamlit as st
from cachetools import LRUCache

from components.storage.reach import others_can_reach
from components.widgets import text
from handoff_lens.analysis.prices import Price, price_of
from handoff_lens.comparison import Comparison
from handoff_lens.core.errors import InputError
from handoff_lens.live.call import provider_for
from handoff_lens.live.endpoint import SETTINGS, Endpoints, Provider, endpoints_from
from handoff_lens.live.question import Question, calls_of, question
from handoff_lens.live.sender import Batch, Sender
from handoff_lens.text.words import counted
from handoff_lens.timeline import Moment
from handoff_lens.views.folding import Marks, marks_for
from handoff_lens.views.live import Answers, answer_board, plan
from handoff_lens.views.markup import div

SWITCH = "HANDOFF_LENS_ALLOW_LIVE"
_NAMES = (*SETTINGS, "OPENAI_MODEL", SWITCH)
_MOST_REPEATS = 10
_REQUESTS_KEPT = 200
_REDRAW_SECONDS = 0.5

_INTRODUCTION = (
    "The columns above show what an agent receives. This sends those requests to a real model, "
    "to see what it makes of them. Its tool calls are shown, and never run."
)
_HOW_TO_SET_UP = """\
No model is set up, so nothing can be sent. Set these in the environment, or in
`.streamlit/secrets.toml`, and start the app again.

```sh
# OpenAI
export OPENAI_API_KEY=sk-...

# or Ollama, vLLM or llama.cpp, which need no key
export OPENAI_BASE_URL=http://127.0.0.1:11434/v1
export OPENAI_MODEL=llama3.2

# for a log in Anthropic's format
export ANTHROPIC_API_KEY=sk-ant-...
```
"""
_TURNED_OFF = (
    "This is off, because others can reach this server and could spend its key. "
    f"Whoever runs it can turn it on with `{SWITCH}=1`, in the environment or in the secrets."
)


def panel(comparison: Comparison, moment: Moment) -> None:
    expander = st.expander("Ask a real model", key="live", on_change="rerun")
    if not expander.open:
        return
    with expander:
        text.show(div("hl-sub", _INTRODUCTION))
        settings = read_settings()
        if endpoints := allowed_endpoints(settings):
            usual = settings["OPENAI_MODEL"] or comparison.settings.model
            _ask(comparison, moment, endpoints, usual)


def read_settings() -> dict[str, str]:
    secrets = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    return {name: str(secrets.get(name, os.environ.get(name, ""))).strip() for name in _NAMES}


def is_turned_off(settings: Mapping[str, str]) -> bool:
    allowed = settings[SWITCH].lower() in ("1", "true", "yes", "on")
    return not allowed and others_can_reach(st.get_option("server.address"), st.context.headers)


def allowed_endpoints(settings: Mapping[str, str]) -> Endpoints:
    """The endpoints that this visitor may use. If there is none, the page says why."""
    if is_turned_off(settings):
        st.info(_TURNED_OFF)
        return {}
    try:
        endpoints = endpoints_from(settings)
    except InputError as error:
        text.error(str(error))
        return {}
    if not endpoints:
        st.markdown(_HOW_TO_SET_UP)
    return endpoints


def _ask(comparison: Comparison, moment: Moment, endpoints: Endpoints, usual: str) -> None:
    # Read once: calls that ended halfway down would leave the button disabled for good.
    running = _running()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        models, repeats = _pick_models(comparison, moment, endpoints, usual), _pick_repeats()
        questions = [question(c, moment.key, models, endpoints) for c in comparison.columns]
        clicked = _send_button(questions, repeats, running)
        text.show(plan(questions, repeats, partial(price, comparison)))
    if clicked and not running:
        _start(questions, repeats)
        st.rerun()
    marks = marks_for(comparison.expectations, moment)
    if running:
        _follow(questions, marks)
    else:
        text.show(answer_board(questions, _answers(), marks))


def _pick_models(
    comparison: Comparison, moment: Moment, endpoints: Endpoints, usual: str
) -> dict[Provider, str]:
    """A field for each provider that is set up and has a request here."""
    models: dict[Provider, str] = {}
    if "openai" in endpoints:
        models["openai"] = _pick_model("Model to ask", usual)
    exchanges = (column.run.by_moment.get(moment.key) for column in comparison.columns)
    for request in (each.request for each in exchanges if each and "anthropic" in endpoints):
        if provider_for(request, endpoints) == "anthropic":
            models["anthropic"] = _pick_model("Model to ask at Anthropic", request.model)
            break
    return models


def _pick_model(label: str, usual: str) -> str:
    # Keyed by the default, so that the field follows a change of the comparison's model.
    key = f"live-{label}-{usual}"
    typed = st.text_input(label, usual, key=key, width=240, persist_state="session")
    return typed.strip()[:200] or usual


def _pick_repeats() -> int:
    return st.number_input(
        "Times each", 1, _MOST_REPEATS, key="live-repeats", width=130, persist_state="session"
    )


def _send_button(questions: Sequence[Question], repeats: int, running: bool) -> bool:
    asked = [each.key for each in questions if not each.skipped]
    # A click counts only for the requests that were on the page, and a double click only once.
    # The count is left out: typing one and clicking at once must send what was typed.
    shown = hash((*asked, st.session_state.get("live-batches", 0)))
    return st.button(
        f"Send {counted(len(asked) * repeats, 'call')}",
        key=f"live-send-{shown}",
        type="primary",
        disabled=not asked or running,
    )


def price(comparison: Comparison, model: str) -> Price | None:
    """The comparison's own price may be one that the visitor typed."""
    return comparison.price if model == comparison.settings.model else price_of(model)


def _start(questions: Sequence[Question], repeats: int) -> None:
    # Reading the session may let a rerun cut in, so it is read before anything is sent.
    _answers()
    sent = _sent()
    st.session_state["live-batches"] = st.session_state.get("live-batches", 0) + 1
    sent[:] = [Sender().start(calls_of(questions, repeats), watched=True)]


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(questions: Sequence[Question], marks: Marks) -> None:
    if not _running():
        st.rerun()
    batch = _sent()[0]
    # Each further call waits for this, so none goes out once the visitor has left.
    batch.seen()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(batch.ended / batch.total, f"{batch.ended} of {batch.total} calls done")
        st.button(
            "Stop",
            key="live-stop",
            help="Sends no more calls. Those under way still finish.",
            disabled=batch.stopped.is_set(),
            on_click=batch.stopped.set,
        )
    text.show(answer_board(questions, _answers(), marks))


def _running() -> bool:
    return any(not batch.finished.is_set() for batch in _sent())


def _sent() -> list[Batch]:
    """This visitor's latest batch, if there is one."""
    sent: list[Batch] = st.session_state.setdefault("live-sent", [])
    return sent


def _answers() -> MutableMapping[str, Answers]:
    """This visitor's answers, by the key of the question, with the latest batch's so far."""
    kept: LRUCache[str, Answers] = st.session_state.setdefault(
        "live-answers", LRUCache(_REQUESTS_KEPT)
    )
    for batch in _sent():
        kept.update(batch.by_lane())
    return kept
