"""Asks a real model one request of each mode, and prints the answers.

python -m scripts.live_check                              the provider of OPENAI_API_KEY
python -m scripts.live_check .venv-live/bin/transformers  a small model on loopback
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from textwrap import shorten

from handoff_lens import Comparison, compare
from handoff_lens.live.batch import Answer, ask
from handoff_lens.live.endpoint import Endpoint, endpoint_from
from handoff_lens.live.question import Question, question
from handoff_lens.run import DEFAULT_MODEL
from handoff_lens.views.folding import Marks, marks_for
from handoff_lens.views.labels import heading, opening_moment
from handoff_lens.views.live import holds, texts

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The first start downloads the model, and on a CPU the calls wait for one another.
_PATIENCE = 900
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}


def main(program: str | None = None) -> int:
    if program:
        with _served(program) as endpoint:
            return _check(endpoint, compare("cracked-blender"), MODEL)
    if (provider := endpoint_from(os.environ)) is None:
        sys.exit("Set OPENAI_API_KEY, or name the program that serves a small model.")
    model = os.environ.get("OPENAI_MODEL") or DEFAULT_MODEL
    return _check(provider, compare("cracked-blender", "all", model=model), model)


def _check(endpoint: Endpoint, comparison: Comparison, model: str) -> int:
    moment = comparison.timeline.moments[opening_moment(comparison.timeline)]
    questions = [question(c, moment.key, model, endpoint) for c in comparison.columns]
    batch = ask(endpoint, questions, timeout=_PATIENCE)
    print(f"{heading(moment)}: {batch.total} calls to {model} at {endpoint.host}", flush=True)
    batch.finished.wait()
    answers = [(q, answer) for q in questions for answer in batch.answers[q.key] if answer]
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
def _served(program: str) -> Iterator[Endpoint]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    server = subprocess.Popen([program, "serve", MODEL, *options], env=os.environ | _QUIET)
    try:
        _wait_for(server, port)
        yield Endpoint(f"http://127.0.0.1:{port}/v1")
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        server.kill()
        server.wait()


def _wait_for(server: "subprocess.Popen[bytes]", port: int) -> None:
    deadline = time.monotonic() + _PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    sys.exit("The model's server did not start.")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
