"""A real model's answers that ship with the app, for the first screen."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ..core.dialects import Json
from ..core.messages import Part
from ..locations import app_folder
from ..request import Request
from .answer import Answer

ANSWERS = app_folder() / "fixtures" / "sets" / "opening.answers.json"


@dataclass(frozen=True)
class Shipped:
    model: str
    settings: Json
    """What was added to each request."""
    by_digest: Mapping[str, Sequence[Answer]]

    def answers_to(self, request: Request) -> Sequence[Answer]:
        """The answers to exactly this request, if there are any."""
        return self.by_digest.get(digest(request), ())

    def text(self) -> str:
        """What `ANSWERS` holds."""
        answers = {key: list(map(_fields, each)) for key, each in self.by_digest.items()}
        whole = {"model": self.model, "settings": self.settings, "answers": answers}
        return json.dumps(whole, indent=1) + "\n"


@cache
def shipped() -> Shipped:
    stored = json.loads(ANSWERS.read_bytes())
    answers = {key: list(map(_answer, each)) for key, each in stored["answers"].items()}
    return Shipped(stored["model"], stored["settings"], answers)


def digest(request: Request) -> str:
    return hashlib.sha256(json.dumps(request.body, sort_keys=True).encode()).hexdigest()


def _fields(answer: Answer) -> Json:
    parts = [{"kind": part.kind, "name": part.name, "text": part.text} for part in answer.parts]
    return {"parts": parts, "cut_short": answer.cut_short}


def _answer(fields: Json) -> Answer:
    return Answer(tuple(Part(**part) for part in fields["parts"]), cut_short=fields["cut_short"])
