"""Takes the first screen's answers from the small model, and stores them as they came.

python -m scripts.take_answers .venv-live/bin/python
"""

import sys
from dataclasses import replace

from handoff_lens import compare
from handoff_lens.live.answer import Answer
from handoff_lens.live.call import call_for
from handoff_lens.live.endpoint import Endpoints
from handoff_lens.live.sender import Sender
from handoff_lens.live.shipped import ANSWERS, Shipped, digest
from handoff_lens.request import Request
from handoff_lens.views.labels import opening_moment
from handoff_lens.views.live import texts

from .live_check import PATIENCE, served
from .small_model import MODEL, TEMPERATURE

TRIES = 5
SETTINGS = {
    "temperature": TEMPERATURE,
    "max_tokens": 80,
    # Left alone, so small a model may not book at all, which shows nothing about the address.
    "tool_choice": {"type": "function", "function": {"name": "book_replacement"}},
}


def take(endpoints: Endpoints) -> Shipped:
    first = compare("cracked-blender")
    moment = opening_moment(first.timeline)
    requests = [column.run.by_moment[moment].request for column in first.columns]
    return Shipped(MODEL, SETTINGS, {digest(each): _ask(each, endpoints) for each in requests})


def _ask(request: Request, endpoints: Endpoints) -> list[Answer]:
    call = call_for(request, MODEL, endpoints)
    calls = [replace(call, body=call.body | SETTINGS, repeat=n) for n in range(TRIES)]
    answers = [each for each in Sender(at_once=1, timeout=PATIENCE).send(calls).answers if each]
    for answer in answers:
        if answer.fault:
            sys.exit(f"Nothing was stored. {answer.fault}: {answer.detail}")
        print(*texts(answer), flush=True)
    return answers


def main(python: str) -> None:
    with served(python, samples=TRIES) as endpoints:
        ANSWERS.write_text(take(endpoints).text(), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
