"""All that one browser has made: uploads, edits and policies. Its tabs share one `Work`.

Nothing here calls Streamlit, which may stop a run at any call, so no change is ever half made.
"""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from threading import RLock
from uuid import uuid4

from components.storage import saved_work, work_items
from components.storage.conversation import Conversation
from components.storage.saved_work import DiskError
from components.storage.work_items import Key, WorkItem
from handoff_lens.errors import InputError
from handoff_lens.policy import Policy
from handoff_lens.sets.fit import Fit

MOST_BYTES = 500_000_000
_REMOVALS_KEPT = 5
_RENEW_SECONDS = 3_600


@dataclass(frozen=True)
class Removal:
    """What a Reset or a Remove took away, so that it can be put back."""

    words: str
    contents: tuple[WorkItem, ...]
    id: str = field(default_factory=lambda: uuid4().hex)


class Work:
    """`contents` and `removals` are replaced and never changed, so reading them needs no lock."""

    def __init__(self, browser: str) -> None:
        self.browser = browser
        self.contents: dict[Key, WorkItem] = {}
        self.removals: list[Removal] = []
        self.earlier_policies: dict[str, list[Policy | None]] = {}
        # For each change in the editor, what it began from and the digest that it led to.
        self.earlier_versions: dict[str, list[tuple[Conversation, str]]] = {}
        self.fits: dict[str, Fit] = {}
        self.is_on_disk = False
        self.disk_problem = ""
        self.unreadable: list[str] = []
        self._unsaved: set[Key] = set()
        self._is_loaded = False
        self._renewed = 0.0
        self._lock = RLock()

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
            for _ in self.earlier_versions.get(name, ())
        )
        return sum(item.unpacked_size for item in (*self.contents.values(), *removed, *earlier))

    def put(self, *added: WorkItem) -> None:
        """Raises InputError, and changes nothing, if there is no room."""
        with self._lock:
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
        with self._lock:
            gone = tuple(item for key, item in self.contents.items() if key in keys)
            if gone:
                self.contents = {
                    key: item for key, item in self.contents.items() if key not in keys
                }
                self._save(item.key for item in gone)
            return gone

    def remove(self, words: str, keys: Collection[Key]) -> None:
        """Take items away so that `undo` can put them back. A second time does nothing."""
        with self._lock:
            if gone := self.drop(keys):
                self.removals = [*self.removals, Removal(words, gone)][-_REMOVALS_KEPT:]

    def undo(self, removal: Removal) -> None:
        """Put items back. Newer work that they displace can be put back in its turn."""
        with self._lock:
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

    def load(self) -> None:
        """Take up what this browser saved, once. Rows that cannot be read stay on the disk."""
        with self._lock:
            if self._is_loaded:
                return
            try:
                if saved_work.renew(self.browser):
                    found, self.unreadable = work_items.from_rows(saved_work.read(self.browser))
                    self.contents = {item.key: item for item in found} | self.contents
                    self.is_on_disk = True
            except DiskError as error:
                self.disk_problem = f"Saved work could not be read. {error}"
            self._is_loaded = not self.disk_problem

    def keep_on_disk(self, wanted: bool) -> None:
        """Turning it off deletes the saved copy, and leaves the work in memory."""
        with self._lock:
            if wanted:
                self.disk_problem = ""
                self.load()
                was_on_disk, self.is_on_disk = self.is_on_disk, True
                self._save(self.contents)
                self.is_on_disk = was_on_disk or not self.disk_problem
            elif self.is_on_disk:
                try:
                    saved_work.delete(self.browser)
                except DiskError as error:
                    self.disk_problem = f"The copy on disk was not deleted. {error}"
                else:
                    self.is_on_disk, self.disk_problem, self.unreadable = False, "", []

    def renew(self) -> None:
        """Put off the saved copy's expiry, and try again to write what could not be written."""
        if self.is_on_disk and time.time() - self._renewed > _RENEW_SECONDS:
            with self._lock:
                self._save(())

    def delete(self) -> None:
        """Delete everything, in memory and on disk, past undoing."""
        with self._lock:
            self.keep_on_disk(False)
            self.contents, self.removals, self.fits = {}, [], {}
            self.earlier_policies, self.earlier_versions = {}, {}

    def _save(self, keys: Iterable[Key]) -> None:
        if not self.is_on_disk:
            return
        self._unsaved.update(keys)
        self._renewed = time.time()
        try:
            if not saved_work.renew(self.browser):
                self._unsaved.update(self.contents)
            rows = [item.row for key, item in self.contents.items() if key in self._unsaved]
            saved_work.write(self.browser, rows, self._unsaved - self.contents.keys())
        except DiskError as error:
            self.disk_problem = f"Your latest work is in memory only. {error}"
        else:
            self._unsaved, self.disk_problem = set(), ""

    def _forget_old_removals(self) -> None:
        """What was removed gives way to new work."""
        room = MOST_BYTES - _size(self.contents.values())
        while _size(item for removal in self.removals for item in removal.contents) > room:
            self.removals = self.removals[1:]


def _size(some: Iterable[WorkItem]) -> int:
    return sum(len(item.row.data) for item in some)
