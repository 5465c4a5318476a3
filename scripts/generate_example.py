"""Writes what ships ready-made: the first screen's runs, and a set with its policy and audit."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator

from handoff_lens import compare
from handoff_lens.modes import RECORDED
from handoff_lens.policy import Policy
from handoff_lens.replay.opening import OPENING, opening_text
from handoff_lens.replay.wire import response_to
from handoff_lens.sets import example
from handoff_lens.sets.audit import run_audit, start
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.fit.whole_set import Fitter
from handoff_lens.sets.workers import Workers, usual_jobs
from handoff_lens.views.policy_file import policy_yaml

from .example_conversations import conversations

_SECRETS = {"must_not_see": [{"kind": "card"}, {"kind": "iban"}, {"kind": "email"}]}
FORBIDDEN = Policy.parse({"agents": dict.fromkeys(("faq", "seats", "refunds"), _SECRETS)})


def log_lines() -> Iterator[str]:
    for place, scenario in enumerate(conversations()):
        for exchange in compare(scenario, "sdk-handoff").columns[0].run.exchanges:
            call = {
                "agent": exchange.agent,
                "conversation": f"generated-{place}",
                "request": exchange.request.body,
                "response": response_to(exchange),
            }
            yield _with_own_ids(json.dumps(call), place) + "\n"


def _with_own_ids(line: str, place: int) -> str:
    """Every replay has the same ids, and no two real conversations do."""

    def salted(found: re.Match[str]) -> str:
        return found[1] + hashlib.sha256(f"{place}{found[0]}".encode()).hexdigest()[:24]

    return re.sub(r'(?<=")(call_|chatcmpl-)[A-Za-z0-9]{24,}(?=")', salted, line)


def opening_runs() -> str:
    first = compare("cracked-blender")
    runs = {column.mode: column.run for column in first.columns}
    return opening_text(first.timeline, runs, first.settings)


def main() -> None:
    OPENING.write_bytes(gzip.compress(opening_runs().encode(), mtime=0))
    example.LOG.write_bytes(gzip.compress("".join(log_lines()).encode(), mtime=0))
    listed = example.conversations()
    places = range(len(listed))
    fitter = Fitter(listed, Plan(policy=FORBIDDEN), Workers())
    fitter.read(places)
    result = fitter.fit(RECORDED)
    example.POLICY.write_text(policy_yaml(result.fit.policy, result.fit, result.lines()), "utf-8")
    audit = run_audit(start(listed, example.plan(), places), listed, places, Workers(usual_jobs()))
    example.RESULTS.write_bytes(example.packed(audit.examined, result.lines()))


if __name__ == "__main__":
    main()
