"""Prints a command's results and notes, so that a failed write is never taken for success."""

import math
import os
import sys
import time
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


class Progress:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._told = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if time.monotonic() - self._told >= (0.2 if self._is_terminal else 10):
            self._told = time.monotonic()
            line = f"{what}: {done:,} of {total:,} ({math.floor(100 * done / total)}%)"
            self._write(f"\r\x1b[K{line}" if self._is_terminal else f"{line}\n")

    def end(self) -> None:
        self._write("\r\x1b[K" if self._is_terminal else "")

    def _write(self, text: str) -> None:
        with suppress(OSError):
            print(text, end="", file=sys.stderr, flush=True)
