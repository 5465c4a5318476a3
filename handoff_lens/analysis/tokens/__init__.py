"""Estimate the input tokens that OpenAI bills for a request, part by part and offline."""

from handoff_lens.analysis.tokens.counter import TokenCount, TokenCounter, count_tokens
from handoff_lens.analysis.tokens.shares import apportion

__all__ = ["TokenCount", "TokenCounter", "apportion", "count_tokens"]
