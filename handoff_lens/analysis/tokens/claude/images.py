"""The cost of an image, by the formula of Anthropic's vision guide."""

import math
from bisect import bisect

from .models import Claude

_PATCH = 28
# The longest side in pixels, and the most patches.
_LIMITS = (1568, 1568)
_NEWER_LIMITS = (2576, 4784)


def image_tokens(size: tuple[int, int], model: Claude) -> int:
    """Count the patches that cover an image, at the largest size within the model's limits."""
    longest, budget = _NEWER_LIMITS if model.is_newer else _LIMITS
    short, long = sorted(size)

    def patches(side: int) -> int:
        other_side = max(1, round(side * short / long))
        return math.ceil(side / _PATCH) * math.ceil(other_side / _PATCH)

    sides = range(1, min(long, longest) + 1)
    return patches(sides[bisect(sides, budget, key=patches) - 1])
