"""Tokens in a text, offline: toktok has OpenAI's vocabularies built in."""

import re

import toktok  # type: ignore[import-untyped, unused-ignore]

_OLD_VOCABULARY = re.compile(r"gpt-(3\.?5|4($|[-:]))")


def count_text(text: str, model: str) -> int:
    """Count `text` as `model` reads it. Markers such as `<|endoftext|>` are ordinary text."""
    vocabulary = "cl100k_base" if _OLD_VOCABULARY.search(model.lower()) else "o200k_base"
    return int(toktok.batch_count([_without_lone_surrogates(text)], vocabulary, threads=1)[0])


def _without_lone_surrogates(text: str) -> str:
    """JSON can hold half an emoji, which UTF-8 and so the tokenizer cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
