"""See what each sub-agent receives under every history-passing mode."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .comparison import Comparison, compare
    from .core.errors import InputError
    from .importers import load_scenario
    from .scenario import Scenario

__all__ = ["Comparison", "InputError", "Scenario", "compare", "load_scenario"]

# Loaded on first use, so that an app that imports only a recipe pays for nothing else.
_MODULES = {
    "Comparison": "comparison",
    "InputError": "core.errors",
    "Scenario": "scenario",
    "compare": "comparison",
    "load_scenario": "importers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
