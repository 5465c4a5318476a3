"""A policy with its runtime, as a package that needs no Handoff Lens."""

import json
from pathlib import Path

from ..policy import Policy

MARK = "Exported by Handoff Lens."
_PACKAGE = Path(__file__).parent.parent
_RUNTIME = ("core", "policy")
_INIT = f'''"""What each agent of this app may see. {MARK}

The rules are in policy.json. `runtime/` applies them, and needs only Pydantic. Put them into your
app with `policy.protect(client)`.
"""

from pathlib import Path

from .runtime.core.callers import recording_as
from .runtime.policy import Policy, PolicyError

policy = Policy.load(Path(__file__).with_name("policy.json"))

__all__ = ["Policy", "PolicyError", "policy", "recording_as"]
'''


def exported_files(policy: Policy) -> dict[str, str]:
    """Each file's text by its path. The rules are JSON, since the Agents SDK has no YAML reader."""
    sources = sorted(path for part in _RUNTIME for path in (_PACKAGE / part).rglob("*.py"))
    return {
        **{f"runtime/{p.relative_to(_PACKAGE).as_posix()}": p.read_text("utf-8") for p in sources},
        "runtime/__init__.py": '"""The code that applies the policy."""\n',
        "policy.json": json.dumps(policy.to_dict(), indent=2, ensure_ascii=False) + "\n",
        "__init__.py": _INIT,
    }
