"""The modes of the OpenAI Agents SDK."""

from .advice import (
    AFRESH,
    ALL_ITS_WORK,
    EVERYTHING,
    FIRST_ONLY,
    IMAGES,
    LEAKS,
    OLDEST,
    OMITS,
    PARENTS_VIEW,
    ModeAdvice,
)
from .mode import Mode
from .wiring import AgentTool, Handoff, Window

MODES = (
    Mode(
        id="sdk-handoff",
        title="Full handoff",
        built_with="handoff()",
        gets="everything",
        wiring=Handoff(),
        color="#3b6fb6",
        snippet_file="sdk/handoff.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            comes_back=ALL_ITS_WORK,
            choose_when="A specialist takes over, and may see everything.",
            traps=(
                LEAKS,
                "The sub-agent reads calls to tools that it does not have.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-handoff-nested",
        title="Nested handoff",
        built_with="nest_handoff_history=True",
        gets="a transcript of everything",
        wiring=Handoff(nested=True),
        color="#8fb4e3",
        snippet_file="sdk/handoff_nested.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            form="transcript",
            comes_back=ALL_ITS_WORK,
            choose_when="A specialist should read the history as a record, not as its own turns.",
            traps=(
                "The SDK calls it a summary, but nothing is cut. It costs more tokens than a full "
                "handoff, and private data goes along.",
                "No user message is left: the transcript is an assistant message.",
                IMAGES,
                "An `input_filter` on the same handoff turns nesting off without a warning.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-handoff-no-tools",
        title="Handoff without tools",
        built_with="remove_all_tools",
        gets="user and assistant text",
        wiring=Handoff(keep="words"),
        color="#2a9d8f",
        snippet_file="sdk/handoff_no_tools.py",
        advice=ModeAdvice(
            goes_in=("user", "answers"),
            comes_back=ALL_ITS_WORK,
            choose_when="Tool results are bulky or private, and the words hold the facts.",
            traps=(
                "A fact that is only in a tool result never arrives.",
                "After a hand-back the parent has lost its own tool results too, until the next "
                "turn.",
                "Private data that the user or an agent put into words still goes along.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-handoff-query",
        title="Query-only handoff",
        built_with="input_type + input_filter",
        gets="only the query",
        wiring=Handoff(query_argument="query"),
        color="#86cfc0",
        snippet_file="sdk/handoff_query.py",
        advice=ModeAdvice(
            goes_in=("query",),
            comes_back=ALL_ITS_WORK,
            choose_when="A specialist takes over for good, and the task fits in a query.",
            traps=(
                OMITS,
                "After a hand-back the parent no longer has the user's question, until the next "
                "turn.",
                "`input_type` alone removes nothing. Without the filter, the whole history goes "
                "too.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-handoff-window",
        title="Windowed handoff",
        built_with="input_filter",
        gets="the newest messages that fit a budget",
        wiring=Handoff(keep=Window()),
        color="#20b8d8",
        snippet_file="sdk/handoff_window.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            form="window",
            comes_back=ALL_ITS_WORK,
            choose_when="Conversations run long, and only the recent part matters.",
            traps=(
                OLDEST,
                "After a hand-back the parent has lost what was cut too, until the next turn.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-tool",
        title="Agent as tool",
        built_with="as_tool()",
        gets="only the query",
        wiring=AgentTool(),
        color="#e0a030",
        snippet_file="sdk/tool.py",
        advice=ModeAdvice(
            goes_in=("query",),
            comes_back=("answers",),
            choose_when="The parent stays in charge, and the task fits in a query.",
            traps=(
                OMITS,
                AFRESH,
                "If the sub-agent fails or passes its 10 turns, the parent gets an error as the "
                "tool's result and carries on. Pass `failure_error_function=None` to have it "
                "raised.",
            ),
        ),
    ),
    Mode(
        id="sdk-tool-history",
        title="Tool with history",
        built_with="history_tool()",
        gets="a transcript, then the query",
        wiring=AgentTool(history=True),
        color="#d1605e",
        snippet_file="sdk/tool_history.py",
        advice=ModeAdvice(
            goes_in=(*PARENTS_VIEW, "query"),
            form="transcript",
            comes_back=("answers",),
            choose_when="The parent stays in charge, and a query could miss facts.",
            traps=(
                LEAKS,
                IMAGES,
                "It raises `UserError` when the server holds the history, as with "
                "`previous_response_id`. Use a session.",
            ),
        ),
    ),
)
