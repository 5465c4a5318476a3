"""What OpenAI's and Claude's prompt caches do with the requests of one run, as documented."""

from .asked import is_billed_with_caching
from .rules import MINIMUM, STEP
from .use import CacheUse, cache_use

__all__ = ["MINIMUM", "STEP", "CacheUse", "cache_use", "is_billed_with_caching"]
