"""Answers on disk, so that nothing is paid for twice."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from ..core.errors import InputError
from ..core.messages import Part
from ..locations import data_folder
from .answer import Answer
from .call import LiveCall

MOST_BYTES = 50_000_000
# `written` counts all bytes up to and with this row, so the oldest rows are found by subtraction.
_TABLE = "CREATE TABLE IF NOT EXISTS answers (written INTEGER PRIMARY KEY, key UNIQUE, answer)"
_ADD = "REPLACE INTO answers SELECT coalesce(max(written), 0) + ?, ?, ? FROM answers"
_TRIM = "DELETE FROM answers WHERE written <= (SELECT max(written) FROM answers) - ?"


class AnswerStore:
    """The newest answers, as JSON in a file that only its owner can read. No request is kept.

    Raises InputError if the file cannot be used.
    """

    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        self.path = (folder or data_folder()) / "answers.sqlite"
        self._most_bytes = most_bytes
        with self._opened() as database:
            database.execute(_TABLE)

    def get(self, call: LiveCall) -> Answer | None:
        with self._opened() as database:
            query = database.execute("SELECT answer FROM answers WHERE key = ?", [call.key])
            row = query.fetchone()
        if row is None:
            return None
        fields = json.loads(row[0])
        return Answer(**fields | {"parts": tuple(Part(*part) for part in fields["parts"])})

    def put(self, call: LiveCall, answer: Answer) -> None:
        parts = [(part.kind, part.text, part.name) for part in answer.parts]
        text = json.dumps(asdict(answer) | {"parts": parts})
        with self._opened() as database:
            database.execute(_ADD, [len(call.key) + len(text), call.key, text])
            database.execute(_TRIM, [self._most_bytes])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(0o600)
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"{self.path}: answers cannot be kept here ({error}).") from error
