"""The cost of each piece of a request to Claude, whose tokenizer is not public."""

import json
from dataclasses import dataclass
from functools import cache

from ....core.messages import Part
from ....text.tokenizer import count_text
from ..images import DEFAULT_SIZE, image_size
from .blocks import readable_text
from .images import image_tokens
from .models import identify_claude

# Anthropic says that the same text comes to about 30% more tokens from Opus 4.7 on.
_NEWER_TOKENIZER = 1.3
# This model's vocabulary, cl100k, stands in for Claude's.
_STAND_IN = "gpt-4"


@dataclass(frozen=True)
class Constants:
    """What Anthropic does not document. `benchmarks/token_accuracy.py` fits these to bills."""

    text: float = 1.1  # Claude's tokens for each token of the stand-in vocabulary
    turn: float = 3  # marking a change of speaker
    call: float = 39  # the tags around a call and around its result
    argument: float = 12  # the tags around each argument of a call


FITTED = Constants()
# Billed replies show that the model writes about this much of `call`. The rest frames the result.
_CALL_SHARE = 0.75


class ClaudeMeter:
    """The rules of one Claude model."""

    def __init__(self, model: str, constants: Constants = FITTED) -> None:
        self.model = identify_claude(model)
        self._constants = constants
        self._scale = _NEWER_TOKENIZER if self.model.is_newer else 1.0
        self.turn = self._tokens("", constants.turn)
        # The reply opens one more turn, and one token starts the whole prompt.
        self.reply = self._tokens("", constants.turn + 1)
        # On the instance, so that users' text is dropped with the run.
        self.part = cache(self._part)

    def text(self, text: str) -> int:
        return self._tokens(text, 0)

    def _part(self, part: Part) -> int:
        constants = self._constants
        match part.kind:
            case "image":
                return image_tokens(image_size(part.text) or DEFAULT_SIZE, self.model)
            case "call":
                arguments, number = _arguments(part.text)
                tags = constants.call * _CALL_SHARE + constants.argument * number
                return self.text(part.name) + self._tokens(arguments, tags)
            case "result":
                return self._tokens(part.text, constants.call * (1 - _CALL_SHARE))
            case "other":
                return self.text(readable_text(part))
        return self.text(part.text)

    def _tokens(self, text: str, frame: float) -> int:
        words = count_text(text, _STAND_IN) if text else 0
        return round(self._scale * (self._constants.text * words + frame))


def _arguments(text: str) -> tuple[str, int]:
    """Give a call's arguments, spaced alike whichever client wrote them, and their number."""
    try:
        arguments = json.loads(text)
        if isinstance(arguments, dict):
            return json.dumps(arguments, ensure_ascii=False), len(arguments)
    except (ValueError, RecursionError):
        pass
    return text, 0
