"""The arguments of each command."""

import argparse
from typing import Any

from ..comparison import APIS, MONTHLY_RUNS
from ..modes import DEFAULT_WINDOW
from ..run import DEFAULT_MODEL
from . import commands


def add_commands(sub: Any) -> None:
    compare = _replaying(sub, "compare", commands.compare, "compare modes on one conversation")
    _add_modes(compare)
    compare.add_argument("--json", action="store_true", help="print every request as JSON")

    check = _replaying(sub, "check", commands.check, "exit 1 on a blocking finding, for CI")
    about = "the mode that your app uses; may be repeated"
    check.add_argument("--mode", dest="modes", action="append", metavar="ID", help=about)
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
    about = "add your own filter as a mode; may be repeated"
    command.add_argument(
        "--custom", action="append", default=[], metavar="MODULE:FUNCTION", help=about
    )
    return command


def _add_modes(command: argparse.ArgumentParser) -> None:
    command.add_argument("--modes", action="append", help="ids with commas, or all")
