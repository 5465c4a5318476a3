"""The modes that shorten a history: by a summary, or by cutting old tool results."""

from .advice import ALL_ITS_WORK, EVERYTHING, FIRST_ONLY, ONE_ONLY, PARENTS_VIEW, ModeAdvice
from .mode import Mode
from .wiring import Cleared, Handoff, Summary, SummaryPast, Supervisor, Trimmed

_READS_SECRETS = (
    "The summariser is one more model call. It is billed for all that it reads, and private data "
    "reaches it."
)
_OMITS = "A fact that the summary leaves out never arrives, and each summary is written anew."
_BREAKS_THE_CACHE = (
    "Cutting an old result rewrites the cached start of the request. All that follows it is "
    "billed in full again, so fewer tokens can cost more."
)
_PLAIN_WORKERS = "A worker that is itself a supervisor takes no middleware, and gets it all."

SDK_MODES = (
    Mode(
        id="sdk-handoff-summary",
        title="Summarised handoff",
        built_with="an input_filter that calls a model",
        gets="a summary, and the user's latest message",
        wiring=Handoff(keep=Summary()),
        color="#5b4fc9",
        snippet_file="sdk/handoff_summary.py",
        advice=ModeAdvice(
            goes_in=("user",),
            form="summary",
            comes_back=ALL_ITS_WORK,
            choose_when="The history is long, its facts are scattered, and much work follows.",
            traps=(
                _READS_SECRETS,
                _OMITS,
                "After a hand-back the parent has only the summary too, until the next turn.",
                FIRST_ONLY,
            ),
        ),
    ),
    Mode(
        id="sdk-handoff-trimmed",
        title="Trimmed handoff",
        built_with="ToolOutputTrimmer",
        gets="everything, with old results cut short",
        wiring=Handoff(keep=Trimmed()),
        color="#1d7a8c",
        snippet_file="sdk/handoff_trimmed.py",
        advice=ModeAdvice(
            goes_in=EVERYTHING,
            form="cleared",
            comes_back=ALL_ITS_WORK,
            choose_when="Results are bulky, and nobody needs them two turns later.",
            traps=(
                _BREAKS_THE_CACHE,
                "It leaves the last two turns alone, so it does nothing before the third.",
                "The first 200 characters of a result stay, with any private data in them.",
                "It is set on the run, so it cuts the first agent's requests too.",
                FIRST_ONLY,
            ),
        ),
    ),
)
GRAPH_MODES = (
    Mode(
        id="graph-supervisor-summary",
        title="Summarising supervisor",
        built_with="SummarizationMiddleware",
        gets="a summary, once the history is long",
        wiring=Supervisor(keep=SummaryPast()),
        color="#7a3e8f",
        snippet_file="graph/supervisor_summary.py",
        advice=ModeAdvice(
            goes_in=("routing",),
            form="summary",
            comes_back=("answers", "routing"),
            choose_when="The history is long, and a worker takes many steps with it.",
            traps=(
                _READS_SECRETS,
                _OMITS,
                "The summariser reads only the last 4,000 tokens, from a user's message on. If "
                "there is none, no model is called, and the worker reads that the conversation "
                '"was too long to summarize". `trim_tokens_to_summarize=None` lifts the limit.',
                "It runs before each of a worker's requests, so it may summarise the worker's own "
                "results. The supervisor keeps no summary, so each visit pays for a new one.",
                _PLAIN_WORKERS,
                ONE_ONLY,
            ),
        ),
    ),
    Mode(
        id="graph-supervisor-cleared",
        title="Clearing supervisor",
        built_with="ClearToolUsesEdit",
        gets="the supervisor's history, with old results cleared",
        wiring=Supervisor(keep=Cleared()),
        color="#3f7d5a",
        snippet_file="graph/supervisor_cleared.py",
        advice=ModeAdvice(
            goes_in=PARENTS_VIEW,
            form="cleared",
            comes_back=("answers", "routing"),
            choose_when="Results are bulky, and a worker needs only the latest.",
            traps=(
                _BREAKS_THE_CACHE,
                "The last three results stay, and a handoff's receipt counts as one. So a fact can "
                "vanish in the middle of a worker's visit.",
                _PLAIN_WORKERS,
                ONE_ONLY,
            ),
        ),
    ),
)
