"""Which kind of cache a model has."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ...request import Request
from ..prices import provider_of
from ..tokens.claude.models import identify_claude
from ..tokens.makers import is_for_claude
from ..tokens.models import identify
from .breakpoints import Breakpoints, claude_breakpoints, openai_breakpoints

MINIMUM = 1024
STEP = 128

_GPT_5_5_STEP = 2048
_NO_CACHE = re.compile(r"gpt-(3\.?5|4($|[-:])|4o-2024-05-13|oss)|chatgpt-4o|-pro\b")


@dataclass(frozen=True)
class CacheRules:
    """Where a hit can end: at a breakpoint if the model has them, or else at a multiple of `step`.

    `absent` is the reason why nothing is cached, if nothing is.
    """

    minimum: int = MINIMUM
    step: int = STEP
    breakpoints: Callable[[Request], Breakpoints] | None = None
    absent: str = ""


_WITHOUT_CACHE = CacheRules(absent="this model has no cache")


def cache_rules_for(request: Request) -> CacheRules:
    model = request.model
    if is_for_claude(request):
        minimum = identify_claude(model).sizes.cache_minimum
        return CacheRules(minimum, breakpoints=claude_breakpoints) if minimum else _WITHOUT_CACHE
    if provider_of(model) not in (None, "openai", "azure"):
        return CacheRules(absent="only OpenAI's and Claude's caches are modelled")
    if _NO_CACHE.search(model.lower()):
        return _WITHOUT_CACHE
    version = identify(model).version
    if version >= (5, 6):
        return CacheRules(breakpoints=openai_breakpoints)
    if version == (5, 5):
        return CacheRules(minimum=_GPT_5_5_STEP, step=_GPT_5_5_STEP)
    return CacheRules()
