"""Imports run downward only, as docs/architecture.md says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "handoff_lens"
FRAMEWORKS = {"agents", "langchain", "langchain_core", "langchain_openai", "langgraph"}
# From the bottom up. A part imports only from the rows above its own.
LAYERS = [
    {"core"},
    {"policy", "text", "background"},
    {"request", "locations"},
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


def imported_by(path):
    """The parts of our package, and the other packages, that a file imports."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            start = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{start}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.removeprefix("handoff_lens.").partition(".")[0] for name in names)


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_nothing_above_or_beside_it(path):
    part, used = part_of(path), set(imported_by(path))
    ours = (used & RANKS.keys()) - {part}
    assert [name for name in ours if RANKS[name] >= RANKS[part]] == []
    assert ours <= STANDALONE.get(part, ours)
    assert part == "cli" or "streamlit" not in used
    assert part in ("replay", "recipes", "policy", "modes") or not used & FRAMEWORKS
