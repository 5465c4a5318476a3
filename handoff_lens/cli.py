"""The command line."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from .errors import InputError
from .importers import read_file
from .importers.text import decode
from .launch import launch
from .replay.modes import DEFAULT_MODES
from .run import DEFAULT_MODEL


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> int:
    from .views.terminal import printable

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
    top.set_defaults(run=lambda options: launch(options.port))
    commands = top.add_subparsers(title="commands", metavar="COMMAND")

    compare = commands.add_parser("compare", help="compare modes on one conversation")
    compare.add_argument("file", metavar="FILE", help="a scenario, or a fixture's name")
    compare.add_argument("--modes", default=",".join(DEFAULT_MODES), help="ids with commas, or all")
    compare.add_argument("--model", default=DEFAULT_MODEL, help="default: %(default)s")
    compare.add_argument("--api", default="chat", choices=["chat", "responses"])
    compare.add_argument("--json", action="store_true", help="print every request as JSON")
    compare.set_defaults(run=_compare)

    count = commands.add_parser("count", help="estimate the input tokens of request bodies")
    count.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
    count.set_defaults(run=_count)
    return top


def _compare(options: argparse.Namespace) -> int:
    from .comparison import compare
    from .views.terminal import summary

    comparison = compare(options.file, options.modes, model=options.model, api=options.api)
    print(
        json.dumps(comparison.to_dict(), ensure_ascii=False)
        if options.json
        else summary(comparison)
    )
    return 0


def _count(options: argparse.Namespace) -> int:
    from .analysis.tokens import TokenCounter
    from .importers.requests import read_requests

    try:
        data = sys.stdin.buffer.read() if options.file == "-" else read_file(Path(options.file))
        requests = read_requests(decode(data))
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    counter = TokenCounter()
    for request in requests:
        print(counter.count(request).total)
    return 0
