"""The files that Claude Code keeps beside a session's own, and that are read with it."""

from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..core.errors import InputError
from .decode.lines import read_lines
from .decode.stream import opened
from .formats.claude_code import session_of

_FIRST_LINES = 30
_LABEL = ".meta.json"


def sub_agent_files(path: Path) -> list[Path]:
    """The files of a session's sub-agents: beside it, or in a folder of sub-agents beside it."""
    if _is_sub_agent_log(path) or not path.is_file():
        return []
    nested = (each for folder in _folders(path) for each in folder.rglob("agent-*"))
    found = sorted({*path.parent.glob("agent-*"), *nested})
    logs = [each for each in found if each.is_file() and _is_sub_agent_log(each)]
    return [each for each in logs if _sessions(each) & _sessions(path)]


def without_side_files(files: list[Path]) -> list[Path]:
    """A folder's files, without those that belong to a session among them."""
    logs = list(filter(_is_sub_agent_log, files))
    others = (file for file in files if logs and not _is_sub_agent_log(file))
    sessions = [file for file in others if ".jsonl" in file.suffixes and _sessions(file)]
    beside = {(file.parent, name) for file in sessions for name in _sessions(file)}
    below = {(at, name) for file in sessions for at in _folders(file) for name in _sessions(file)}
    taken = set()
    for log in logs:
        for name in _sessions(log):
            if (log.parent, name) in beside or any((at, name) in below for at in log.parents):
                taken |= {log, log.with_name(_stem(log) + _LABEL)}
    outputs = {file.with_name(_stem(file)) / "tool-results" for file in sessions}
    return [file for file in files if file not in taken and file.parent not in outputs]


def _is_sub_agent_log(path: Path) -> bool:
    return path.name.startswith("agent-") and not path.name.endswith(_LABEL)


def _folders(session: Path) -> list[Path]:
    folders = (session.parent / _stem(session), session.parent / "subagents")
    return [folder for folder in folders if folder != session.parent and folder.is_dir()]


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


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
