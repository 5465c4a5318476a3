"""The notes that put a conversation's figures in doubt, so that an audit repeats them."""

KEPT_APART = (
    "A call may belong to another conversation in the file, but the log cannot tell which, so "
    "nothing was joined. The recorder's run and conversation labels settle this"
)
JOINED_BY_LABEL = "Calls that repeat no history were joined by their conversation's label"
SHARED_LABEL = "Several conversations have one label, and were kept apart"
BEGINS_LATE = (
    "The first request already holds earlier replies, and As recorded lacks their calls. If they "
    "are in another file, join the files into one"
)
REPLIED_TWICE = (
    "Where an agent replied twice in a row, only its first request is shown and checked. The "
    "others count in the recorded tokens and cost"
)
NO_TOOLS = "The trace holds no tool definitions, so As recorded has fewer tokens than were sent"
NO_INSTRUCTIONS = (
    "The trace holds no instructions. If the agents have some, every column has fewer tokens than "
    "were sent"
)
NO_SCHEMA = (
    "An agent answers in JSON, and the trace holds no schema for it. If one was sent, every column "
    "has fewer tokens than were sent"
)
NO_SUB_AGENT = (
    "The file does not hold a sub-agent's requests. Its task and its answer stand for its work, "
    "and what it was really sent is neither counted nor checked"
)

_ALL = (
    *(KEPT_APART, JOINED_BY_LABEL, SHARED_LABEL, BEGINS_LATE, REPLIED_TWICE),
    *(NO_TOOLS, NO_INSTRUCTIONS, NO_SCHEMA, NO_SUB_AGENT),
)


def figure_notes_in(notes: tuple[str, ...]) -> tuple[str, ...]:
    """Which of these notes were given, without their cases, which may quote the conversation."""
    return tuple(known for known in _ALL if any(note.startswith(known) for note in notes))
