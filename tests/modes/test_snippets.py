import json
import subprocess
import sys

import pytest

from handoff_lens.modes import MODES
from tests.conftest import ROOT
from tests.modes.snippet_runner import FIRST_WORDS, conversation_for, requests_of, run_snippet
from tests.scenarios import column

every_entry = pytest.mark.parametrize("entry", MODES.values(), ids=MODES)
LAST_DELEGATION, BACK_FROM_IT = "d3.1", "t3.4"


def replayed(mode, api="chat"):
    return column(conversation_for(mode), mode.id, api)


def contents(request):
    return [message.raw for message in request.messages], request.body.get("tools")


def kind_of(piece, timeline):
    if piece.source != "tools":
        return piece.source
    return "sub-tools" if timeline.events[piece.row.event].visit.parent else "parent-tools"


def history(shown, moment):
    return [p for p in shown.pieces(moment) if p.row.event >= 0 and p.kind not in ("head", "tail")]


def test_every_mode_says_when_to_choose_it_and_has_a_trap():
    assert all(mode.advice.choose_when and mode.advice.traps for mode in MODES.values())


@every_entry
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_snippet_sends_what_its_column_shows(entry, api):
    sent = run_snippet(entry.snippet, entry, api=api)
    run = replayed(entry, api).run
    shown = requests_of([*run.exchanges, *run.asides])
    assert (run.error, list(sent)) == (None, list(shown))
    for moment, request in shown.items():
        assert contents(sent[moment]) == contents(request), moment


def test_the_conversation_tells_every_mode_apart():
    runs = (replayed(mode).run for mode in MODES.values())
    histories = {json.dumps([contents(e.request)[0] for e in run.exchanges]) for run in runs}
    assert len(histories) == len(MODES)


@every_entry
def test_a_diagram_shows_what_goes_in(entry):
    shown = replayed(entry)
    kinds = {kind_of(piece, shown.timeline) for piece in history(shown, LAST_DELEGATION)}
    assert kinds == set(entry.advice.goes_in)


@every_entry
def test_a_diagram_shows_the_form_of_the_history(entry):
    pieces = history(replayed(entry), LAST_DELEGATION)
    has_history = "user" in entry.advice.goes_in or entry.advice.form == "summary"
    is_cut = has_history and not any(FIRST_WORDS in piece.text for piece in pieces)
    is_transcript = any(piece.in_transcript for piece in pieces)
    assert (is_transcript, is_cut) == (
        entry.advice.form == "transcript",
        entry.advice.form in ("window", "summary"),
    )


@every_entry
def test_a_diagram_shows_what_comes_back(entry):
    shown = replayed(entry)
    events, visit = shown.timeline.events, shown.timeline.delegations[-1]
    its_own = [
        piece
        for piece in history(shown, BACK_FROM_IT)
        if events[piece.row.event].visit is visit and piece.source != "query"
    ]
    assert {kind_of(piece, shown.timeline) for piece in its_own} == set(entry.advice.comes_back)


@every_entry
def test_a_diagram_shows_whether_control_always_returns(entry):
    reply = replayed(entry).run.by_moment["d3.2"].reply
    has_to_hand_back = any(part.kind == "call" for part in reply.parts)
    assert has_to_hand_back != (entry.wiring.shape != "handoff")


def test_opening_a_mode_on_the_page_loads_no_framework():
    code = """
import sys
from streamlit.testing.v1 import AppTest

app = AppTest.from_file("app.py", default_timeout=120).switch_page("pages/modes.py")
app.query_params["mode"] = "graph-swarm"
print(len(app.run().code), sorted({"agents", "langchain_core", "langgraph"} & set(sys.modules)))
""".replace('"app.py"', repr(str(ROOT / "app.py")))
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "1 []", done.stderr
