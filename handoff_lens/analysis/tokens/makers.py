"""Whose model a name stands for, and so whose rules count it."""

import re

from ...core import dialects
from ...request import Request

_CLAUDE = re.compile(r"(?<![a-z])claude(?![a-z])")
# Other makers end names with "-o1" too, so the o-series must start the name.
_OPENAI = re.compile(
    r"(?<![a-z])(chat)?gpt-(\d|oss|audio|realtime|chat)|(^|[/:.])(o\d\b|codex-|computer-use-)"
)


def is_rough(model: str) -> bool:
    """Tell whether a model is neither OpenAI's nor Claude, and so is counted by borrowed rules."""
    return not (is_claude(model) or _OPENAI.search(model.strip().lower()))


def is_claude(model: str) -> bool:
    return bool(_CLAUDE.search(model.lower()))


def is_for_claude(request: Request) -> bool:
    """Tell whether Claude's rules apply. Bedrock and Vertex leave the model out of the body."""
    if request.model:
        return is_claude(request.model)
    return request.api == "chat" and dialects.is_anthropic(request.body)
