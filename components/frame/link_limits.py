"""Says what a link cannot carry, both to whoever copies it and to whoever opens it."""

from contextlib import suppress

from components.storage import library, policies, visitor, work_items
from components.storage.conversation import UPLOAD, Conversation, Source
from components.widgets import address
from handoff_lens.core.errors import InputError


def left_behind(conversation: Conversation) -> str:
    if conversation.source.is_upload:
        return "your own conversation"
    if conversation.edited:
        return "your edits"
    return "" if policies.is_in_the_link(conversation.source) else "this policy"


def forbidden_in_link(source: Source) -> list[str]:
    """The texts that the policy forbids, if the link carries it. Anyone can unpack them."""
    policy = policies.shown(source)
    if not policy or not address.read("policy", ""):
        return []
    rules = (rule for each in policy.agents.values() for rule in each.must_not_see)
    texts = (rule if isinstance(rule, str) else rule.pattern for rule in rules)
    return list(dict.fromkeys(filter(None, texts)))


def marked(parameters: dict[str, str], conversation: Conversation) -> dict[str, str]:
    """A link's parameters, with a mark if its reader is to be told that edits are missing."""
    if conversation.edited and not conversation.source.is_upload:
        return {**parameters, "edited": conversation.id}
    return parameters


def warning(page: str) -> str:
    """About the address that the browser shows. Empty if that tells the whole story."""
    if lost := _lost_from_set() if page == "Across conversations" else _lost():
        return f"A link cannot carry {lost}, which only this browser can see."
    name = address.read("conversation", "")
    if name.startswith(f"{UPLOAD}-") and name.partition(".")[0] not in library.uploads():
        return "This link names a conversation that this browser does not have."
    if (edited := address.read("edited", "")) and edited == (name or library.default_id()):
        return "This link could not carry its sender's edits, so this is the original."
    return ""


def _lost() -> str:
    kept = visitor.work().contents
    if not kept:
        return ""
    name = address.read("conversation", "") or library.default_id()
    source_id = name.partition(".")[0]
    if (work_items.FILE, source_id) in kept:
        return "your own conversation"
    # Looking a conversation up reads the server's folders, so most runs do not.
    if (work_items.EDIT, name) in kept or (work_items.POLICY, source_id) in kept:
        with suppress(InputError):
            return left_behind(found) if (found := library.find(name)) else ""
    return ""


def _lost_from_set() -> str:
    """That page opens on the visitor's own files, unless the link names a set of the server's."""
    if library.uploads():
        name = address.read("set", "") or address.read("conversation", "").partition(".")[0]
        served = (each.id for each in library.served()[0] if len(each.entries) > 1)
        if name not in (library.example_set().id, *served):
            return "your own conversations"
    return _lost()
