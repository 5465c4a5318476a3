"""Imports run downward only, as docs/architecture.md says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "handoff_lens"
FRAMEWORKS = {"agents", "langchain", "langchain_core", "langchain_openai", "langgraph"}
ABOVE = {"column", "comparison", "verdict", "views", "components"}
FORBIDDEN = {
    "analysis": {"replay", "importers", *ABOVE, *FRAMEWORKS},
    "importers": {"replay", "analysis", *ABOVE, *FRAMEWORKS},
    "replay": {"analysis", "importers", *ABOVE},
    "recipes": {"replay", "analysis", "importers", "scenario", "request", "run", *ABOVE},
    "views": {"components", *FRAMEWORKS},
}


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


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_nothing_above_or_beside_it(layer):
    used = {name for path in (PACKAGE / layer).rglob("*.py") for name in imported_by(path)}
    assert layer in used
    assert used & {"streamlit", *FORBIDDEN[layer]} == set()
