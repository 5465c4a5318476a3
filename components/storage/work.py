"""All that one browser has made: uploads, edits and policies. Its tabs share one `Work`.

While the work is on disk, the disk has the last word, since another server may be using it too.
Nothing here calls Streamlit, which may stop a run at any call, so no change is ever half made.
"""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from threading import RLock
from uuid import uuid4

from components.storage import saved_work, work_items
from components.storage.saved_work import DiskError
from components.storage.work_items import Key, WorkItem
from handoff_lens.core.errors import InputError
from handoff_lens.editing import Document
from handoff_lens.policy import Policy
from handoff_lens.sets.fit import Fit

MOST_BYTES = 500_000_000
_REMOVALS_KEPT = 5
_RENEW_SECONDS = 3_600
_NOT_READ = "Saved work could not be read."


@dataclass(frozen=True)
class Removal:
    """What a Reset or a Remove took away, so that it can be put back."""

    words: str
    contents: tuple[WorkItem, ...]
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class UndoStep:
    """One step of Undo: the document before it, and the digest of the scenario after it."""

    before: Document
    digest_after: str
    is_what_if: bool


class Work:
    """`contents` and `removals` are replaced and never changed, so reading them needs no lock."""

    def __init__(self, browser: str) -> None:
        self.browser = browser
        self.contents: dict[Key, WorkItem] = {}
        self.removals: list[Removal] = []
        self.earlier_policies: dict[str, list[Policy | None]] = {}
        self.changes: dict[str, list[UndoStep]] = {}
        self.fits: dict[str, Fit] = {}
        self.is_on_disk = False
        self.disk_problem = ""
        self.unreadable: list[str] = []
        self._unsaved: set[Key] = set()
        self._last_change: float | None = None
        self._renewed = 0.0
        self.lock = RLock()

    @property
    def is_empty(self) -> bool:
        return not (self.contents or self.removals or self.is_on_disk or self.earlier_policies)

    @property
    def memory(self) -> int:
        removed = (item for removal in self.removals for item in removal.contents)
        # Each earlier version is taken to be as large as the present one.
        earlier = (
            item
            for (kind, name), item in self.contents.items()
            if kind == work_items.EDIT
            for _ in self.changes.get(name, ())
        )
        return sum(item.unpacked_size for item in (*self.contents.values(), *removed, *earlier))

    def put(self, *added: WorkItem) -> None:
        """Raises InputError, and changes nothing, if there is no room."""
        with self.lock:
            after = self.contents | {item.key: item for item in added}
            if _size(after.values()) > MOST_BYTES:
                raise InputError(
                    f"a browser keeps at most {MOST_BYTES / 1e6:g} MB of work. "
                    "Remove a file under Conversations."
                )
            self.contents = after
            self._forget_old_removals()
            self._save(item.key for item in added)

    def drop(self, keys: Collection[Key]) -> tuple[WorkItem, ...]:
        """Take items away, and return those that were there."""
        with self.lock:
            gone = tuple(item for key, item in self.contents.items() if key in keys)
            if gone:
                self.contents = {
                    key: item for key, item in self.contents.items() if key not in keys
                }
                self._save(item.key for item in gone)
            return gone

    def remove(self, words: str, keys: Collection[Key]) -> None:
        """Take items away so that `undo` can put them back. A second time does nothing."""
        with self.lock:
            if gone := self.drop(keys):
                self.removals = [*self.removals, Removal(words, gone)][-_REMOVALS_KEPT:]

    def undo(self, removal: Removal) -> None:
        """Put items back. Newer work that they displace can be put back in its turn."""
        with self.lock:
            others = [each for each in self.removals if each is not removal]
            if len(others) == len(self.removals):
                return
            now = [(self.contents.get(item.key), item) for item in removal.contents]
            displaced = tuple(new for new, old in now if new and new.row.data != old.row.data)
            if displaced:
                words = f"Replaced your newer changes to {displaced[0].row.name}."
                others.append(Removal(words, displaced))
            self.put(*removal.contents)
            self.removals = others
            self._forget_old_removals()

    def follow_disk(self) -> None:
        """Take up what this browser has saved or deleted, on whichever server."""
        with self.lock:
            is_due = time.time() - self._renewed > _RENEW_SECONDS
            try:
                if is_due:
                    saved_work.expire()
                last_change = saved_work.last_change(self.browser)
                has_news = last_change != self._last_change
                if has_news and last_change is None:
                    self._forget_what_was_saved()
                elif has_news:
                    self._take_up(saved_work.read(self.browser))
            except DiskError as error:
                self.disk_problem = f"{_NOT_READ} {error}"
                return
            self._last_change = last_change
            if self.disk_problem.startswith(_NOT_READ):
                self.disk_problem = ""
            if is_due or (has_news and self._unsaved):
                # This puts off the expiry, and tries again with what could not be written.
                self._renewed = time.time()
                self._save(())

    def keep_on_disk(self, wanted: bool) -> None:
        """Turning it off deletes the saved copy, and leaves the work in memory."""
        with self.lock:
            try:
                if wanted:
                    saved_work.register(self.browser)
                    self.disk_problem = ""
                    self.follow_disk()
                elif self.is_on_disk:
                    saved_work.delete(self.browser)
                    self._leave_disk()
            except DiskError as error:
                outcome = "Nothing was saved." if wanted else "The copy on disk was not deleted."
                self.disk_problem = f"{outcome} {error}"

    def delete(self) -> None:
        """Delete everything, in memory and on disk, past undoing."""
        with self.lock:
            self.keep_on_disk(False)
            self.contents = {}
            self._forget_the_past()

    def _take_up(self, rows: list[saved_work.SavedRow]) -> None:
        """Take the disk's rows, beside what this server has yet to save."""
        found, self.unreadable = work_items.from_rows(rows, self.contents)
        if not self.is_on_disk:
            self._unsaved = set(self.contents)
        mine = {key: item for key, item in self.contents.items() if key in self._unsaved}
        for key in self._unsaved & found.keys():
            theirs = found.pop(key)
            if key in mine and theirs.row.data != mine[key].row.data:
                words = f"Replaced the saved changes to {theirs.row.name}."
                self.removals = [*self.removals, Removal(words, (theirs,))]
        # Rows of an older format are written again in today's.
        on_disk = {(row.kind, row.id): row for row in rows}
        self._unsaved.update(key for key, item in found.items() if item.row != on_disk[key])
        self.contents, self.is_on_disk, self.disk_problem = found | mine, True, ""

    def _forget_what_was_saved(self) -> None:
        """The copy on disk was deleted elsewhere, and this server must not bring it back."""
        files = (key for key in self._unsaved if key[0] == work_items.FILE)
        never_saved = {name for _, name in files}
        self.contents = {k: i for k, i in self.contents.items() if i.source_id in never_saved}
        self._forget_the_past()
        self._leave_disk()
        self.disk_problem = "Your saved work was deleted elsewhere, so it is gone from here too."

    def _forget_the_past(self) -> None:
        self.removals, self.fits, self.earlier_policies, self.changes = [], {}, {}, {}

    def _leave_disk(self) -> None:
        self.is_on_disk, self.disk_problem, self.unreadable = False, "", []
        self._last_change, self._unsaved = None, set()

    def _save(self, keys: Iterable[Key]) -> None:
        if not self.is_on_disk:
            return
        self._unsaved.update(keys)
        rows = [item.row for key, item in self.contents.items() if key in self._unsaved]
        try:
            before, now = saved_work.write(self.browser, rows, self._unsaved - self.contents.keys())
        except DiskError as error:
            self.disk_problem = f"Your latest work is in memory only. {error}"
            return
        self._unsaved, self.disk_problem = set(), ""
        # Otherwise another server wrote in between, and `follow_disk` has that yet to read.
        if before == self._last_change:
            self._last_change = now

    def _forget_old_removals(self) -> None:
        """What was removed gives way to new work."""
        room = MOST_BYTES - _size(self.contents.values())
        while _size(item for removal in self.removals for item in removal.contents) > room:
            self.removals = self.removals[1:]


def _size(some: Iterable[WorkItem]) -> int:
    return sum(len(item.row.data) for item in some)
