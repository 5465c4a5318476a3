"""The modes of LangGraph."""

from .advice import (
    AFRESH,
    ALL_ITS_WORK,
    EVERYTHING,
    LEAKS,
    OLDEST,
    OMITS,
    ONE_ONLY,
    PARENTS_VIEW,
    ModeAdvice,
)
from .mode import Mode
from .wiring import Deep, Subagent, Supervisor, Swarm, Window

_BUILT_IN_TOOLS = (
    "Every request carries the definitions of its file tools, used or not. In a short "
    "conversation they are most of the input."
)
_EVICTS = "A tool result of over 20,000 tokens is moved to a file, and only a preview is sent."

MODES = (
    Mode(
        id="graph-supervisor",
        title="Supervisor",
        built_with="create_supervisor()",
        gets="all but workers' tool traffic",
        wiring=Supervisor(),
        color="#5a9e3f",
        snippet_file="graph/supervisor.py",
        advice=ModeAdvice(
            goes_in=PARENTS_VIEW,
            comes_back=("answers", "routing"),
            choose_when="Workers need the conversation, but not each other's steps.",
            traps=(
                LEAKS,
                "Only a worker's last message comes back. What its tools found is gone, even for "
                "its own next visit.",
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-supervisor-full",
        title="Full-history supervisor",
        built_with='output_mode="full_history"',
        gets="everything",
        wiring=Supervisor(full_history=True),
        color="#a3c95a",
        snippet_file="graph/supervisor_full.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            comes_back=ALL_ITS_WORK,
            choose_when="Later steps need what a worker's tools found.",
            traps=(
                "Every tool result, private or bulky, reaches the supervisor and every later "
                "worker.",
                "`output_mode` sets what comes back, not what goes in. The first worker gets the "
                "same request either way.",
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-supervisor-quiet",
        title="Quiet supervisor",
        built_with="add_handoff_messages=False",
        gets="all but routing and workers' tool traffic",
        wiring=Supervisor(routing_messages=False),
        color="#9c7a52",
        snippet_file="graph/supervisor_quiet.py",
        advice=ModeAdvice(
            goes_in=("user", "answers", "parent-tools"),
            comes_back=("answers",),
            choose_when="Workers need the conversation, and routing is only noise.",
            traps=(
                LEAKS,
                "Words in the same reply as the handoff are dropped with it.",
                "The supervisor's next request ends with the worker's answer as an assistant "
                "message, and holds no record that it delegated.",
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-supervisor-query",
        title="Query-only supervisor",
        built_with="create_query_handoff_tool()",
        gets="only the query",
        wiring=Supervisor(query_argument="query"),
        color="#8e63b8",
        snippet_file="graph/supervisor_query.py",
        advice=ModeAdvice(
            goes_in=("query",),
            comes_back=("answers", "routing"),
            choose_when="You have a supervisor, and each task fits in a query.",
            traps=(
                OMITS,
                "Only `messages` is replaced. Other fields of a custom state still reach the "
                "worker.",
                "A stock handoff in the same reply wins, and the query handoff is dropped.",
            ),
        ),
    ),
    Mode(
        id="graph-supervisor-window",
        title="Windowed supervisor",
        built_with="a filter before each worker",
        gets="the newest messages that fit a budget",
        wiring=Supervisor(keep=Window()),
        color="#8a8a1f",
        snippet_file="graph/supervisor_window.py",
        advice=ModeAdvice(
            goes_in=PARENTS_VIEW,
            form="window",
            comes_back=("answers", "routing"),
            choose_when="Conversations run long, and workers need only the recent part.",
            traps=(
                OLDEST,
                "The supervisor still reads the whole history, so only workers' requests shrink.",
                "The supervisor's `pre_model_hook` cannot do this: it never reaches a worker.",
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-swarm",
        title="Swarm",
        built_with="create_swarm()",
        gets="everything",
        wiring=Swarm(),
        color="#e58fb5",
        snippet_file="graph/swarm.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            comes_back=ALL_ITS_WORK,
            choose_when="Equals pass the user along, and may all see everything.",
            traps=(
                "Every tool result, private or bulky, reaches every later agent.",
                "An ordinary tool call in the same reply as a handoff loses its result. The next "
                "request holds a call without one, which OpenAI refuses.",
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-tool",
        title="Isolated sub-agent",
        built_with="create_agent() as a tool",
        gets="only the query",
        wiring=Subagent(),
        color="#ef7f3c",
        snippet_file="graph/tool.py",
        advice=ModeAdvice(
            goes_in=("query",),
            comes_back=("answers",),
            choose_when="The parent stays in charge, and the task fits in a query.",
            traps=(OMITS, AFRESH),
        ),
    ),
    Mode(
        id="graph-tool-history",
        title="Forked sub-agent",
        built_with="create_agent() as a tool, forked",
        gets="the parent's messages, then the query",
        wiring=Subagent(forked=True),
        color="#b0437f",
        snippet_file="graph/tool_history.py",
        advice=ModeAdvice(
            goes_in=(*PARENTS_VIEW, "query"),
            comes_back=("answers",),
            choose_when="The parent stays in charge, and a query could miss facts.",
            traps=(
                LEAKS,
                "The fork must drop the pending call, since OpenAI refuses a call without its "
                "result. Words in the same reply are dropped with it.",
            ),
        ),
    ),
    Mode(
        id="graph-deep",
        title="Deep agent",
        built_with="create_deep_agent()",
        gets="only the query",
        wiring=Deep(),
        color="#b5651d",
        snippet_file="graph/deep.py",
        advice=ModeAdvice(
            goes_in=("query",),
            comes_back=("answers",),
            choose_when="Agents work on files, and each task fits in a query.",
            traps=(
                OMITS,
                _BUILT_IN_TOOLS,
                "A sub-agent without `tools` of its own gets all of the parent's.",
                _EVICTS,
            ),
        ),
    ),
    Mode(
        id="graph-deep-fork",
        title="Forked deep agent",
        built_with='mode="fork"',
        gets="the parent's instructions and messages, then the query",
        wiring=Deep(forked=True),
        color="#6d4aa8",
        snippet_file="graph/deep_fork.py",
        advice=ModeAdvice(
            goes_in=(*PARENTS_VIEW, "query"),
            comes_back=("answers",),
            choose_when="Agents work on files, and a query could miss facts.",
            traps=(
                LEAKS,
                "The parent's instructions go along too, in front of the sub-agent's own.",
                "A fork shares the parent's cache only if it has the same tools.",
                "A fork is offered `task`, and is refused when it calls it. A replay gives one "
                "that must delegate as a `runnable`, which has only its own instructions.",
                _BUILT_IN_TOOLS,
                _EVICTS,
            ),
        ),
    ),
)
