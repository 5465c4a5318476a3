"""Compare estimated input tokens with real bills, and print the table in docs/tokens.md.

Each line of the file is JSON with a `request` body and its `billed_input_tokens`.
"""

import argparse
import json
import math
import statistics
from collections import defaultdict
from pathlib import Path

from handoff_lens.analysis.tokens import count_tokens
from handoff_lens.request import read_request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bills", type=Path)
    print("| requests | number | exact | within 2% | median error | p95 error | worst error |")
    print("|---|---|---|---|---|---|---|")
    for group, errors in errors_by_group(parser.parse_args().bills).items():
        print(table_row(group, errors))


def errors_by_group(bills: Path) -> dict[str, list[float]]:
    """Each request's error, as a share of its bill."""
    groups = defaultdict(list)
    with bills.open(encoding="utf-8") as lines:
        for bill in map(json.loads, filter(str.strip, lines)):
            request, billed = read_request(bill["request"]), bill["billed_input_tokens"]
            error = abs(count_tokens(request).total - billed) / billed
            api = "Chat Completions" if request.api == "chat" else "Responses"
            for group in ("all", api, "with tools" if request.tools else "without tools"):
                groups[group].append(error)
    return dict(sorted(groups.items(), key=lambda item: item[0].lower()))


def table_row(group: str, errors: list[float]) -> str:
    exact = errors.count(0) / len(errors)
    close = sum(error <= 0.02 for error in errors) / len(errors)
    shares = exact, close, statistics.median(errors), p95(errors), max(errors)
    return f"| {group} | {len(errors)} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"


def p95(errors: list[float]) -> float:
    return sorted(errors)[math.ceil(0.95 * len(errors)) - 1]


if __name__ == "__main__":
    main()
