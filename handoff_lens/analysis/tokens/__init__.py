"""Estimate the input tokens that OpenAI bills for a request, part by part and offline."""

from .counter import TokenCount, TokenCounter, count_tokens
from .shares import apportion

__all__ = ["TokenCount", "TokenCounter", "apportion", "count_tokens"]
