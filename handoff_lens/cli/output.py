"""Writes a command's results, so that a failed write is never taken for success or loses a file."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from ..core.errors import InputError
from ..text.words import one_line


def say(text: str, end: str = "\n") -> None:
    """Print a result. A reader that has had enough, as `head` has, changes no exit code."""
    try:
        print(text, end=end, flush=True)
    except OSError as error:
        _silence(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"the output cannot be written: {error.strerror}.") from None


def tell(label: str, text: str) -> None:
    """Print a note or an error. Each of its lines has the label, so users' text starts none."""
    try:
        for line in text.split("\n"):
            print(f"{label}: {one_line(line)}", file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)


def refuse_to_overwrite(output: str | None, inputs: Iterable[str | None], what: str) -> None:
    if output and any(name and Path(name).resolve() == Path(output).resolve() for name in inputs):
        raise InputError(f"{output}: {what} would overwrite its own input.")


def write_file(name: str | Path, text: str) -> None:
    """Written aside and then renamed, so that a failure leaves the earlier file in place."""
    data = text.encode("utf-8", "replace")
    try:
        if Path(name).exists() and not Path(name).is_file():
            Path(name).write_bytes(data)
        else:
            _replace(Path(name).resolve(), data)
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {error.strerror}.") from None


def _replace(path: Path, data: bytes) -> None:
    aside = path.with_name(f".{uuid4().hex}.part")
    try:
        aside.touch()
        if path.exists():
            aside.chmod(stat.S_IMODE(path.stat().st_mode))
        aside.write_bytes(data)
        aside.replace(path)
    finally:
        with suppress(OSError):
            aside.unlink()


def _silence(stream: TextIO) -> None:
    """Python would try to flush it again at exit, and change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
