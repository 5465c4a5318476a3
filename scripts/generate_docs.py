"""Writes the parts of docs/ that come from the code. A test fails when they drift."""

import json
from pathlib import Path

from handoff_lens.replay.modes import MODES
from handoff_lens.scenario import Scenario

DOCS = Path(__file__).parent.parent / "docs"


def generated() -> dict[Path, str]:
    """What each generated file should hold."""
    return {
        DOCS / "scenario.schema.json": json.dumps(Scenario.model_json_schema(), indent=2) + "\n",
        DOCS / "modes.md": _between_marks(DOCS / "modes.md", _modes_table()),
    }


def _between_marks(path: Path, text: str) -> str:
    start, end = "<!-- generated: make docs -->\n", "<!-- end generated -->"
    before, _, rest = path.read_text(encoding="utf-8").partition(start)
    return f"{before}{start}{text}\n{end}{rest.partition(end)[2]}"


def _modes_table() -> str:
    rows = [f"| `{m.id}` | {m.title} | `{m.built_with}` | {m.gets} |" for m in MODES.values()]
    return "\n".join(
        ["| id | name | built with | the sub-agent gets |", "|---|---|---|---|", *rows]
    )


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
