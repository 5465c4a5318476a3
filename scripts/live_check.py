"""Asks a real model one request of each mode, and prints the answers.

python -m scripts.live_check                        the provider of OPENAI_API_KEY
python -m scripts.live_check .venv-live/bin/python  a small model on loopback
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import shorten

from handoff_lens import Comparison, compare
from handoff_lens.live.answer import Answer
from handoff_lens.live.endpoint import Endpoint, Endpoints, endpoints_from
from handoff_lens.live.question import Question, calls_of, question
from handoff_lens.live.sender import Sender
from handoff_lens.run import DEFAULT_MODEL
from handoff_lens.views.folding import Marks, marks_for
from handoff_lens.views.labels import heading, opening_moment
from handoff_lens.views.live import holds, texts

from . import small_model

# On a CPU the calls wait for one another.
PATIENCE = 1800
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}


def main(python: str | None = None) -> int:
    if python:
        with served(python) as endpoints:
            return _check(endpoints, compare("cracked-blender"), small_model.MODEL)
    if "openai" not in (endpoints := endpoints_from(os.environ)):
        sys.exit("Set OPENAI_API_KEY, or name a Python that can serve a small model.")
    model = os.environ.get("OPENAI_MODEL") or DEFAULT_MODEL
    return _check(endpoints, compare("cracked-blender", "all", model=model), model)


def _check(endpoints: Endpoints, comparison: Comparison, model: str) -> int:
    moment = comparison.timeline.moments[opening_moment(comparison.timeline)]
    questions = [question(c, moment.key, {"openai": model}, endpoints) for c in comparison.columns]
    calls, host = calls_of(questions, 1), endpoints["openai"].host
    print(f"{heading(moment)}: {len(calls)} calls to {model} at {host}", flush=True)
    lanes = Sender(timeout=PATIENCE).send(calls).by_lane()
    answers = [(q, answer) for q in questions for answer in lanes.get(q.key, ()) if answer]
    for asked, answer in answers:
        print(_report(asked, answer, marks_for(comparison.expectations, moment)))
    return int(any(answer.fault for _, answer in answers))


def _report(asked: Question, answer: Answer, marks: Marks) -> str:
    title = f"\n{asked.column.mode.id}, {answer.seconds:.1f} s"
    if answer.fault:
        return f"{title}\n  {answer.fault}: {answer.detail}"
    needed = sum(holds(answer, needle) for needle in marks.needed)
    forbidden = sum(holds(answer, needle) for needle in marks.forbidden)
    return (
        f"{title}\n  input tokens: {asked.estimate.input} estimated, {answer.input_tokens} reported"
        f"\n  needed facts: {needed} of {len(marks.needed)}, forbidden texts: {forbidden}"
        f"\n  {shorten(' '.join(texts(answer)), 200)}"
    )


@contextmanager
def served(python: str, samples: int = 1) -> Iterator[Endpoints]:
    """The small model, run by a Python that has PyTorch. Its first start downloads it."""
    command = [python, small_model.__file__, "--samples", str(samples)]
    with subprocess.Popen(command, env=os.environ | _QUIET, stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and (address := server.stdout.readline().decode().strip())):
                sys.exit("The model's server did not start.")
            yield {"openai": Endpoint(address)}
        finally:
            server.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
