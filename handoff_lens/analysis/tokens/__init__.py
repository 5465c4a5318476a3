"""Estimate the tokens that OpenAI or Anthropic bills for a request, part by part and offline."""

from .count import TokenCount
from .counter import TokenCounter, count_tokens
from .makers import is_rough
from .shares import apportion

__all__ = ["TokenCount", "TokenCounter", "apportion", "count_tokens", "is_rough"]
