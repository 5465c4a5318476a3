"""One record for each framework, with all that the rest of the code needs to know of it.

`replay/` has a module for each, named by its id, which builds its modes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .wiring import FrameworkId, Handoff, Supervisor, Wiring


@dataclass(frozen=True, kw_only=True)
class Framework:
    """A library that runs agents."""

    id: FrameworkId
    name: str
    packages: tuple[str, ...]
    """The distributions whose versions decide what it sends."""
    log_signs: tuple[str, ...]
    """How the stock texts begin that it leaves in a log: in messages, in tools' descriptions and
    titles, and in the format's name."""
    running: str
    """How to run a turn of a mode's snippet. Backticks mark code."""
    usual_modes: tuple[str, ...]
    """The modes that are compared when none is named, in the order of `DEFAULT_MODES`."""
    whole_modes: tuple[str, ...]
    """Its modes that lose nothing, to which a policy can be fitted."""
    filter_wiring: type[Wiring]
    """The wiring in which a user's own filter runs."""
    policy_code: Callable[[Sequence[str], bool, str], str]
    """An app's lines for a policy, from its agents, whether the first of them is a supervisor,
    and the code that defines `policy`."""
    has_sessions: bool = False
    """Whether an app chooses between a session and passing the history on by itself."""
    joins_words_and_calls: bool = False
    """Whether it writes words and the calls after them as one Chat message, after a policy."""
    adds_supervisor_prompt_last: bool = False
    """Whether a supervisor's prompt is added after a policy has run, and so is never masked."""


def _run_config_code(agents: Sequence[str], has_supervisor: bool, loading: str) -> str:
    return (
        f"from agents import RunConfig, Runner\n{loading}\n\n"
        "config = RunConfig(call_model_input_filter=policy.model_input_filter)\n"
        "result = await Runner.run(first_agent, text, run_config=config)"
    )


def _middleware_code(agents: Sequence[str], has_supervisor: bool, loading: str) -> str:
    workers = agents[1:] if has_supervisor else agents
    lines = [f"create_agent(..., middleware=[policy.middleware({name!r})])" for name in workers]
    if has_supervisor:
        lines.append(f"create_supervisor(..., pre_model_hook=policy.pre_model_hook({agents[0]!r}))")
    return "\n".join([loading, "", *lines])


_YOUR_APP = "`your_app` stands for your own model and tools."

AGENTS_SDK = Framework(
    id="sdk",
    name="Agents SDK",
    packages=("openai-agents",),
    log_signs=(
        "Handoff to the ",
        '{"assistant":',
        "{'assistant':",
        "AgentAsToolInput",
        "Agents SDK",
    ),
    running=f"{_YOUR_APP} Import `Runner` and `SQLiteSession` from `agents`, make a "
    '`session = SQLiteSession("user-1")` once, and run each turn with '
    "`await Runner.run(triage, text, session=session)`.",
    usual_modes=("sdk-handoff", "sdk-tool-history", "sdk-tool", "sdk-handoff-no-tools"),
    whole_modes=("sdk-handoff", "sdk-tool-history"),
    filter_wiring=Handoff,
    policy_code=_run_config_code,
    has_sessions=True,
    joins_words_and_calls=True,
)
LANGGRAPH = Framework(
    id="graph",
    name="LangGraph",
    packages=(
        "langgraph",
        "langchain",
        "langchain-core",
        "langchain-openai",
        "langgraph-supervisor",
        "langgraph-swarm",
    ),
    log_signs=("Ask agent '", "Successfully transferred", "Transferring back to ", "LangChain"),
    running=f"{_YOUR_APP} Run a turn with "
    '`app.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})`.',
    usual_modes=(
        "graph-supervisor-full",
        "graph-tool-history",
        "graph-supervisor-query",
        "graph-supervisor",
    ),
    whole_modes=("graph-supervisor", "graph-supervisor-full", "graph-tool-history", "graph-swarm"),
    filter_wiring=Supervisor,
    policy_code=_middleware_code,
    adds_supervisor_prompt_last=True,
)
FRAMEWORKS = {framework.id: framework for framework in (AGENTS_SDK, LANGGRAPH)}
# What is assumed where neither the user nor the log names a framework.
DEFAULT_FRAMEWORK = AGENTS_SDK.id
