"""The command line: its arguments, and how it ends."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NoReturn

from . import commands
from .comparison import APIS, MONTHLY_RUNS
from .errors import InputError, unknown
from .importers.fixtures import fixture_paths
from .launch import launch
from .replay.modes import DEFAULT_MODES, DEFAULT_WINDOW
from .run import DEFAULT_MODEL
from .views.terminal import printable

_COMMANDS = ("compare", "check", "import", "report", "count")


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


def _parse(arguments: list[str]) -> argparse.Namespace:
    """argparse cannot take either a command or a file in one place, so files are tried first."""
    options, rest = _app_parser(add_help=False).parse_known_args(arguments)
    if not rest or rest[0] in _COMMANDS or any(word.startswith("-") for word in rest):
        return parser().parse_args(arguments)
    if not os.path.lexists(rest[0]) and rest[0] not in fixture_paths():
        raise InputError(f"no such file or folder, and {unknown('command', rest[0], _COMMANDS)}")
    options.files = rest
    return options


def _app_parser(**options: Any) -> argparse.ArgumentParser:
    app = _Parser(prog="handoff-lens", allow_abbrev=False, **options)
    app.add_argument("--port", type=int, metavar="N", help="the app's port (default: 8501 or next)")
    _add_custom(app, "app_custom")
    app.set_defaults(files=[], run=lambda given: launch(given.port, given.app_custom, given.files))
    return app


def parser() -> argparse.ArgumentParser:
    top = _app_parser(
        usage="%(prog)s [--port N] [--custom MODULE:FUNCTION] [FILE_OR_FOLDER ... | COMMAND ...]",
        description="See what each sub-agent receives. With no command, opens the app.",
    )
    top.add_argument("--version", action="version", version=version("handoff-lens"))
    sub = top.add_subparsers(title="commands", metavar="COMMAND", prog=top.prog)

    compare = _replaying(sub, "compare", commands.compare, "compare modes on one conversation")
    _add_modes(compare)
    compare.add_argument("--json", action="store_true", help="print every request as JSON")

    check = _replaying(sub, "check", commands.check, "exit 1 on a blocking finding, for CI")
    check.add_argument("--mode", dest="modes", metavar="ID", help="the mode that your app uses")
    check.add_argument("--max-tokens", type=int, metavar="N", help="the most for any one request")

    report = _replaying(sub, "report", commands.report, "write one self-contained HTML page")
    _add_modes(report)
    report.add_argument("-o", "--output", required=True, metavar="OUT.html")
    about = "runs in a month, for the cost (default: %(default)s)"
    report.add_argument("--runs", type=int, default=MONTHLY_RUNS, metavar="N", help=about)

    importing = _reading(sub, "import", commands.import_, "turn a log or a trace into a scenario")
    importing.add_argument("--json", action="store_true", help="print JSON and not YAML")

    count = sub.add_parser("count", help="estimate the input tokens of request bodies")
    count.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
    count.set_defaults(run=commands.count)
    return top


def _reading(sub: Any, name: str, run: object, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = sub.add_parser(name, help=summary, description=summary)
    about = "a scenario, a log, a fixture's name, or - for standard input"
    command.add_argument("file", metavar="FILE", help=about)
    about = "which of the file's conversations, counted from 0"
    command.add_argument("--index", type=int, metavar="N", help=about)
    command.set_defaults(run=run)
    return command


def _replaying(sub: Any, name: str, run: object, summary: str) -> argparse.ArgumentParser:
    command = _reading(sub, name, run, summary)
    command.add_argument("--model", help=f"default: a call log's own, or {DEFAULT_MODEL}")
    command.add_argument("--api", choices=list(APIS), help="default: a call log's own, or chat")
    command.add_argument(
        "--window",
        type=int,
        default=DEFAULT_WINDOW,
        metavar="N",
        help="tokens of history that the window modes keep (default: %(default)s)",
    )
    _add_custom(command, "custom")
    return command


def _add_modes(command: argparse.ArgumentParser) -> None:
    command.add_argument("--modes", default=",".join(DEFAULT_MODES), help="ids with commas, or all")


def _add_custom(command: argparse.ArgumentParser, name: str) -> None:
    command.add_argument(
        "--custom",
        dest=name,
        action="append",
        default=[],
        metavar="MODULE:FUNCTION",
        help="add your own filter as a mode; may be repeated",
    )
