"""The database of the Agents SDK's `SQLiteSession`: one Responses item a row."""

import sqlite3
from functools import partial
from typing import Any

from ...core.errors import InputError
from ..decode.sharing import Sharer
from ..decode.values import as_dict, check_lines, unpack
from ..log import Found, Log, Notes, shorten
from ..messages import label_of, read_messages

NAME = "Agents SDK SQLiteSession"
NAMES = (NAME,)
COPY_NOTE = (
    "While an app has its database open, the latest messages are in a -wal file beside it, "
    "and a copy lacks them."
)

_COLUMNS = {"id", "session_id", "message_data"}
_BRANCH_COLUMNS = {"message_id", "branch_id", "sequence_number"}


def find(database: sqlite3.Connection, damaged: list[str]) -> list[Found]:
    """A conversation for each session. `damaged` gets a sentence for each unreadable row."""
    sessions: dict[tuple[str, str, str], list[Any]] = {}
    sharer, count = Sharer(), 0
    for table, query in _queries(database).items():
        for row, session, branch, text in database.execute(query):
            check_lines(count := count + 1)
            if item := _item(text, sharer):
                sessions.setdefault((table, str(session), str(branch)), []).append(item)
            else:
                damaged.append(f"Row {row} of the database is not a message in JSON.")
    if not sessions:
        raise InputError(
            f"this SQLite file holds no messages of an Agents SDK session. {COPY_NOTE} "
            "Stop the app first, or name the database by its path on the command line."
        )
    return [
        Found(NAME, label_of(items) or f"Session {shorten(session)}", partial(_read, items))
        for (_, session, _), items in sessions.items()
    ]


def _queries(database: sqlite3.Connection) -> dict[str, str]:
    """A query for each table of messages, which an app may name as it likes."""
    listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE 'CREATE TABLE%'"
    columns = {
        name: {row[0] for row in database.execute("SELECT name FROM pragma_table_info(?)", [name])}
        for (name,) in database.execute(listed).fetchall()
    }
    tables = [name for name in columns if columns[name] >= _COLUMNS]
    # `AdvancedSQLiteSession` keeps the branches of a session in one table, and sorts them here.
    has_branches = len(tables) == 1 and columns.get("message_structure", set()) >= _BRANCH_COLUMNS
    return {table: _query(table, has_branches) for table in tables}


def _query(table: str, has_branches: bool) -> str:
    quoted = '"' + table.replace('"', '""') + '"'
    if not has_branches:
        return f"SELECT id, session_id, '', message_data FROM {quoted} ORDER BY id"
    return (
        "SELECT m.id, m.session_id, coalesce(s.branch_id, 'main'), m.message_data "
        f"FROM {quoted} m LEFT JOIN message_structure s ON s.message_id = m.id "
        "ORDER BY s.sequence_number, m.id"
    )


def _item(text: Any, sharer: Sharer) -> Any:
    try:
        return sharer.share(as_dict(unpack(text)))
    except InputError:
        return None


def _read(items: list[Any]) -> Log:
    if any("__enc__" in item for item in items):
        raise InputError("this session is encrypted. Save `await session.get_items()` as JSON.")
    notes = Notes()
    notes.add("A session holds no instructions or tool definitions")
    return Log(read_messages(items, notes), notes)
