"""What every part of the count needs to know about one model on one API."""

import json
from functools import cache

from ...request import Api
from ...text.tokenizer import count_text
from .models import framing_for, identify


class Meter:
    """The rules of one model on one API, and its tokenizer."""

    def __init__(self, api: Api, model: str) -> None:
        self.api = api
        self.model = identify(model)
        self.framing = framing_for(api, self.model)
        name = self.model.name
        # On the instance, so that users' text is dropped with the run.
        self.text = cache(lambda text: count_text(text, name))


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
