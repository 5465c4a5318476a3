"""What the Modes page says of a mode. Tests check it against the frameworks."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["user", "answers", "parent-tools", "sub-tools", "routing", "query"]
Form = Literal["messages", "transcript", "window", "summary", "cleared"]


@dataclass(frozen=True, kw_only=True)
class ModeAdvice:
    """When to choose a mode, and what to expect of it. Backticks mark code.

    `goes_in` is what reaches the sub-agent, and `form` is how its history is written. `comes_back`
    is what the parent gains from the sub-agent's work, in a handoff mode only if it hands back.
    """

    goes_in: tuple[Kind, ...] = ()
    comes_back: tuple[Kind, ...] = ()
    choose_when: str = ""
    traps: tuple[str, ...] = ()
    form: Form = "messages"


# A name, and what it means.
KINDS: dict[Kind, tuple[str, str]] = {
    "user": ("User", "the user's words"),
    "answers": ("Answers", "agents' words"),
    "parent-tools": ("Parent tools", "the parent's calls and results"),
    "sub-tools": ("Sub-agent tools", "sub-agents' calls and results"),
    "routing": ("Routing", "calls that pass control"),
    "query": ("Query", "the parent's brief"),
}
FORMS: dict[Form, str] = {
    "messages": "",
    "transcript": "as a transcript",
    "window": "only the newest",
    "summary": "the rest as a summary",
    "cleared": "old results cut",
}
HANDING_BACK = "only if it hands back"

EVERYTHING: tuple[Kind, ...] = ("user", "answers", "parent-tools", "sub-tools", "routing")
PARENTS_VIEW: tuple[Kind, ...] = ("user", "answers", "parent-tools", "routing")
ALL_ITS_WORK: tuple[Kind, ...] = ("answers", "sub-tools", "routing")

LEAKS = "Private data in the parent's tool results reaches the sub-agent."
OMITS = "A fact that the parent leaves out of the query never arrives."
AFRESH = "Each call starts afresh: the sub-agent does not remember its last visit."
IMAGES = "An image becomes text: its URL, or all of its base64."
OLDEST = "The oldest messages are cut first, and one bulky tool result pushes out all before it."
FIRST_ONLY = "Of several handoffs in one reply, only the first runs."
ONE_ONLY = "Of several handoffs in one reply, only one runs, and not always the first."
