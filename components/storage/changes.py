"""Changes a visitor's conversations, and takes those changes back.

A change names its conversation by id, and is made to that conversation as it is now. The page that
asked for it may be out of date.
"""

from collections.abc import Callable

from components.storage import library, visitor, work_items
from components.storage.conversation import Conversation
from components.storage.work import UndoStep, Work
from handoff_lens.editing import Document

_STEPS_BACK = 20


def make(
    name: str, edit: Callable[[Document], Document], *, is_what_if: bool = False
) -> Conversation:
    """Raises InputError, and changes nothing, if the edit is refused."""
    work = visitor.work()
    with work.lock:
        before = library.existing(name)
        document = edit(before.document)
        if document.scenario == before.scenario:
            return before
        after, start = before.with_document(document), before.document
        steps, previous = work.changes.get(name, []), last(before)
        if is_what_if and previous and previous.is_what_if:
            # What if takes back all its edits at once.
            steps, start = steps[:-1], previous.before
        _keep(work, after)
        work.changes[name] = [*steps, UndoStep(start, after.digest, is_what_if)][-_STEPS_BACK:]
        return after


def last(conversation: Conversation) -> UndoStep | None:
    """What Undo would take back. After a Reset, or an edit on another server, there is none."""
    steps = visitor.work().changes.get(conversation.id)
    return steps[-1] if steps and steps[-1].digest_after == conversation.digest else None


def undo(name: str, *, only_what_if: bool = False) -> None:
    work = visitor.work()
    with work.lock:
        conversation = library.existing(name)
        change = last(conversation)
        if change and (change.is_what_if or not only_what_if):
            _keep(work, conversation.with_document(change.before))
            work.changes[name] = work.changes[name][:-1]


def _keep(work: Work, conversation: Conversation) -> None:
    if conversation.edited:
        work.put(work_items.of_edit(conversation))
    else:
        work.drop([(work_items.EDIT, conversation.id)])
