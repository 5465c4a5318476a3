"""What each command does. Each returns its exit code."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from . import comparison
from .analysis.tokens import TokenCounter
from .errors import InputError
from .importers import read_file
from .importers.requests import read_requests
from .importers.text import decode
from .replay.custom import custom_modes
from .views import terminal


def compare(options: Namespace) -> int:
    result = _comparison(options)
    print(json.dumps(result.to_dict()) if options.json else terminal.summary(result))
    return 0


def check(options: Namespace) -> int:
    if options.modes is None and not [*options.app_custom, *options.custom]:
        raise InputError("check needs --mode ID or --custom MODULE:FUNCTION.")
    if options.max_tokens is not None and options.max_tokens < 1:
        raise InputError(f"--max-tokens must be at least 1, not {options.max_tokens}.")
    report, passed = terminal.check_report(_comparison(options), options.max_tokens)
    print(report)
    return 0 if passed else 1


def count(options: Namespace) -> int:
    try:
        data = sys.stdin.buffer.read() if options.file == "-" else read_file(Path(options.file))
        requests = read_requests(decode(data))
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    counter = TokenCounter()
    for request in requests:
        print(counter.count(request).total)
    return 0


def _comparison(options: Namespace) -> comparison.Comparison:
    custom = {mode.id: mode for mode in custom_modes([*options.app_custom, *options.custom])}
    names = [name.strip() for name in (options.modes or "").split(",") if name.strip()]
    return comparison.compare(
        options.file,
        [*(custom.get(name, name) for name in names), *custom.values()],
        model=options.model,
        api=options.api,
        window=options.window,
    )
