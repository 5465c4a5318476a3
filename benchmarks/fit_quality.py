"""How well a fit holds on conversations that it has not seen, beside the stock modes.

python -m benchmarks.fit_quality FILE AGENT=TOOL,TOOL
"""

import sys
from statistics import mean

from handoff_lens.modes import MODES, pick_modes
from handoff_lens.sets.audit import Memory, run_audit, start
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.files import conversations_in
from handoff_lens.sets.fit.near_copies import set_aside
from handoff_lens.sets.fit.whole_set import Fitter
from handoff_lens.sets.split import Split
from handoff_lens.sets.totals import ModeTotal, totals_of
from handoff_lens.sets.workers import Workers, usual_jobs

_STOCK = "sdk-handoff,graph-supervisor,sdk-handoff-no-tools,sdk-handoff-window"
_SPLITS = 6


def main(path: str, split: str) -> None:
    listed, workers = list(conversations_in([path])), Workers(usual_jobs())
    plan, places = Plan(tuple(pick_modes(_STOCK)), splits=(Split.parse(split),)), range(len(listed))
    memory: Memory = {}
    audit = run_audit(start(listed, plan, places), listed, places, workers, memory=memory)
    stock = totals_of(audit).modes
    for total in stock:
        _print(total.mode.id, [(stock[0], total)])
    fitter = Fitter(listed, plan, workers, memory=memory)
    fitter.read(places)
    for name, trim in (("fit, unseen", False), ("fit --trim, unseen", True)):
        parts = (set_aside(fitter.marks, seed) for seed in range(_SPLITS))
        tests = [fitter.test(MODES["sdk-handoff"], unseen, trim=trim) for unseen in parts]
        _print(name, [(each.modes[0], each.modes[1]) for each in tests])


def _print(name: str, pairs: list[tuple[ModeTotal, ModeTotal]]) -> None:
    kept = [1 - total.lost.share for _, total in pairs]
    sub_agent = mean(total.delegated_tokens / base.delegated_tokens for base, total in pairs)
    whole = mean(total.input_tokens / base.input_tokens for base, total in pairs)
    counts = ", ".join(f"{t.lost.of - t.lost.count} of {t.lost.of}" for _, t in pairs)
    print(f"| {name} | {mean(kept):.1%} ({counts}) | {sub_agent:.1%} | {whole:.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
