"""The command line: its arguments, and how it ends."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NoReturn

from . import commands
from .comparison import APIS
from .errors import InputError
from .launch import launch
from .replay.modes import DEFAULT_MODES, DEFAULT_WINDOW
from .run import DEFAULT_MODEL
from .views.terminal import printable


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has a code page that cannot write most of users' text.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = parser().parse_args(argv)
        return int(options.run(options))
    except InputError as error:
        print(f"handoff-lens: {printable(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has all that it wants, as `head` does. Python would complain at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="handoff-lens",
        description="See what each sub-agent receives. With no command, opens the app.",
    )
    top.add_argument("--version", action="version", version=version("handoff-lens"))
    top.add_argument("--port", type=int, metavar="N", help="the app's port (default: 8501 or next)")
    _add_custom(top, "app_custom")
    top.set_defaults(run=lambda options: launch(options.port, options.app_custom))
    sub = top.add_subparsers(title="commands", metavar="COMMAND")

    compare = _replaying(sub, "compare", commands.compare, "compare modes on one conversation")
    compare.add_argument("--modes", default=",".join(DEFAULT_MODES), help="ids with commas, or all")
    compare.add_argument("--json", action="store_true", help="print every request as JSON")

    check = _replaying(sub, "check", commands.check, "exit 1 on a blocking finding, for CI")
    check.add_argument("--mode", dest="modes", metavar="ID", help="the mode that your app uses")
    check.add_argument("--max-tokens", type=int, metavar="N", help="the most for any one request")

    count = sub.add_parser("count", help="estimate the input tokens of request bodies")
    count.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
    count.set_defaults(run=commands.count)
    return top


def _replaying(sub: Any, name: str, run: object, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = sub.add_parser(name, help=summary, description=summary)
    command.add_argument("file", metavar="FILE", help="a scenario, or a fixture's name")
    command.add_argument("--model", default=DEFAULT_MODEL, help="default: %(default)s")
    command.add_argument("--api", default="chat", choices=list(APIS))
    command.add_argument(
        "--window",
        type=int,
        default=DEFAULT_WINDOW,
        metavar="N",
        help="tokens of history that the window modes keep (default: %(default)s)",
    )
    _add_custom(command, "custom")
    command.set_defaults(run=run)
    return command


def _add_custom(command: argparse.ArgumentParser, name: str) -> None:
    command.add_argument(
        "--custom",
        dest=name,
        action="append",
        default=[],
        metavar="MODULE:FUNCTION",
        help="add your own filter as a mode; may be repeated",
    )
