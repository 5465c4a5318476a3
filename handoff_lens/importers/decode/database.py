"""An SQLite file, opened so that nothing is written to it or left beside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...core.errors import InputError

SIGNATURE = b"SQLite format 3\0"


@contextmanager
def read_only(source: Path | bytes) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(source)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("PRAGMA query_only = ON")
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise InputError(
            f"this SQLite file cannot be read: {error}. Make a copy with sqlite3's .backup command."
        ) from None


def _connect(source: Path | bytes) -> sqlite3.Connection:
    if isinstance(source, Path):
        path = source.resolve()
        # The latest rows may be in a log beside the file. Where there is none, `mode=ro` alone
        # would make one and leave it there.
        has_log = any(Path(f"{path}{ending}").exists() for ending in ("-wal", "-journal"))
        options = "mode=ro" if has_log else "mode=ro&immutable=1"
        return sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
    database = sqlite3.connect(":memory:")
    # These two bytes ask for a write-ahead log, which a database in memory cannot have.
    database.deserialize(source[:18] + b"\x01\x01" + source[20:])
    return database
