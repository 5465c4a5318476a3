"""Ask a real model: the one place where a page sends anything, and only on a click."""

import os
import time
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass

import streamlit as st
from cachetools import LRUCache
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from components.storage.reach import others_can_reach
from components.widgets import text
from handoff_lens.analysis.prices import Price, price_of
from handoff_lens.comparison import Comparison
from handoff_lens.core.errors import InputError
from handoff_lens.live.batch import MOST_REPEATS, TIMEOUT, Batch, ask
from handoff_lens.live.endpoint import Endpoint, endpoint_from
from handoff_lens.live.question import Question, question
from handoff_lens.text.words import counted
from handoff_lens.timeline import Moment
from handoff_lens.views.folding import Marks, marks_for
from handoff_lens.views.live import Answers, answer_board, plan
from handoff_lens.views.markup import div

SWITCH = "HANDOFF_LENS_ALLOW_LIVE"
_NAMES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", SWITCH)
_REQUESTS_KEPT = 200
_REDRAW_SECONDS = 0.5
_UNSEEN_SECONDS = 4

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
        settings = _settings()
        if endpoint := _endpoint(settings):
            usual = settings["OPENAI_MODEL"] or comparison.settings.model
            _ask(comparison, moment, endpoint, usual)


def _settings() -> dict[str, str]:
    secrets = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    return {name: str(secrets.get(name, os.environ.get(name, ""))).strip() for name in _NAMES}


def _endpoint(settings: Mapping[str, str]) -> Endpoint | None:
    """The endpoint that this visitor may use. If there is none, the page says why."""
    allowed = settings[SWITCH].lower() in ("1", "true", "yes", "on")
    if not allowed and others_can_reach(st.get_option("server.address"), st.context.headers):
        st.info(_TURNED_OFF)
        return None
    try:
        endpoint = endpoint_from(settings)
    except InputError as error:
        text.error(str(error))
        return None
    if endpoint is None:
        st.markdown(_HOW_TO_SET_UP)
    return endpoint


def _ask(comparison: Comparison, moment: Moment, endpoint: Endpoint, usual: str) -> None:
    # Read once: calls that ended halfway down would leave the button disabled for good.
    running = _running()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model, repeats = _pick_model(usual), _pick_repeats()
        questions = [question(c, moment.key, model, endpoint) for c in comparison.columns]
        clicked = _send_button(questions, repeats, running)
        text.show(plan(questions, repeats, endpoint, _price(comparison, model)))
    if clicked and not running:
        _start(endpoint, questions, repeats)
        st.rerun()
    marks = marks_for(comparison.expectations, moment)
    if running:
        _follow(questions, marks)
    else:
        text.show(answer_board(questions, _answers(), marks))


def _pick_model(usual: str) -> str:
    # Keyed by the default, so that the field follows a change of the comparison's model.
    key = f"live-model-{usual}"
    typed = st.text_input("Model to ask", usual, key=key, width=240, persist_state="session")
    return typed.strip()[:200] or usual


def _pick_repeats() -> int:
    return st.number_input(
        "Times each", 1, MOST_REPEATS, key="live-repeats", width=130, persist_state="session"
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


def _price(comparison: Comparison, model: str) -> Price | None:
    """The comparison's own price may be one that the visitor typed."""
    return comparison.price if model == comparison.settings.model else price_of(model)


def _start(endpoint: Endpoint, questions: Sequence[Question], repeats: int) -> None:
    # Reading the session may let a rerun cut in, so it is read before anything is sent.
    answers, progress = _answers(), _sent()
    st.session_state["live-batches"] = st.session_state.get("live-batches", 0) + 1
    batch = ask(endpoint, questions, repeats, TIMEOUT, _watcher().is_there)
    progress[:] = [batch]
    answers.update(batch.answers)


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(questions: Sequence[Question], marks: Marks) -> None:
    if not _running():
        st.rerun()
    batch = _sent()[0]
    _watcher()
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


@dataclass
class _Watcher:
    """Knows whether this visitor still has the answers on the screen."""

    session: str
    drawn_at: float = 0

    def is_there(self) -> bool:
        is_connected = not runtime.exists() or runtime.get_instance().is_active_session(
            self.session
        )
        return is_connected and time.monotonic() - self.drawn_at < _UNSEEN_SECONDS


def _watcher() -> _Watcher:
    """Called whenever the answers are drawn."""
    context = get_script_run_ctx()
    watcher: _Watcher = st.session_state.setdefault(
        "live-watcher", _Watcher(context.session_id if context else "")
    )
    watcher.drawn_at = time.monotonic()
    return watcher


def _running() -> bool:
    return any(not batch.finished.is_set() for batch in _sent())


def _sent() -> list[Batch]:
    """This visitor's latest batch, if there is one."""
    sent: list[Batch] = st.session_state.setdefault("live-sent", [])
    return sent


def _answers() -> MutableMapping[str, Answers]:
    """This visitor's answers, by the key of the question."""
    kept: LRUCache[str, Answers] = st.session_state.setdefault(
        "live-answers", LRUCache(_REQUESTS_KEPT)
    )
    return kept
