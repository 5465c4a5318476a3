import json
import os
import socket

import pytest

from handoff_lens.importers import read_scenario
from tests.scenarios import BLENDER


@pytest.fixture
def blender(tmp_path):
    path = tmp_path / "blender.yaml"
    path.write_text(BLENDER)
    return path


def test_compare_prints_a_row_for_each_default_mode(run):
    code, out, err = run("compare", "cracked-blender")
    modes = [line.split()[0] for line in out.splitlines() if line.startswith(("sdk-", "graph-"))]
    assert (code, err) == (0, "")
    assert modes[:4] == [
        "sdk-handoff",
        "sdk-tool-history",
        "graph-supervisor-query",
        "sdk-handoff-no-tools",
    ]


def test_compare_json_holds_every_request_in_order(run, blender):
    _, out, _ = run(
        "compare",
        blender,
        "--modes",
        "sdk-tool",
        "--api",
        "responses",
        "--model",
        "gpt-4o",
        "--json",
    )
    result = json.loads(out)
    (only,) = result["runs"]
    assert (result["model"], result["api"], only["mode"], only["error"]) == (
        "gpt-4o",
        "responses",
        "sdk-tool",
        None,
    )
    assert "openai-agents" in result["versions"]
    assert [(r["agent"], r["delegation"]) for r in only["requests"]] == [
        ("triage", None),
        ("triage", None),
        ("shipping", 1),
        ("triage", None),
    ]
    assert only["input_tokens"] == sum(request["input_tokens"] for request in only["requests"])
    for request in only["requests"]:
        by_message = sum(request["tokens_by_message"]) + request["tokens_outside_messages"]
        assert by_message == sum(request["tokens_by_source"].values()) == request["input_tokens"]
        assert request["body"]["model"] == "gpt-4o"


def test_check_fails_if_any_of_several_modes_does(run, blender):
    code, out, _ = run("check", blender, "--mode", "sdk-handoff", "--mode", "sdk-handoff-no-tools")
    assert (code, out.count("FAILED"), out.count("passed.")) == (1, 1, 1)


def test_a_failure_is_printed_once_however_many_delegations_it_drops(run):
    assert run("compare", "parallel-offsite", "--modes", "sdk-handoff")[1].count("failed:") == 1


def test_count_prints_one_figure_for_each_request(run, tmp_path):
    chat = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]}
    lines = [chat, {"request": {"model": "gpt-4o", "input": "Hello there"}}]
    path = tmp_path / "requests.jsonl"
    path.write_text("\n\n".join(map(json.dumps, lines)), encoding="utf-16")
    assert run("count", path) == (0, "8\n9\n", "")


@pytest.mark.parametrize("form", ["```json\n{0}\n{0}\n```", "# one\n{0},\n// two\n{0},\n"])
def test_count_reads_past_fences_comments_and_commas(run, tmp_path, form):
    path = tmp_path / "requests.jsonl"
    path.write_text(form.format(json.dumps({"model": "gpt-4o", "input": "Hello there"})))
    assert run("count", path) == (0, "9\n9\n", "")


def test_count_names_the_bad_line_and_prints_no_figures(run, tmp_path):
    path = tmp_path / "requests.jsonl"
    path.write_text('{"input": "hi"}\n\n{"prompt": 1}\n')
    code, out, err = run("count", path)
    assert (code, out) == (2, "")
    assert "line 3: not a request body" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "no-such-file.yaml"], "no such file"),
        (["compare", "docs"], "cannot be read"),
        (["compare", "cracked-blender", "--modes", "sdk-tol"], "Did you mean 'sdk-tool'?"),
        (["compare", "cracked-blender", "--modes", ""], "at least one mode"),
        (["compare", "cracked-blender", "--api", "soap"], "invalid choice"),
        (["count", "no-such-file.jsonl"], "cannot be read"),
        (["compar", "cracked-blender"], "Did you mean 'compare'?"),
        (["compare", "cracked-blender", "--modes", "as-recorded"], "holds the real requests"),
        (["check", "cracked-blender"], "needs --mode"),
        (["check", "cracked-blender", "--mode", "sdk-tool", "--model", " "], "name is empty"),
        (["audit", "cracked-blender", "--model", ""], "name is empty"),
        (["audit", "cracked-blender", "--scheduler", "nonsense://"], "--scheduler"),
        (["--port", "70000"], "from 1 to 65535"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(run, arguments, cause):
    code, out, err = run(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = run("--port", taken.getsockname()[1])
    assert code == 2
    assert "cannot be used" in err


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--mode", "sdk-handoff-no-tools"], 0, "sdk-handoff-no-tools: passed"),
        (["--mode", "sdk-handoff"], 1, "leak: shipping receives"),
        (["--mode", "sdk-tool"], 1, "missing: shipping never receives “18 Alder Row”"),
        (["--mode", "sdk-handoff-no-tools", "--max-tokens", "50"], 1, "over budget: triage"),
        (["--custom", "examples.filters:strip_then_nest"], 0, "sdk-custom-strip_then_nest: passed"),
    ],
)
def test_check_gates_on_findings_and_budget(run, blender, arguments, code, words):
    result = run("check", blender, *arguments)
    assert result[0] == code
    assert words in result[1]


def test_compare_json_holds_the_verdict_and_findings(run, blender):
    result = json.loads(
        run("compare", blender, "--modes", "sdk-tool,sdk-handoff-no-tools", "--json")[1]
    )
    (finding,) = result["runs"][0]["findings"]
    assert result["best"] == "sdk-handoff-no-tools"
    assert (
        finding.items() >= {"kind": "missing", "agent": "shipping", "text": "18 Alder Row"}.items()
    )


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_import_prints_a_scenario_and_its_notes_apart(run, tmp_path, flags):
    chats = [[{"role": "user", "content": words}] for words in ("first", "second")]
    path = tmp_path / "chats.txt"
    path.write_text("\n".join(json.dumps({"messages": chat}) for chat in chats))
    code, out, err = run("import", path, "--index", 1, *flags)
    assert (code, read_scenario(out).turns[0].user) == (0, "second")
    assert err.startswith("note: ")


def test_a_file_or_folder_opens_the_app_on_it(run, blender, monkeypatch):
    started = []
    monkeypatch.setenv("HANDOFF_LENS_FILES", "")
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: started.append(arguments))
    assert run(blender.parent)[0] == 0
    assert (os.environ["HANDOFF_LENS_FILES"], started[0][0]) == (str(blender.parent), "run")


def test_report_writes_one_page(run, blender, tmp_path):
    code, out, _ = run("report", blender, "--modes", "sdk-tool", "-o", tmp_path / "out.html")
    assert (code, "holds the conversation's text" in out) == (0, True)
    assert "hands over to shipping" in (tmp_path / "out.html").read_text("utf-8")
