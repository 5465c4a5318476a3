"""Runs an exported policy in a small app for each framework, with only that framework installed."""

import json
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from handoff_lens.policy import Policy
from handoff_lens.sets.export import exported_files

_ROOT = Path(__file__).parent.parent
_POLICY = r"""
agents:
  "*":
    must_not_see: [{kind: card}, {field: lookup.dob}, {pattern: 'EMP-\d{6}'}, Project Heron]
"""
_ORDER = {"card": "4111 1111 1111 1111", "dob": "1984-02-17", "note": "EMP-204817, Project Heron"}
_MASKED = {"card": "[card]", "dob": "[dob]", "note": "[hidden], [hidden]"}
_START = f'''
from importlib.util import find_spec

from agent_policy import policy

def lookup() -> str:
    """Fetch the order."""
    return {json.dumps(_ORDER)!r}
'''
_SDK_APP = """
from agents import Agent, Runner, function_tool, set_default_openai_api, set_default_openai_client
from openai import AsyncOpenAI

set_default_openai_api("chat_completions")
agent = Agent("shipping", model="gpt-5.4", tools=[function_tool(lookup)])
set_default_openai_client(policy.protect(AsyncOpenAI()))
Runner.run_sync(agent, "Where is my order?")
"""
_AGENT_APP = """
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

agent = create_agent(policy.protect(ChatOpenAI(model="gpt-5.4")), [lookup], name="shipping")
agent.invoke({"messages": [("user", "Where is my order?")]})
"""
_SUPERVISOR_APP = """
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor

model = policy.protect(ChatOpenAI(model="gpt-5.4"))
worker = create_react_agent(model, [], name="shipping")
app = create_supervisor([worker], model=model, tools=[lookup]).compile()
app.invoke({"messages": [("user", "Where is my order?")]})
"""
# What is installed, the app, and what must be absent beside Handoff Lens, Streamlit and Plotly.
_APPS = [
    (["openai-agents"], _SDK_APP, ["langchain_core"]),
    (["langchain", "langchain-openai"], _AGENT_APP, ["agents"]),
    (["langgraph-supervisor", "langchain-openai"], _SUPERVISOR_APP, ["agents", "langchain"]),
]


def main() -> None:
    for packages, app, strangers in _APPS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            python = _install(packages, folder)
            _write_app(app, ["handoff_lens", "streamlit", "plotly", *strangers], folder)
            _check_masking(python, folder)
        print(f"The exported policy masks with only {' and '.join(packages)} installed.")


def _install(packages: list[str], folder: Path) -> Path:
    uv, python = (sys.executable, "-m", "uv", "--quiet"), folder / "venv" / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    options = ("--python", str(python), "--constraints", str(_ROOT / "requirements.txt"))
    subprocess.run([*uv, "pip", "install", *options, *packages], check=True)
    return python


def _write_app(app: str, absent: list[str], folder: Path) -> None:
    for name, text in exported_files(Policy.parse(_POLICY)).items():
        path = folder / "agent_policy" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    checks = "".join(f"assert not find_spec({name!r}), '{name} is installed'\n" for name in absent)
    (folder / "app.py").write_text(_START + checks + app, "utf-8")


def _check_masking(python: Path, folder: Path) -> None:
    # By name, since the tests have no annotations and mypy would follow an import into them.
    loopback = import_module("tests.loopback")
    with loopback.Loopback(loopback.Reply(calls=[("lookup", {})]), "It is on its way.") as server:
        # -E, since PYTHONPATH could lead back to the checkout.
        command = [str(python), "-E", "app.py"]
        subprocess.run(command, cwd=folder, env=server.environment(), check=True, timeout=300)
    result = json.loads(server.bodies[-1]["messages"][-1]["content"])
    if result != _MASKED:
        raise SystemExit(f"The model was sent {result}, and not {_MASKED}.")


if __name__ == "__main__":
    main()
