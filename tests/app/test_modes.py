import re
from urllib.parse import parse_qsl

import pytest

from handoff_lens.modes import MODES
from handoff_lens.modes.advice import KINDS
from handoff_lens.modes.groups import grouped
from handoff_lens.views import guide
from tests.app.reading import text_of, titles_of


def test_every_mode_is_listed_and_none_is_open(visit):
    app = visit("modes")
    assert titles_of(app) == [m.title for modes in grouped(MODES.values()).values() for m in modes]
    assert not app.code


@pytest.mark.parametrize("mode", MODES)
def test_a_link_opens_a_mode_with_its_traps_and_its_snippet(visit, mode):
    app = visit("modes", mode=mode)
    assert [code.value for code in app.code] == [MODES[mode].snippet]
    assert all(trap.replace("`", "") in text_of(app) for trap in MODES[mode].advice.traps)


def test_a_click_on_a_row_opens_the_mode_and_puts_it_in_the_url(visit):
    app = visit("modes").button(key="guide-open-graph-swarm").click().run()
    assert app.query_params["mode"] == "graph-swarm"
    assert "create_swarm" in app.code[0].value


def test_a_link_to_an_unknown_mode_shows_the_list(visit):
    app = visit("modes", mode="nonsense")
    assert (len(titles_of(app)), len(app.code)) == (len(MODES), 0)


@pytest.mark.parametrize(
    ("picked", "titles"),
    [
        ({}, ["Swarm", "Full handoff", "Tool with history"]),
        ({"modes": "graph-tool,graph-swarm"}, ["Swarm", "Isolated sub-agent"]),
    ],
)
def test_compare_opens_with_the_mode_first_beside_those_already_picked(visit, picked, titles):
    app = visit("modes", mode="graph-swarm", **picked)
    (link,) = (each.proto for each in app.get("page_link") if "See it" in each.proto.label)
    assert titles_of(visit(**dict(parse_qsl(link.query_string)))) == titles


@pytest.mark.parametrize("draw", [guide.row, guide.diagram])
def test_a_picture_names_in_words_what_goes_in_and_what_comes_back(draw):
    for entry in MODES.values():
        names = [KINDS[kind][0] for kind in (*entry.advice.goes_in, *entry.advice.comes_back)]
        assert re.findall(r'class="hl-guide-block [^>]*>([^<]+)', draw(entry)) == names


def test_a_windows_snippet_has_the_budget_that_was_compared(visit):
    assert "budget=1200" in visit("modes", mode="sdk-handoff-window", window="1200").code[0].value
