"""The files that Claude Code keeps beside a session's own, and that are read with it."""

from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..core.errors import InputError
from .decode.lines import read_lines
from .decode.stream import opened
from .formats.claude_code import session_of

_FIRST_LINES = 30


def sub_agent_files(path: Path) -> list[Path]:
    """The files of a session's sub-agents: beside it, or in a folder named after it."""
    if path.name.startswith("agent-") or not path.is_file():
        return []
    folders = (path.parent / path.name.partition(".")[0], path.parent / "subagents")
    nested = (each for folder in folders if folder != path for each in folder.rglob("agent-*"))
    found = sorted({*path.parent.glob("agent-*"), *nested})
    logs = [each for each in found if each.is_file() and not each.name.endswith(".meta.json")]
    return [each for each in logs if _sessions(each) & _sessions(path)]


def without_side_files(files: list[Path]) -> list[Path]:
    """A folder's files, without those that belong to a session among them."""
    if not any(file.name.startswith("agent-") for file in files):
        return files
    sessions = [file for file in files if ".jsonl" in file.suffixes and _sessions(file)]
    logs = {each for file in sessions for each in sub_agent_files(file)}
    labels = {log.with_name(f"{log.name.partition('.')[0]}.meta.json") for log in logs}
    outputs = {file.with_suffix("") / "tool-results" for file in sessions}
    taken = logs | labels
    return [file for file in files if file not in taken and file.parent not in outputs]


def _sessions(path: Path) -> frozenset[str]:
    return _sessions_at(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=10_000)
def _sessions_at(path: Path, modified: int) -> frozenset[str]:
    try:
        with opened(path) as stream:
            lines = (line for _, line in islice(read_lines(stream, []), _FIRST_LINES))
            return frozenset(filter(None, map(session_of, lines)))
    except InputError:
        return frozenset()
