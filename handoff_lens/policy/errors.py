"""The error that a policy raises."""

HELD_ON_SERVER = (
    "A policy cannot be applied to a history that the server holds. Run without "
    "previous_response_id, conversation_id and item references, and keep the history in a "
    "session, a checkpointer or the input list. Give Anthropic's tool_runner thread=False."
)


class PolicyError(ValueError):
    """A policy cannot be read, or cannot be applied. No request is sent in either case."""
