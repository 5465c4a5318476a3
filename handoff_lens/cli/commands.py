"""What each command does. Each returns its exit code."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from .. import comparison, limits
from ..analysis.tokens import TokenCounter
from ..errors import InputError
from ..importers import Imported, dump_scenario, load, read, read_file
from ..importers.decode.text import decode
from ..importers.requests import read_requests
from ..modes import DEFAULT_MODES
from ..modes.custom import custom_modes
from ..text.words import printable
from ..views import terminal


def compare(options: Namespace) -> int:
    result = _comparison(options)
    print(json.dumps(result.to_dict()) if options.json else terminal.summary(result))
    return 0


def check(options: Namespace) -> int:
    if options.modes is None and not [*options.app_custom, *options.custom]:
        raise InputError("check needs --mode ID or --custom MODULE:FUNCTION.")
    if options.max_tokens is not None and options.max_tokens < 1:
        raise InputError(f"--max-tokens must be at least 1, not {options.max_tokens}.")
    report, passed = terminal.check_report(_comparison(options, ()), options.max_tokens)
    print(report)
    return 0 if passed else 1


def report(options: Namespace) -> int:
    # Plotly is slow to load, and only this command draws.
    from ..views.report import report as draw

    output = Path(options.output)
    if options.runs < 1:
        raise InputError(f"--runs must be at least 1, not {options.runs}.")
    if output.resolve() == Path(options.file).resolve():
        raise InputError(f"{output}: the report would overwrite its own input.")
    page = draw(_comparison(options), options.runs)
    try:
        output.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{output}: cannot be written: {error.strerror}.") from None
    print(f"Wrote {output}. It holds the conversation's text.")
    return 0


def import_(options: Namespace) -> int:
    scenario = _load(options).scenario
    if options.json:
        print(json.dumps({"version": 1, **scenario.model_dump(exclude_defaults=True)}, indent=2))
    else:
        print(dump_scenario(scenario), end="")
    return 0


def count(options: Namespace) -> int:
    try:
        data = _standard_input() if options.file == "-" else read_file(Path(options.file))
        requests = read_requests(decode(data))
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    counter = TokenCounter()
    for request in requests:
        print(counter.count(request).total)
    return 0


def _comparison(
    options: Namespace, default: Sequence[str] = DEFAULT_MODES
) -> comparison.Comparison:
    # What a user's filter prints must not end up in the JSON.
    with redirect_stdout(sys.stderr):
        custom = {mode.id: mode for mode in custom_modes([*options.app_custom, *options.custom])}
        names = [
            name.strip() for name in ",".join(options.modes or default).split(",") if name.strip()
        ]
        return comparison.compare(
            _load(options),
            [*(custom.get(name, name) for name in names), *custom.values()],
            model=options.model,
            api=options.api,
            window=options.window,
        )


def _load(options: Namespace) -> Imported:
    piped = options.file == "-"
    imported = (
        read(_standard_input(), options.index) if piped else load(options.file, options.index)
    )
    for note in imported.notes:
        print(f"note: {printable(note)}", file=sys.stderr)
    return imported


def _standard_input() -> bytes:
    return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
