"""Writes the parts of docs/ that come from the code. A test fails when they drift."""

import argparse
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest.mock import patch

from handoff_lens.cli import parser
from handoff_lens.modes import MODES, Mode
from handoff_lens.modes.groups import grouped
from handoff_lens.scenario import Scenario

DOCS = Path(__file__).parent.parent / "docs"


def generated() -> dict[Path, str]:
    """What each generated file should hold."""
    marked = {DOCS / "modes.md": _modes, DOCS / "cli.md": _help}
    return {
        DOCS / "scenario.schema.json": json.dumps(Scenario.model_json_schema(), indent=2) + "\n",
        **{
            path: _between_marks(path, "\n\n".join(blocks()))
            for path, blocks in marked.items()
            if path.exists()
        },
    }


def _between_marks(path: Path, text: str) -> str:
    start, end = "<!-- generated: make docs -->\n", "<!-- end generated -->"
    before, _, rest = path.read_text(encoding="utf-8").partition(start)
    return f"{before}{start}{text}\n{end}{rest.partition(end)[2]}"


def _modes() -> Iterator[str]:
    for name, modes in grouped(MODES.values()).items():
        yield f"## {name}"
        yield _table(["id", "built with", "the sub-agent gets", "choose it when"], map(_row, modes))


def _row(mode: Mode) -> list[str]:
    link = f"[`{mode.id}`](../handoff_lens/modes/snippets/{mode.snippet_file})"
    return [link, f"`{mode.built_with}`", mode.gets, mode.advice.choose_when]


def _table(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    first, *rest = (f"| {' | '.join(cells)} |" for cells in [head, *rows])
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def _help() -> list[str]:
    # argparse fits its text to the terminal, and the page must not depend on whose that is.
    with patch.dict(os.environ, COLUMNS="100", PYTHON_COLORS="0"):
        pages = [f"### `{each.prog}`\n\n```text\n{each.format_help()}```" for each in _parsers()]
    # The page says once that every command has --help.
    pages = [
        re.sub(r"(\noptions:\n)?  -h, --help .*\n(?=```)|  -h, --help .*\n", "", p) for p in pages
    ]
    # These two are explained under `compare`, and the other commands only list them.
    sizes = re.compile(r"  --(?:window|threshold) N .*\n")
    pages = [p if "`handoff-lens compare`" in p else sizes.sub("", p) for p in pages]
    # Before Python 3.13, a short option repeats its value's name.
    return [re.sub(r"(-\w) \S+, --", r"\1, --", page) for page in pages]


def _parsers() -> Iterator[argparse.ArgumentParser]:
    top = parser()
    yield top
    # argparse has no public way to list a parser's commands.
    for action in top._actions:
        if isinstance(action, argparse._SubParsersAction):
            yield from action.choices.values()


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
