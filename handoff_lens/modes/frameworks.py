"""One record for each framework, with all that the rest of the code needs to know of it.

`replay/` has a module for each, named by its id, which builds its modes.
"""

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
    summary_mode: str
    filter_wiring: type[Wiring]
    """The wiring in which a user's own filter runs."""
    policy_imports: str
    policy_line: str
    """The line that puts `policy` into an app's client, and the imports that it needs."""
    has_sessions: bool = False
    """Whether an app chooses between a session and passing the history on by itself."""

    def policy_code(self, loading: str) -> str:
        """An app's lines for a policy. `loading` is the code that defines `policy`."""
        return f"{self.policy_imports}\n{loading}\n{self.policy_line}"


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
    summary_mode="sdk-handoff-summary",
    filter_wiring=Handoff,
    policy_imports="from agents import set_default_openai_client\nfrom openai import AsyncOpenAI",
    policy_line="set_default_openai_client(policy.protect(AsyncOpenAI()))  # before the first run",
    has_sessions=True,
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
        "deepagents",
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
    summary_mode="graph-supervisor-summary",
    filter_wiring=Supervisor,
    policy_imports="from langchain_openai import ChatOpenAI",
    policy_line='model = policy.protect(ChatOpenAI(model="gpt-5.4"))  # for each of your models',
)
FRAMEWORKS = {framework.id: framework for framework in (AGENTS_SDK, LANGGRAPH)}
# What is assumed where neither the user nor the log names a framework.
DEFAULT_FRAMEWORK = AGENTS_SDK.id
