"""One entry for each mode. Tests check the diagrams and the traps against the frameworks."""

from ..replay.modes import MODES
from .entry import Entry, Kind

_EVERYTHING: tuple[Kind, ...] = ("user", "answers", "parent-tools", "sub-tools", "routing")
_PARENTS_VIEW: tuple[Kind, ...] = ("user", "answers", "parent-tools", "routing")
_ALL_ITS_WORK: tuple[Kind, ...] = ("answers", "sub-tools", "routing")

_LEAKS = "Private data in the parent's tool results reaches the sub-agent."
_OMITS = "A fact that the parent leaves out of the query never arrives."
_AFRESH = "Each call starts afresh: the sub-agent does not remember its last visit."
_IMAGES = "An image becomes text: its URL, or all of its base64."
_OLDEST = "The oldest messages are cut first, and one bulky tool result pushes out all before it."
_FIRST_ONLY = "Of several handoffs in one reply, only the first runs."
_ONE_ONLY = "Of several handoffs in one reply, only one runs, and not always the first."

ENTRIES = (
    Entry(
        MODES["sdk-handoff"],
        goes_in=_EVERYTHING,
        comes_back=_ALL_ITS_WORK,
        choose_when="A specialist takes over, and may see everything.",
        traps=(
            _LEAKS,
            "The sub-agent reads calls to tools that it does not have.",
            _FIRST_ONLY,
        ),
    ),
    Entry(
        MODES["sdk-handoff-nested"],
        goes_in=_EVERYTHING,
        form="transcript",
        comes_back=_ALL_ITS_WORK,
        choose_when="A specialist should read the history as a record, not as its own turns.",
        traps=(
            "The SDK calls it a summary, but nothing is cut. It costs more tokens than a full "
            "handoff, and private data goes along.",
            "No user message is left: the transcript is an assistant message.",
            _IMAGES,
            "An `input_filter` on the same handoff turns nesting off without a warning.",
            _FIRST_ONLY,
        ),
    ),
    Entry(
        MODES["sdk-handoff-no-tools"],
        goes_in=("user", "answers"),
        comes_back=_ALL_ITS_WORK,
        choose_when="Tool results are bulky or private, and the words hold the facts.",
        traps=(
            "A fact that is only in a tool result never arrives.",
            "After a hand-back the parent has lost its own tool results too, until the next turn.",
            "Private data that the user or an agent put into words still goes along.",
            _FIRST_ONLY,
        ),
    ),
    Entry(
        MODES["sdk-handoff-query"],
        goes_in=("query",),
        comes_back=_ALL_ITS_WORK,
        choose_when="A specialist takes over for good, and the task fits in a query.",
        traps=(
            _OMITS,
            "After a hand-back the parent no longer has the user's question, until the next turn.",
            "`input_type` alone removes nothing. Without the filter, the whole history goes too.",
            _FIRST_ONLY,
        ),
    ),
    Entry(
        MODES["sdk-handoff-window"],
        goes_in=_EVERYTHING,
        form="window",
        comes_back=_ALL_ITS_WORK,
        choose_when="Conversations run long, and only the recent part matters.",
        traps=(
            _OLDEST,
            "After a hand-back the parent has lost what was cut too, until the next turn.",
            _FIRST_ONLY,
        ),
    ),
    Entry(
        MODES["sdk-tool"],
        goes_in=("query",),
        comes_back=("answers",),
        choose_when="The parent stays in charge, and the task fits in a query.",
        traps=(
            _OMITS,
            _AFRESH,
            "If the sub-agent fails or passes its 10 turns, the parent gets an error as the "
            "tool's result and carries on. Pass `failure_error_function=None` to have it raised.",
        ),
    ),
    Entry(
        MODES["sdk-tool-history"],
        goes_in=(*_PARENTS_VIEW, "query"),
        form="transcript",
        comes_back=("answers",),
        choose_when="The parent stays in charge, and a query could miss facts.",
        traps=(
            _LEAKS,
            _IMAGES,
            "It raises `UserError` when the server holds the history, as with "
            "`previous_response_id`. Use a session.",
        ),
    ),
    Entry(
        MODES["graph-supervisor"],
        goes_in=_PARENTS_VIEW,
        comes_back=("answers", "routing"),
        choose_when="Workers need the conversation, but not each other's steps.",
        traps=(
            _LEAKS,
            "Only a worker's last message comes back. What its tools found is gone, even for "
            "its own next visit.",
            _ONE_ONLY,
        ),
    ),
    Entry(
        MODES["graph-supervisor-full"],
        goes_in=_EVERYTHING,
        comes_back=_ALL_ITS_WORK,
        choose_when="Later steps need what a worker's tools found.",
        traps=(
            "Every tool result, private or bulky, reaches the supervisor and every later worker.",
            "`output_mode` sets what comes back, not what goes in. The first worker gets the same "
            "request either way.",
            _ONE_ONLY,
        ),
    ),
    Entry(
        MODES["graph-supervisor-quiet"],
        goes_in=("user", "answers", "parent-tools"),
        comes_back=("answers",),
        choose_when="Workers need the conversation, and routing is only noise.",
        traps=(
            _LEAKS,
            "Words in the same reply as the handoff are dropped with it.",
            "The supervisor's next request ends with the worker's answer as an assistant "
            "message, and holds no record that it delegated.",
            _ONE_ONLY,
        ),
    ),
    Entry(
        MODES["graph-supervisor-query"],
        goes_in=("query",),
        comes_back=("answers", "routing"),
        choose_when="You have a supervisor, and each task fits in a query.",
        traps=(
            _OMITS,
            "Only `messages` is replaced. Other fields of a custom state still reach the worker.",
            "A stock handoff in the same reply wins, and the query handoff is dropped.",
        ),
    ),
    Entry(
        MODES["graph-supervisor-window"],
        goes_in=_PARENTS_VIEW,
        form="window",
        comes_back=("answers", "routing"),
        choose_when="Conversations run long, and workers need only the recent part.",
        traps=(
            _OLDEST,
            "The supervisor still reads the whole history, so only workers' requests shrink.",
            "The supervisor's `pre_model_hook` cannot do this: it never reaches a worker.",
            _ONE_ONLY,
        ),
    ),
    Entry(
        MODES["graph-swarm"],
        goes_in=_EVERYTHING,
        comes_back=_ALL_ITS_WORK,
        choose_when="Equals pass the user along, and may all see everything.",
        traps=(
            "Every tool result, private or bulky, reaches every later agent.",
            "An ordinary tool call in the same reply as a handoff loses its result. The next "
            "request holds a call without one, which OpenAI refuses.",
            _ONE_ONLY,
        ),
    ),
    Entry(
        MODES["graph-tool"],
        goes_in=("query",),
        comes_back=("answers",),
        choose_when="The parent stays in charge, and the task fits in a query.",
        traps=(_OMITS, _AFRESH),
    ),
    Entry(
        MODES["graph-tool-history"],
        goes_in=(*_PARENTS_VIEW, "query"),
        comes_back=("answers",),
        choose_when="The parent stays in charge, and a query could miss facts.",
        traps=(
            _LEAKS,
            "The fork must drop the pending call, since OpenAI refuses a call without its "
            "result. Words in the same reply are dropped with it.",
        ),
    ),
)
