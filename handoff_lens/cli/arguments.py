"""The arguments of each command."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from ..comparison import APIS, MONTHLY_RUNS
from ..modes import DEFAULT_THRESHOLD, DEFAULT_WINDOW, FRAMEWORKS
from ..run import DEFAULT_MODEL
from ..sets.advice import TOLERANCE
from ..sets.trial.pairs import SAMPLE
from . import commands, set_commands
from .outputs import Output, OutputKind

Command = Callable[[Namespace], int]
_FILE = "a scenario, a log, a fixture's name, or - for standard input"


def add_commands(sub: Any) -> None:
    compare = _command(sub, "compare", commands.compare, "compare modes on one conversation")
    _add_file(compare)
    _add_replay(compare)
    _add_modes(compare)
    compare.add_argument("--json", action="store_true", help="print every request as JSON")

    check = _command(sub, "check", set_commands.check, "exit 1 on a blocking finding, for CI")
    _add_files(check)
    _add_index(check)
    _add_replay(check)
    about = "the mode that your app uses; may be repeated"
    check.add_argument("--mode", dest="modes", action="append", metavar="ID", help=about)
    check.add_argument("--max-tokens", type=int, metavar="N", help="the most for any one request")
    about = "also fail when nothing was checked, or a rule matched nothing"
    check.add_argument("--strict", action="store_true", help=about)
    check.add_argument("--json", action="store_true", help="print the results as JSON")
    check.add_argument(
        "--junit", type=Output, metavar="OUT.xml", help="also write them as JUnit XML"
    )

    _add_set_commands(sub)

    report = _command(sub, "report", commands.report, "write one self-contained HTML page")
    _add_file(report)
    _add_replay(report)
    _add_modes(report)
    report.add_argument("-o", "--output", required=True, type=Output, metavar="OUT.html")
    _add_runs(report)

    importing = _command(sub, "import", commands.import_, "turn a log or a trace into a scenario")
    _add_file(importing)
    importing.add_argument("--json", action="store_true", help="print JSON and not YAML")

    count = _command(sub, "count", commands.count, "estimate the input tokens of request bodies")
    count.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")


def _add_set_commands(sub: Any) -> None:
    audit = _command(sub, "audit", set_commands.audit, "add each mode up over many conversations")
    _add_set(audit)
    _add_modes(audit)
    _add_runs(audit)
    about = "the share of conversations that may lose a fact (default: %(default)s)"
    audit.add_argument("--tolerance", type=float, default=TOLERANCE, metavar="PERCENT", help=about)
    about = "an older log, as a file or a folder: show what has changed since"
    audit.add_argument("--against", metavar="OLDER", help=about)
    audit.add_argument("--json", action="store_true", help="print the totals as JSON")
    audit.add_argument("--csv", type=Output, metavar="OUT.csv", help="also write the table")
    audit.add_argument(
        "-o", "--output", type=Output, metavar="OUT.html", help="also write a report"
    )
    audit.add_argument("--with-text", action="store_true", help="let the report quote examples")

    fit = _command(sub, "fit", set_commands.fit, "write a policy that masks and compacts")
    _add_set(fit)
    about = "also propose long texts and lists to leave out"
    fit.add_argument("--trim", action="store_true", help=about)
    about = "where to confirm it (default: as-recorded, or a mode that passes everything)"
    fit.add_argument("--mode", metavar="ID", help=about)
    fit.add_argument("--framework", choices=list(FRAMEWORKS), help="whose mode that default is")
    _add_forced_output(fit, "policy", "OUT.yaml")

    _add_trial(sub)

    export = _command(sub, "export", set_commands.export, "write a policy with its runtime")
    export.add_argument("policy", metavar="POLICY.yaml")
    _add_forced_output(export, "export", "FOLDER")


def _add_trial(sub: Any) -> None:
    trial = _command(sub, "trial", _trial, "ask a real model whether it acts the same")
    _add_files(trial)
    _add_replay(trial)
    _add_split(trial)
    about = "the first is the measure for the others"
    trial.add_argument("--modes", action="append", required=True, metavar="BASE,OTHER", help=about)
    about = "requests for each mode (default: %(default)s)"
    trial.add_argument("--sample", type=int, default=SAMPLE, metavar="N", help=about)
    trial.add_argument("--max-cost", type=float, metavar="DOLLARS", help="never spend more")
    trial.add_argument("--yes", action="store_true", help="send without asking")
    trial.add_argument("--json", action="store_true", help="print the result as JSON")
    _add_forced_output(trial, "policy", "MENDED.yaml", required=False)


def _trial(options: Namespace) -> int:
    # Imported late, so that the other commands do not load the sender.
    from .trial_command import trial

    return trial(options)


def _add_forced_output(
    command: ArgumentParser, kind: OutputKind, metavar: str, *, required: bool = True
) -> None:
    output = partial(Output, kind=kind)
    command.add_argument("-o", "--output", required=required, type=output, metavar=metavar)
    command.add_argument("--force", action="store_true", help=f"replace an existing {kind}")


def _add_set(command: ArgumentParser) -> None:
    _add_files(command)
    _add_replay(command)
    _add_split(command)
    command.add_argument("--sample", type=int, metavar="N", help="use a seeded sample of this size")
    about = "worker processes (default: one for each core, up to 8)"
    command.add_argument("--jobs", type=int, metavar="N", help=about)
    command.add_argument("--scheduler", metavar="ADDRESS", help="send the work to a Dask cluster")


def _add_split(command: ArgumentParser) -> None:
    about = "give these tools to a new sub-agent; may be repeated"
    command.add_argument(
        "--split", action="append", default=[], metavar="AGENT=TOOL,...", help=about
    )


def _command(sub: Any, name: str, run: Command, summary: str) -> ArgumentParser:
    command: ArgumentParser = sub.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run, framework=None)
    return command


def _add_file(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help=_FILE)
    _add_index(command)


def _add_files(command: ArgumentParser) -> None:
    command.add_argument("files", nargs="+", metavar="FILES", help=f"folders, or each {_FILE}")


def _add_index(command: ArgumentParser) -> None:
    about = "which of the file's conversations, counted from 0"
    command.add_argument("--index", type=int, metavar="N", help=about)


def _add_replay(command: ArgumentParser) -> None:
    about = f"for every agent (default: each one's own, or {DEFAULT_MODEL})"
    command.add_argument("--model", help=about)
    command.add_argument("--api", choices=list(APIS), help="default: the file's own, or chat")
    about = "tokens of history that the window modes keep (default: %(default)s)"
    command.add_argument("--window", type=int, default=DEFAULT_WINDOW, metavar="N", help=about)
    about = "where summaries and cuts begin (default: %(default)s)"
    command.add_argument(
        "--threshold", type=int, default=DEFAULT_THRESHOLD, metavar="N", help=about
    )
    about = "add your own filter as a mode; may be repeated"
    command.add_argument(
        "--custom", action="append", default=[], metavar="MODULE:FUNCTION", help=about
    )
    about = "check what it forbids, and apply it in modes that end in +policy"
    command.add_argument("--policy", metavar="POLICY.yaml", help=about)


def _add_modes(command: ArgumentParser) -> None:
    command.add_argument("--modes", action="append", help="ids with commas, or all")
    about = "recommend only its modes (default: the one that wrote a log)"
    command.add_argument("--framework", choices=list(FRAMEWORKS), help=about)


def _add_runs(command: ArgumentParser) -> None:
    about = "runs in a month, for the cost (default: %(default)s)"
    command.add_argument("--runs", type=int, default=MONTHLY_RUNS, metavar="N", help=about)
