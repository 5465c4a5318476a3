import re

import pytest

from handoff_lens.importers import read_scenario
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
    assert "is the cheapest mode here" in capsys.readouterr().out
