import os
import re
import subprocess
import sys

import pytest

from handoff_lens.importers import read_scenario
from handoff_lens.policy import Policy
from scripts.generate_docs import DOCS, generated


def test_generated_docs_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_the_scenario_example_loads():
    example = re.search(r"```yaml\n(.*?)```", (DOCS / "scenarios.md").read_text("utf-8"), re.S)[1]
    assert read_scenario(example).title == "Cracked blender"


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda p: p.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", (DOCS / "cli.md").read_text("utf-8"), re.S)[1], {})
    assert "Handoff without tools keeps the address" in capsys.readouterr().out


def test_the_walkthroughs_commands_run(tmp_path):
    page = (DOCS / "walkthrough.md").read_text("utf-8")
    (tmp_path / "fixtures").symlink_to(DOCS.parent / "fixtures")
    command = f'handoff-lens() {{ "{sys.executable}" -m handoff_lens "$@"; }}\n'
    script = command + "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
    env = {**os.environ, "PYTHONPATH": str(DOCS.parent)}
    printed = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, env=env, text=True)
    assert "Keep your wiring and add the policy" in printed
    assert "faq sees an IBAN" in printed
    assert 'failures="0"' in (tmp_path / "check.xml").read_text()
    assert (tmp_path / "agent_policy" / "policy.json").exists()


def test_the_policy_example_loads():
    example = re.search(r"```yaml\n(.*?)```", (DOCS / "policy.md").read_text("utf-8"), re.S)[1]
    assert Policy.parse(example).rules_for("shipping").turns == 3
