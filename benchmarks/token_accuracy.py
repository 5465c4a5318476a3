"""Compare estimated input tokens with real bills, and print the tables in docs/tokens.md.

Each line of the file is JSON with a `request` body and its `billed_input_tokens`. Claude's bills
are also cross-validated, if they name more than one `source.repository`.
"""

import argparse
import json
import math
import statistics
from collections import defaultdict
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handoff_lens.analysis.tokens import count_tokens
from handoff_lens.analysis.tokens.claude.ledger import ClaudeLedger
from handoff_lens.analysis.tokens.claude.meter import Constants
from handoff_lens.analysis.tokens.makers import is_for_claude
from handoff_lens.request import Request, read_request


class BilledRequest(NamedTuple):
    request: Request
    tokens: int
    repository: str

    def error(self, estimate: int) -> float:
        return abs(estimate - self.tokens) / self.tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bills", type=Path)
    path = parser.parse_args().bills
    bills = read_bills(path)
    if all(is_for_claude(bill.request) for bill in bills):
        print("| requests | number | median error | p90 error | worst error |")
        print("|---|---|---|---|---|")
        for group, errors in (errors_by_group(path) | held_out_errors(bills)).items():
            print(claude_row(group, errors))
        print(f"\nBest fit to all of these bills: {fit(bills)}")
        return
    print("| requests | number | exact | within 2% | median error | p95 error | worst error |")
    print("|---|---|---|---|---|---|---|")
    for group, errors in errors_by_group(path).items():
        print(table_row(group, errors))


def read_bills(path: Path) -> list[BilledRequest]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [
        BilledRequest(read_request(row["request"]), row["billed_input_tokens"], _repository(row))
        for row in rows
    ]


def _repository(row: dict[str, object]) -> str:
    source = row.get("source")
    return str(source.get("repository", "")) if isinstance(source, dict) else ""


def errors_by_group(bills: Path) -> dict[str, list[float]]:
    """Each request's error, as a share of its bill."""
    groups = defaultdict(list)
    for bill in read_bills(bills):
        request = bill.request
        names = ["all", "with tools" if request.tools else "without tools"]
        if not is_for_claude(request):
            names.append("Chat Completions" if request.api == "chat" else "Responses")
        error = bill.error(count_tokens(request).total)
        for name in names:
            groups[name].append(error)
    return dict(sorted(groups.items(), key=lambda item: item[0].lower()))


def held_out_errors(bills: list[BilledRequest]) -> dict[str, list[float]]:
    """Measure each repository's bills with Claude's constants fitted on the other repositories."""
    repositories = sorted({bill.repository for bill in bills})
    if len(repositories) < 2:
        return {}
    groups = {}
    for repository in repositories:
        constants = fit([bill for bill in bills if bill.repository != repository])
        groups[f"held out: {repository}"] = [
            bill.error(_estimate(bill, constants))
            for bill in bills
            if bill.repository == repository
        ]
    return groups | {"held out: all": [error for group in groups.values() for error in group]}


def fit(bills: list[BilledRequest]) -> Constants:
    """Find the constants with the least absolute error, as a share of each bill."""
    # A count is linear in the constants but for rounding, which a large probe makes negligible.
    probe, size = 1000, len(fields(Constants))
    nothing = Constants(*np.zeros(size))
    # No constants can explain a bill that is smaller than the documented prompts alone.
    bills = [bill for bill in bills if bill.tokens > _estimate(bill, nothing)]
    fixed = np.array([_estimate(bill, nothing) for bill in bills])
    probes = [Constants(*row) for row in probe * np.eye(size)]
    probed = np.array([[_estimate(bill, each) for each in probes] for bill in bills])
    terms = (probed - fixed[:, None]) / probe
    billed = np.array([bill.tokens for bill in bills])
    # Least squares, reweighted by the last errors, converges on the least absolute shares of bills.
    misses = np.ones(len(bills))
    for _ in range(200):
        weights = 1 / np.sqrt(billed * misses)
        values = np.linalg.lstsq(terms * weights[:, None], (billed - fixed) * weights)[0]
        misses = np.maximum(abs(terms @ values + fixed - billed), 0.5)
    return Constants(*(round(float(value), 2) for value in values))


def _estimate(bill: BilledRequest, constants: Constants) -> int:
    return ClaudeLedger(bill.request.model, constants).count(bill.request).total


def claude_row(group: str, errors: list[float]) -> str:
    return _row(group, errors, statistics.median(errors), percentile(errors, 90), max(errors))


def table_row(group: str, errors: list[float]) -> str:
    exact = errors.count(0) / len(errors)
    close = sum(error <= 0.02 for error in errors) / len(errors)
    return _row(group, errors, exact, close, statistics.median(errors), p95(errors), max(errors))


def _row(group: str, errors: list[float], *shares: float) -> str:
    return f"| {group} | {len(errors)} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"


def p95(errors: list[float]) -> float:
    return percentile(errors, 95)


def percentile(errors: list[float], rank: int) -> float:
    return sorted(errors)[math.ceil(rank * len(errors) / 100) - 1]


if __name__ == "__main__":
    main()
