"""An export runs with Pydantic alone. scripts/check_export.py tries it under each framework."""

import subprocess
import sys

from handoff_lens.policy import Policy
from handoff_lens.sets.export import exported_files

APP = """
import sys

for name in ("handoff_lens", "yaml", "regex", "cachetools", "openai", "agents", "langchain_core"):
    sys.modules[name] = None

from agent_policy import policy
from agent_policy.runtime.core.callers import current_labels

call = {"type": "function_call", "call_id": "1", "name": "look"}
result = {"type": "function_call_output", "call_id": "1", "output": "Visit(age=39, staff='E-17')"}
print(policy.apply("faq", [call, result])[-1]["output"], current_labels())
"""


def test_an_export_masks_with_only_pydantic(tmp_path):
    policy = Policy.parse(r"agents: {faq: {must_not_see: [{field: look.age}, {pattern: E-\d+}]}}")
    for name, text in exported_files(policy).items():
        path = tmp_path / "agent_policy" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    printed = subprocess.check_output([sys.executable, "-c", APP], cwd=tmp_path, text=True)
    assert printed == '{"age":"[age]","staff":"[hidden]"} {}\n'
