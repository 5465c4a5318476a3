"""The commands, flags, exit codes, ids and JSON keys of release 0.1.0."""

import io
import json
import re
import socket
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from scripts.browser import ROOT
from tests.app.reading import text_of, titles_of
from tests.release.offered import ADDRESS, CALL_LOG, CARD, MANUAL_SCENARIO, MODES, SCENARIO
from tests.scenarios import visible_text

STRIP_FIRST = "examples.filters:strip_then_nest"
NEST_FIRST = "examples.filters:nest_then_strip"


def blocking(run):
    return {(each["kind"], each["text"]) for each in run["findings"] if each["blocking"]}


def handed_over(run):
    return json.dumps(next(each["body"] for each in run["requests"] if each["id"] == "d1.1"))


@pytest.fixture
def two_conversations(tmp_path):
    """Only the second has a request of over 1,000 tokens."""
    lines = []
    for words in ("Apples?", "Pears? " * 1000):
        request = {"model": "gpt-4o", "messages": [{"role": "user", "content": words}]}
        response = {"choices": [{"message": {"role": "assistant", "content": "Yes."}}]}
        lines.append(json.dumps({"request": request, "response": response}))
    path = tmp_path / "two.jsonl"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def pipe(monkeypatch):
    return lambda text: monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )


@pytest.mark.parametrize("flag", ["-h", "--help"])
@pytest.mark.parametrize(
    "command", ["", "compare", "check", "audit", "fit", "export", "report", "import", "count"]
)
def test_help(run, command, flag):
    assert f"handoff-lens {command}" in run(*command.split(), flag).out


def test_version(run):
    assert version("handoff-lens") in run("--version").out


def test_no_command_opens_the_app_on_a_port(run, started):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    run()
    run("--port", port)
    plain, on_port = started
    assert Path(plain[1]) == ROOT / "app.py"
    assert f"--server.port={port}" in on_port


@pytest.mark.parametrize("target", [SCENARIO, "folder"], ids=["file", "folder"])
def test_the_app_opens_on_files_with_a_custom_filter(run, started, visit, tmp_path, target):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "kettle.yaml").write_bytes(SCENARIO.read_bytes())
    run("--custom", STRIP_FIRST, tmp_path / target)
    assert len(started) == 1
    app = visit(modes="sdk-custom-strip_then_nest", at="d1.1")
    assert len(titles_of(app)) == 1
    assert "strip_then_nest" in titles_of(app)[0]
    assert "Order 007 leaks" in text_of(app)


def test_all_has_each_mode(compared, support):
    runs = {run["mode"]: run for run in compared(support, "--modes", "all")["runs"]}
    for mode in MODES:
        assert runs[mode]["error"] is None
        assert "You arrange replacement deliveries." in handed_over(runs[mode])
    for mode in ("sdk-handoff", "graph-supervisor-full", "graph-swarm"):
        assert ("leak", CARD) in blocking(runs[mode])
    for mode in ("sdk-tool", "sdk-handoff-query", "graph-tool", "graph-supervisor-query"):
        assert ("missing", ADDRESS) in blocking(runs[mode])


def test_compare_exits_0_whatever_it_finds(run, support):
    assert ADDRESS in run("compare", support, "--modes", "sdk-tool").out


def test_the_keys_of_compare_json(compared, support):
    result = compared(support, "--modes", "sdk-handoff,sdk-handoff-no-tools")
    assert result.keys() >= {"reason", "cautions", "versions", "needs", "runs"}
    assert (result["title"], result["best"]) == ("Cracked blender", "sdk-handoff-no-tools")
    assert (result["model"], result["api"]) == ("gpt-5.4", "chat")
    assert isinstance(result["reason"], str)
    assert isinstance(result["cautions"], list)
    assert result["versions"]["openai-agents"] == version("openai-agents")
    need = {"agent": "shipping", "delegation": 1, "text": ADDRESS, "inferred": False}
    assert any(each.items() >= need.items() for each in result["needs"])

    run = result["runs"][0]
    assert (run["mode"], run["error"]) == ("sdk-handoff", None)
    assert all(run[key] > 0 for key in ("output_tokens", "cost", "cost_with_caching"))
    assert run["input_tokens"] == sum(each["input_tokens"] for each in run["requests"])
    assert isinstance(run["caveats"], list)

    leak = next(each for each in run["findings"] if each["kind"] == "leak")
    where = {"agent": "shipping", "delegation": 1, "request": "d1.1"}
    assert leak.items() >= {"blocking": True, "text": CARD, "inferred": False, **where}.items()
    assert isinstance(leak["detail"], str)
    assert CARD in json.dumps(run["requests"][2]["body"]["messages"][leak["message"] - 1])

    assert [(each["id"], each["agent"], each["delegation"]) for each in run["requests"]] == [
        ("t1.1", "triage", None),
        ("t1.2", "triage", None),
        ("d1.1", "shipping", 1),
        ("t1.3", "triage", None),
    ]
    for request in run["requests"]:
        assert request.keys() >= {"output_tokens", "cached_tokens", "cache", "billed_input_tokens"}
        sources = {"instructions", "schemas", "user", "tools", "answers", "routing", "query"}
        assert request["tokens_by_source"].keys() >= sources
        total = request["input_tokens"]
        assert sum(request["tokens_by_source"].values()) == total
        assert sum(request["tokens_by_message"]) + request["tokens_outside_messages"] == total


def test_best_and_costs_may_be_null(compared, support):
    result = compared(support, "--modes", "sdk-tool", "--model", "our-own-model")
    (run,) = result["runs"]
    assert (result["best"], run["cost"], run["cost_with_caching"]) == (None, None, None)


@pytest.mark.parametrize(("api", "key"), [("chat", "messages"), ("responses", "input")])
def test_model_and_api_reach_the_request(compared, support, api, key):
    result = compared(support, "--modes", "sdk-tool", "--model", "gpt-4o", "--api", api)
    body = result["runs"][0]["requests"][0]["body"]
    assert (result["api"], body["model"]) == (api, "gpt-4o")
    assert ADDRESS in json.dumps(body[key])


def test_window_cuts_the_history(compared, support):
    arguments = support, "--modes", "sdk-handoff-window"
    assert ADDRESS in handed_over(compared(*arguments)["runs"][0])
    assert ADDRESS not in handed_over(compared(*arguments, "--window", 50)["runs"][0])


def test_the_order_of_the_example_filters_matters(compared):
    filters = "--custom", NEST_FIRST, "--custom", STRIP_FIRST
    result = compared("cracked-blender", "--modes", "sdk-handoff", *filters)
    assert {run["mode"]: ("leak", CARD) in blocking(run) for run in result["runs"]} == {
        "sdk-handoff": True,
        "sdk-custom-nest_then_strip": True,
        "sdk-custom-strip_then_nest": False,
    }


@pytest.mark.parametrize(
    ("spec", "mode"),
    [
        ("examples.filters:user_messages_only", "graph-custom-user_messages_only"),
        ("graph:examples.filters:user_messages_only", "graph-custom-user_messages_only"),
        (f"sdk:{STRIP_FIRST}", "sdk-custom-strip_then_nest"),
        ("examples/filters.py:strip_then_nest", "sdk-custom-strip_then_nest"),
    ],
)
def test_each_way_to_name_a_filter(compared, support, monkeypatch, spec, mode):
    monkeypatch.chdir(ROOT)
    (run,) = compared(support, "--modes", mode, "--custom", spec)["runs"]
    assert run["mode"] == mode
    assert ADDRESS in handed_over(run)
    assert CARD not in handed_over(run)


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--mode sdk-handoff-no-tools --max-tokens 4000", 0),
        ("--mode sdk-handoff-no-tools --max-tokens 10", 1),
        ("--mode sdk-handoff-no-tools --model gpt-4o --api responses", 0),
        ("--mode sdk-handoff-window --window 50", 1),
        ("--mode sdk-handoff --mode sdk-handoff-no-tools", 1),
        (f"--custom {STRIP_FIRST}", 0),
        (f"--custom {NEST_FIRST}", 1),
    ],
)
def test_the_exit_code_of_check(run, support, flags, code):
    assert run("check", support, *flags.split(), code=code).out.strip()


def test_check_prints_the_lost_fact(run, support):
    assert ADDRESS in run("check", support, "--mode", "sdk-tool", code=1).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare absent.yaml", "absent.yaml"),
        ("compare cracked-blender --modes no-such-mode", "no-such-mode"),
        ("check cracked-blender --mode no-such-mode", "no-such-mode"),
        ("report absent.yaml -o out.html", "absent.yaml"),
        ("import absent.yaml", "absent.yaml"),
        ("count absent.jsonl", "absent.jsonl"),
        ("compare cracked-blender --no-such-flag", "--no-such-flag"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(run, monkeypatch, tmp_path, arguments, cause):
    monkeypatch.chdir(tmp_path)
    printed = run(*arguments.split(), code=2)
    assert cause in printed.err
    assert printed.out == ""


def test_report_writes_a_page_by_its_flags(run, support, tmp_path):
    page = tmp_path / "report.html"
    flags = "--modes sdk-handoff-window --window 50 --model gpt-4.1 --api responses --runs 654321"
    run("report", support, *flags.split(), "--custom", STRIP_FIRST, "--output", page)
    html = page.read_text(encoding="utf-8")
    text = visible_text(re.sub(r"<script.*?</script>", "", html, flags=re.S))
    for shown in ("Cracked blender", ADDRESS, "gpt-4.1", "Responses", "654,321", "strip_then_nest"):
        assert shown in text


def test_index_picks_a_conversation(run, compared, two_conversations, tmp_path):
    assert "Apples?" in run("import", two_conversations).out
    second = two_conversations, "--index", 1
    assert "Pears?" in run("import", *second).out
    assert "Pears?" in json.dumps(compared(*second, "--modes", "as-recorded")["runs"])
    run("report", *second, "--modes", "as-recorded", "-o", tmp_path / "report.html")
    assert "Pears?" in (tmp_path / "report.html").read_text(encoding="utf-8")
    for index, code in ((0, 0), (1, 1)):
        budget = "--mode", "as-recorded", "--max-tokens", 1000
        run("check", two_conversations, "--index", index, *budget, code=code)


def test_notes_go_to_standard_error(run):
    printed = run("import", CALL_LOG)
    assert yaml.safe_load(printed.out)["version"] == 1
    assert printed.err.strip()


def test_a_dash_is_standard_input(run, compared, pipe):
    pipe(MANUAL_SCENARIO)
    assert json.loads(run("import", "-", "--json").out)["title"] == "Cracked blender"
    pipe(MANUAL_SCENARIO)
    assert compared("-", "--modes", "sdk-tool")["title"] == "Cracked blender"


def test_count_prints_a_number_for_each_body(run, pipe, tmp_path):
    bodies = "\n".join(json.dumps({"model": "gpt-5.4", "input": "Hi. " * n}) for n in (1, 50))
    (tmp_path / "bodies.jsonl").write_text(bodies)
    printed = run("count", tmp_path / "bodies.jsonl").out
    short, long = map(int, printed.splitlines())
    assert 0 < short < long
    pipe(bodies)
    assert run("count", "-").out == printed
