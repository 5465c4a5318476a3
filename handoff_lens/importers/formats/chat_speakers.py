"""Who is the user in a pasted chat, by its speakers' labels and its first words."""

import re
from collections import Counter

from ...core.errors import InputError
from ...core.item_types import words
from ..log import Notes, shorten

ROLES = {
    **dict.fromkeys(("user", "human", "customer", "client", "you", "me"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "bot", "chatbot", "support"), "assistant"),
    **dict.fromkeys(("chatgpt", "gpt", "claude", "gemini"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_PAIRS = (("q", "a"), ("u", "a"), ("h", "a"), ("question", "answer"), ("prompt", "response"))
_SIDES = ("user", "assistant")
_HEADINGS = words("title subject topic date time author name from to note summary error warning")
_OFFER = re.compile(
    r"\b(can|may) (I|we) (help|assist|do for)|welcome to|you for (call|contact)", re.I
)
_REQUEST = re.compile(r"[?\uff1f]|\b(I need|I want|I'd like|I would like|my|please)\b", re.I)


def role_of(who: str) -> str:
    """The role that a label itself tells. `Billing Agent` is an assistant with a name."""
    is_named = bool(re.search(r"[ _-](agent|assistant|bot)$", who.lower()))
    return "assistant" if is_named else ROLES.get(who.lower(), "")


def roles_by_name(labels: list[tuple[str, str, str]], notes: Notes) -> dict[str, str]:
    """The role of each speaker, from each label's name, its word in brackets and its line.

    It is empty if the text is no chat. Raises InputError if nothing tells who the user is.
    """
    is_exchange = len(labels) == 2
    labels = [label for label in labels if label[0].lower() not in _HEADINGS]
    told = {who: role for who, mark, _ in labels if (role := role_of(who) or role_of(mark))}
    counts = Counter(who for who, _, _ in labels if told.get(who) != "system")
    for pair in _PAIRS:
        # Questions and answers may be numbered.
        sides = {who: _SIDES[pair.index(stem)] for who in counts if (stem := _stem(who)) in pair}
        if len(set(sides.values())) == 2:
            return sides
    repeated = [who for who in counts if counts[who] > 1]
    # In a chat of some length, a label that comes once is a heading within a message.
    talkers = repeated if len(repeated) > 1 else list(counts)[:2]
    names = [who for who in counts if who in talkers or who in told]
    unknown = [who for who in names if who not in told]
    # YAML has such keys too, but never one twice.
    if len(names) < 2 or (not repeated and any(who[0].islower() for who in unknown)):
        return {}
    if "user" in told.values():
        return dict.fromkeys(unknown, "assistant") | told
    first, _, opening = next(label for label in labels if label[0] in names)
    if len(unknown) == 1:
        user = unknown[0]
    elif len(names) == len(unknown) == 2 and (_OFFER.search(opening) or _REQUEST.search(opening)):
        user = names[1] if _OFFER.search(opening) else first
    elif unknown and (repeated or is_exchange):
        raise InputError(
            f"this seems to be a chat between {shorten(', '.join(names), 100)}, but nothing says "
            f"who the user is. Mark the user's name once, as in '{unknown[0]} (user):'."
        )
    else:
        return {}
    notes.add("Unless a name is marked, as in 'Name (user):', the user is taken to be", user)
    return dict.fromkeys(unknown, "assistant") | told | {user: "user"}


def is_answer_label(who: str) -> bool:
    """Whether a label only marks an answer, and is nobody's name."""
    return any(_stem(who) == answer for _, answer in _PAIRS)


def _stem(who: str) -> str:
    return who.lower().rstrip("0123456789 ")
