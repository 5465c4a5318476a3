"""Visitors' work on this machine's disk, in one SQLite file.

A row holds an upload's own bytes, or any other work as JSON. Nothing in it is ever run.
Several servers may use the file at once. Format 1 has the same tables, and `work_items` reads
its rows.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from handoff_lens.locations import data_folder

FORMAT_VERSION = 2
DAYS = 30
MOST_BYTES = 2_000_000_000
_TABLES = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS browsers (id TEXT PRIMARY KEY, seen REAL NOT NULL);
CREATE TABLE IF NOT EXISTS pieces (
    browser TEXT NOT NULL REFERENCES browsers ON DELETE CASCADE,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (browser, kind, id)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class DiskError(Exception):
    """The file cannot be used. The message names the cause, and is fit to show."""


class SavedRow(NamedTuple):
    kind: str
    id: str
    name: str
    data: bytes


def path() -> Path:
    return data_folder() / "work.sqlite"


def last_change(browser: str) -> float | None:
    """When any server last wrote or renewed this browser's work. None if it has none here."""
    if not os.path.exists(path()):  # noqa: PTH110 (Path.exists raises for a forbidden folder.)
        return None
    with _database() as database:
        return _seen(database, browser)


def expire() -> None:
    """Delete the work of browsers that have been away too long."""
    if os.path.exists(path()):  # noqa: PTH110
        with _database() as database:
            database.execute("DELETE FROM browsers WHERE seen < ?", [time.time() - DAYS * 86_400])


def register(browser: str) -> None:
    """Make room for a browser's work. Only the visitor's own choice may lead here."""
    with _database() as database:
        database.execute("INSERT OR IGNORE INTO browsers VALUES (?, ?)", [browser, time.time()])


def read(browser: str) -> list[SavedRow]:
    """In the order in which they were written."""
    with _database() as database:
        query = "SELECT kind, id, name, data FROM pieces WHERE browser = ? ORDER BY rowid"
        return [SavedRow(*row) for row in database.execute(query, [browser])]


def write(
    browser: str, rows: Iterable[SavedRow], dropped: Iterable[tuple[str, str]]
) -> tuple[float, float]:
    """Write `rows`, and delete those whose kind and id are in `dropped`: all of it, or none.

    Gives `last_change` as it was before, and as it is now.
    """
    with _database() as database:
        database.execute("BEGIN IMMEDIATE")
        before = _seen(database, browser)
        if before is None:
            raise DiskError("The copy on disk has been deleted.")
        now = time.time()
        database.execute("UPDATE browsers SET seen = ? WHERE id = ?", [now, browser])
        database.executemany(
            "DELETE FROM pieces WHERE browser = ? AND kind = ? AND id = ?",
            ((browser, *key) for key in dropped),
        )
        database.executemany(
            "INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?, ?)",
            ((browser, *row) for row in rows),
        )
        if database.execute("SELECT total(length(data)) FROM pieces").fetchone()[0] > MOST_BYTES:
            raise DiskError(f"{path()} would be over its limit of {MOST_BYTES / 1e9:g} GB.")
        return before, now


def delete(browser: str) -> None:
    with _database() as database:
        database.execute("DELETE FROM browsers WHERE id = ?", [browser])


def _seen(database: sqlite3.Connection, browser: str) -> float | None:
    row = database.execute("SELECT seen FROM browsers WHERE id = ?", [browser]).fetchone()
    return float(row[0]) if row else None


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction, on a file that only its owner can read."""
    file = path()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
        with closing(sqlite3.connect(file)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version < FORMAT_VERSION:
                database.executescript(_TABLES)
            elif version != FORMAT_VERSION:
                raise DiskError(
                    f"{file} is in format {version}, and this release reads {FORMAT_VERSION}."
                )
            # Otherwise SQLite leaves deleted text in the file.
            database.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")
            with database:
                yield database
    except OSError as error:
        raise DiskError(f"{file} cannot be used: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise DiskError(f"{file} cannot be used: {error}.") from None
