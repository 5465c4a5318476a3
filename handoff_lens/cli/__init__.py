"""The command line: its arguments, and how it ends."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, NoReturn

from ..core.errors import InputError, unknown
from ..locations import fixture_paths
from .console import tell
from .launch import launch

_COMMANDS = ("compare", "check", "audit", "fit", "trial", "export", "import", "report", "count")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has a code page that cannot write most of users' text.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = _parse(list(sys.argv[1:] if argv is None else argv))
        if "run" in options:
            return _run(options)
        return launch(options.port, options.app_custom, options.files)
    except InputError as error:
        tell("handoff-lens", str(error))
        return 2
    except KeyboardInterrupt:
        return 130


def _run(options: argparse.Namespace) -> int:
    # Imported late, so that opening the app does not wait for Pydantic.
    from ..policy import PolicyError
    from .outputs import check_outputs

    try:
        with _exiting_on_sigterm():
            check_outputs(options)
            return int(options.run(options))
    except PolicyError as error:
        raise InputError(str(error)) from None


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """Exit by an exception, so that workers are stopped and unfinished files are removed."""
    # Only the main thread may handle a signal.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _parse(arguments: list[str]) -> argparse.Namespace:
    """argparse cannot take either a command or a file in one place, so files are tried first."""
    options, rest = _app_parser(add_help=False).parse_known_args(arguments)
    if (rest and rest[0] in _COMMANDS) or any(word.startswith("-") for word in rest):
        return parser().parse_args(arguments)
    if rest and not os.path.lexists(rest[0]) and rest[0] not in fixture_paths():
        raise InputError(f"no such file or folder, and {unknown('command', rest[0], _COMMANDS)}")
    options.files = rest
    return options


def _app_parser(**options: Any) -> argparse.ArgumentParser:
    app = _Parser(prog="handoff-lens", allow_abbrev=False, **options)
    app.add_argument("--port", type=int, metavar="N", help="the app's port (default: 8501 or next)")
    app.add_argument(
        "--custom",
        dest="app_custom",
        action="append",
        default=[],
        metavar="MODULE:FUNCTION",
        help="offer your own filter as a mode; may be repeated",
    )
    app.set_defaults(files=[])
    return app


def parser() -> argparse.ArgumentParser:
    # Loaded late, so that opening the app starts the server without waiting for them.
    from .arguments import add_commands

    top = _app_parser(
        usage="%(prog)s [--port N] [--custom MODULE:FUNCTION] [FILE_OR_FOLDER ... | COMMAND ...]",
        description="See what each sub-agent receives. With no command, opens the app.",
    )
    top.add_argument("--version", action="version", version=version("handoff-lens"))
    add_commands(top.add_subparsers(title="commands", metavar="COMMAND", prog=top.prog))
    return top
