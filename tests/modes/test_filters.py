import json

import pytest

from handoff_lens import InputError, compare
from handoff_lens.cli import main
from handoff_lens.importers import read_scenario
from handoff_lens.modes.custom import custom_modes
from tests.scenarios import BLENDER

WINDOWS = "sdk-handoff-window,graph-supervisor-window"


def with_filter(spec):
    return compare(read_scenario(BLENDER), custom_modes([spec])).columns[0]


@pytest.fixture
def written(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return f"{tmp_path / 'mine.py'}:keep"

    return write


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_window_grows_with_its_budget_and_never_splits_a_call_from_its_result(api):
    sizes = []
    for budget in (1, 150, 300, 700, 8000):
        columns = compare("label-translation", WINDOWS, api=api, window=budget).columns
        for each in columns:
            assert not [f for f in each.findings if f.kind in ("invalid", "failed")]
            history = sum(piece.tokens for piece in each.pieces("d1.1") if piece.row.event >= 0)
            assert history <= budget or budget == 1
        sizes.append([each.tokens["d1.1"] for each in columns])
    whole = compare("label-translation", "sdk-handoff,graph-supervisor", api=api).columns
    assert sizes == sorted(sizes)
    assert sizes[0] < sizes[-1] == [each.tokens["d1.1"] for each in whole]


@pytest.mark.parametrize(
    ("name", "kinds"), [("nest_then_strip", ["leak"]), ("strip_then_nest", [])]
)
def test_removing_tools_after_nesting_leaks_and_before_nesting_does_not(name, kinds):
    assert [finding.kind for finding in with_filter(f"examples.filters:{name}").blocking] == kinds


def test_a_langgraph_filter_shapes_the_worker_and_leaves_the_supervisor_whole():
    run = with_filter("examples.filters:user_messages_only").run
    assert [m.role for m in run.by_moment["d1.1"].request.messages] == ["system", "user"]
    assert "4111" in str(run.by_moment["t1.3"].request.body)


@pytest.mark.parametrize(
    ("source", "mode"),
    [
        ("def keep(x): return x.clone(new_items=())", "sdk-custom-keep"),
        ("async def keep(x): return x", "sdk-custom-keep"),
        ("def keep(handoff_message_data): return handoff_message_data", "sdk-custom-keep"),
        ("def keep(x): return x[:1]", "graph-custom-keep"),
        ("def keep(messages): return messages", "graph-custom-keep"),
        ("async def keep(messages): return messages", "graph-custom-keep"),
    ],
)
def test_the_framework_is_told_from_the_function(written, source, mode):
    each = with_filter(written(source))
    assert (each.mode.id, each.run.error) == (mode, None)


def test_a_filter_that_orphans_a_result_is_invalid(written):
    each = with_filter(written("def keep(messages): return messages[-1:]"))
    assert "invalid" in [finding.kind for finding in each.blocking]


def test_a_filter_that_parts_a_call_from_its_result_is_invalid(written):
    each = with_filter(written("def keep(messages): return [*messages[:2], 'Hm', *messages[2:]]"))
    (finding,) = (each for each in each.blocking if each.kind == "invalid")
    assert (finding.text, finding.message) == ("lookup_order", 5)


def test_a_filter_that_edits_arguments_leaves_the_supervisors_alone(written):
    source = "def keep(messages): messages[1].tool_calls[0]['args'].clear(); return messages"
    sent = with_filter(written(source)).run.by_moment
    arguments = [sent[key].request.messages[2].parts[0].text for key in ("d1.1", "t1.3")]
    assert arguments == ["{}", '{"id": "7731"}']


@pytest.mark.parametrize("argument", ["messages", "data"])
def test_a_filter_that_exits_fails_its_column(written, argument):
    each = with_filter(written(f"def keep({argument}): raise SystemExit(0)"))
    assert "SystemExit" in each.run.error


def test_what_a_filter_prints_stays_out_of_the_json(written, capsys):
    spec = written("print('loaded')\ndef keep(messages): print('debug'); return messages")
    main(["compare", "cracked-blender", "--modes", "sdk-tool", "--custom", spec, "--json"])
    out, err = capsys.readouterr()
    assert len(json.loads(out)["runs"]) == 2
    assert err.startswith("loaded\ndebug")


def test_a_window_keeps_as_much_on_either_api():
    kept = [
        len(column.run.by_moment["d1.1"].request.messages)
        for api in ("chat", "responses")
        for column in compare(read_scenario(BLENDER), WINDOWS, api=api, window=200).columns
    ]
    assert kept == [6] * 4


def test_a_filter_that_raises_fails_its_column(written):
    each = with_filter(written("def keep(messages): raise KeyError('oops')"))
    assert "KeyError: 'oops'" in each.run.error
    assert [finding.kind for finding in each.blocking] == ["failed"]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("examples.filters", "expected module:function"),
        ("examples.nothing:keep", "No module named"),
        ("examples.filters:nope", "has no function 'nope'"),
        ("operator:add", "must take one argument"),
    ],
)
def test_a_bad_spec_names_the_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        custom_modes([spec])
