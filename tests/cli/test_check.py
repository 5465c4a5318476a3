import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from handoff_lens import compare
from handoff_lens.cli import main
from handoff_lens.importers import read_scenario
from handoff_lens.views.ranking import ranking_csv
from tests.conftest import ROOT
from tests.importers.samples import exchange, says, user
from tests.release.offered import CALL_LOG
from tests.scenarios import BLENDER, COFFEE

CARD = "4111 1111 1111 1111"
CLEAN = BLENDER.replace(f', card: "{CARD}"', "")


def write(folder, name, *scenarios):
    (folder / name).write_text("\n".join(read_scenario(s).model_dump_json() for s in scenarios))
    return str(folder / name)


def test_every_conversation_of_every_file_is_checked(tmp_path, capsys):
    write(tmp_path, "a.jsonl", CLEAN, BLENDER)
    write(tmp_path, "b.json", COFFEE)
    out = tmp_path.parent / "out.xml"
    assert (
        main(["check", str(tmp_path), "--mode", "sdk-handoff", "--json", "--junit", str(out)]) == 1
    )
    printed = capsys.readouterr().out
    assert json.loads(printed)["modes"] == [
        {"mode": "sdk-handoff", "passed": 1, "failed": 1, "unchecked": 1}
    ]
    suite = ElementTree.parse(out).getroot()[0]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert "4111" not in printed + out.read_text()


def test_a_log_is_checked_against_a_policy_without_printing_the_secret(tmp_path, capsys):
    (tmp_path / "log").write_text(json.dumps(exchange("Help.", [user(f"Use {CARD}")], says("Ok"))))
    (tmp_path / "p").write_text("agents: {'*': {must_not_see: [{kind: card}]}}")
    arguments = ["check", str(tmp_path / "log"), "--policy", str(tmp_path / "p"), "--mode"]
    assert main([*arguments, "as-recorded"]) == 1
    out, err = capsys.readouterr()
    assert "receives a card number, which it must not see. [request t1.1, message 2]" in out
    assert "1111" not in out + err
    assert main([*arguments, "as-recorded+policy", "--strict"]) == 0


@pytest.mark.parametrize(
    ("text", "why"), [(COFFEE, "Nothing was checked"), (CLEAN, "matched nothing")]
)
def test_strict_fails_what_was_not_checked(tmp_path, capsys, text, why):
    arguments = ["check", write(tmp_path, "one.json", text), "--mode", "sdk-handoff"]
    assert (main(arguments), main([*arguments, "--strict"])) == (0, 1)
    assert why in capsys.readouterr().out.partition("under --strict")[2]


def test_an_unreadable_file_is_no_pass(tmp_path, capsys):
    write(tmp_path, "good.json", CLEAN)
    (tmp_path / "bad.json").write_text("{")
    assert main(["check", str(tmp_path), "--mode", "sdk-handoff"]) == 2
    assert "bad.json" in capsys.readouterr().err


@pytest.mark.parametrize(("output", "code"), [("closed", 1), ("/dev/full", 2)])
def test_output_that_cannot_be_written_hides_no_failure(output, code):
    if output == "closed":
        reader, stdout = os.pipe()
        os.close(reader)
    elif Path(output).exists():
        stdout = os.open(output, os.O_WRONLY)
    else:
        pytest.skip("this system has no /dev/full")
    flags = "--mode", "as-recorded", "--max-tokens", "1"
    command = [sys.executable, "-m", "handoff_lens", "check", CALL_LOG, *flags]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(stdout)
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)


def test_check_and_audit_count_alike(tmp_path, run):
    write(tmp_path, "a.jsonl", CLEAN, BLENDER, COFFEE)
    (tmp_path / "bad.json").write_text("{")
    check = json.loads(run("check", tmp_path, "--mode", "sdk-handoff", "--json")[1])
    audit = json.loads(run("audit", tmp_path, "--modes", "sdk-handoff", "--json")[1])
    assert check["modes"][0].items() <= audit["modes"][0].items()
    assert check["unreadable"] == audit["unreadable_conversations"] != []


def test_a_note_is_told_once_and_quotes_no_log(tmp_path, run):
    chat = json.dumps({"messages": [{"role": "user", "content": "Hi"}]})
    (tmp_path / "chats.jsonl").write_text(f"{chat}\n{chat}\n{{secret\n")
    printed = run("check", tmp_path, "--mode", "sdk-tool")[2].splitlines()
    (note,) = [line for line in printed if line.startswith("note: Damaged parts")]
    assert note.endswith(": … (`import` gives the details)")


@pytest.mark.parametrize("command", [["compare", "--modes"], ["check", "--mode"]])
def test_a_name_cannot_start_a_line(tmp_path, capsys, command):
    text = BLENDER.replace("Blender", '"x\\n::error"').replace("shipping", '"s\\n::error"')
    main([*command, "sdk-handoff", write(tmp_path, "one.json", text)])
    out = capsys.readouterr().out
    assert ("\\n::error" in out, "\n::error" in out) == (True, False)


def test_no_cell_is_a_formula_with_semicolons():
    data = ranking_csv(
        compare(read_scenario(BLENDER.replace("shipping", "a;=SUM(1)")), "sdk-handoff")
    )
    cells = [c for row in csv.reader(io.StringIO(data.decode()), delimiter=";") for c in row]
    assert ([c for c in cells if c.strip().startswith("=")], b"SUM" in data) == ([], True)
