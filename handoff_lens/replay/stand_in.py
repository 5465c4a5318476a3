"""What takes the place of a summary that nobody has written, so that it can be priced."""

from ..run import ASSUMED_SUMMARY_TOKENS
from ..text.tokenizer import count_text


def stand_in(moment: str, model: str) -> str:
    """A text that says nothing. It names its request, since no two summaries share a cache."""
    words = f"[No summary is given for {moment}. This assumes {ASSUMED_SUMMARY_TOKENS} tokens.]"
    return words + " ." * (ASSUMED_SUMMARY_TOKENS - count_text(words, model))
