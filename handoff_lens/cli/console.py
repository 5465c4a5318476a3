"""Prints a command's results and notes, so that a failed write is never taken for success."""

import os
import sys
from contextlib import suppress
from typing import TextIO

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


def _silence(stream: TextIO) -> None:
    """Python would try to flush it again at exit, and change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
