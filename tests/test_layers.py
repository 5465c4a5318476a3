"""Imports run downward only, as docs/architecture.md says."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "handoff_lens"
FRAMEWORKS = {"agents", "langchain", "langchain_core", "langchain_openai", "langgraph"}
# From the bottom up. A part imports only from the rows above its own.
LAYERS = [
    {"core"},
    {"policy", "text", "background"},
    {"request", "locations", "known_values"},
    {"scenario"},
    {"run"},
    {"timeline", "window", "modes", "recipes"},
    {"replay", "analysis", "importers"},
    {"comparison", "editing", "live"},
    {"sets"},
    {"views"},
    {"cli"},
    {"__init__", "__main__"},
]
RANKS = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
# Snippets are users' code, which is shown and never imported.
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if "snippets" not in path.parts)
# These go into users' apps, which must not pay for the rest.
STANDALONE = {"policy": {"core"}, "recipes": {"core", "policy"}}


COMPONENT_LAYERS = [
    {"widgets"},
    {"storage"},
    {"frame"},
    {"policy", "live", "editor", "whole_run", "modes"},
    {"compare", "across"},
]
COMPONENTS = sorted((PACKAGE.parent / "components").glob("*/*.py"))


def names_imported_by(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            start = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{start}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from names


def imported_by(path):
    """The parts of our package, and the other packages, that a file imports."""
    return (n.removeprefix("handoff_lens.").partition(".")[0] for n in names_imported_by(path))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_nothing_above_or_beside_it(path):
    part, used = part_of(path), set(imported_by(path))
    ours = (used & RANKS.keys()) - {part}
    assert [name for name in ours if RANKS[name] >= RANKS[part]] == []
    assert ours <= STANDALONE.get(part, ours)
    assert "components" not in used
    assert part == "cli" or "streamlit" not in used
    assert part in ("replay", "recipes", "policy", "modes") or not used & FRAMEWORKS


@pytest.mark.parametrize("path", COMPONENTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_component_imports_nothing_above_or_beside_it(path):
    ranks = {part: rank for rank, layer in enumerate(COMPONENT_LAYERS) for part in layer}
    part, names = path.parent.name, list(names_imported_by(path))
    ours = {name.split(".")[1] for name in names if name.startswith("components.")} - {part}
    assert [name for name in ours if ranks[name] >= ranks[part]] == []
    assert not {name.partition(".")[0] for name in names} & FRAMEWORKS


def test_the_manuals_table_has_these_layers_from_the_top_down():
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text("utf-8")
    table = page.partition("## Layers")[2].partition("## ")[0]
    cells = [line.split("|")[1] for line in table.splitlines() if line.startswith("| `")]
    rows = [set(re.findall(r"`([\w/]+?)(?:/|\.py)`", cell)) for cell in cells]
    components = [{f"components/{part}" for part in layer} for layer in COMPONENT_LAYERS]
    assert rows == [{"app", "pages"}, *components[::-1], *LAYERS[-2::-1]]
