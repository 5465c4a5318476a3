"""How well a fit holds on conversations that it has not seen, beside the stock modes.

python -m benchmarks.fit_quality FILE AGENT=TOOL,TOOL
"""

import sys

from handoff_lens.modes import MODES, pick_modes
from handoff_lens.sets.audit import SEED, Memory, run_audit, start
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.files import conversations_in
from handoff_lens.sets.fit.near_copies import set_aside
from handoff_lens.sets.fit.whole_set import Fitter
from handoff_lens.sets.split import Split
from handoff_lens.sets.totals import ModeTotal, totals_of
from handoff_lens.sets.workers import Workers, usual_jobs

_STOCK = "sdk-handoff,graph-supervisor,sdk-handoff-no-tools,sdk-handoff-window"


def main(path: str, split: str) -> None:
    listed, workers = list(conversations_in([path])), Workers(usual_jobs())
    plan, places = Plan(tuple(pick_modes(_STOCK)), splits=(Split.parse(split),)), range(len(listed))
    memory: Memory = {}
    audit = run_audit(start(listed, plan, places), listed, places, workers, memory=memory)
    stock = totals_of(audit).modes
    for total in stock:
        _print(total.mode.id, stock[0], total)
    fitter = Fitter(listed, plan, workers, memory=memory)
    fitter.read(places)
    unseen = set_aside(fitter.marks, SEED)
    for name, trim in (("fit, unseen", False), ("fit --trim, unseen", True)):
        _print(name, *fitter.test(MODES["sdk-handoff"], unseen, trim=trim).modes)


def _print(name: str, base: ModeTotal, total: ModeTotal) -> None:
    kept = f"{1 - total.lost.share:.1%} ({total.lost.of - total.lost.count} of {total.lost.of})"
    sub_agent = total.delegated_tokens / base.delegated_tokens
    whole = total.input_tokens / base.input_tokens
    print(f"| {name} | {kept} | {sub_agent:.1%} | {whole:.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
