"""Puts users' text on a page as text. Streamlit reads nearly every string as Markdown."""

import re

import streamlit as st

from handoff_lens.views.markup import Content, div, tag

# Letters and digits, joined by single marks that mean nothing to Markdown between them.
_ORDINARY = re.compile(r"[^\W_]+(?:(?:[ ._/'-]|, | [·+] | \()[^\W_]+\)?)*")


def literal(text: str) -> str:
    """Markdown that shows exactly `text`.

    Backslashes do not stop Streamlit's rewriting, but a code span does. `styles/app.css` then
    draws it as ordinary words. Ordinary words stay bare, since a screen reader is given a label
    with its backticks.
    """
    if _ORDINARY.fullmatch(text) and "www." not in text.lower():
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # This one prefix is rewritten even inside code, so an invisible joiner breaks it up.
    words = " ".join(text.split()).replace(":material/", ":\u2060material/")
    return f"{fence} {words} {fence}"


def show(*content: Content) -> None:
    st.html(div("hl", *content))


def section(title: str, note: str = "") -> None:
    show(tag("h3", "", title), div("hl-sub", note) if note else "")


def error(message: str) -> None:
    st.error(_lines(message))


def warning(message: str) -> None:
    st.warning(_lines(message))


def _lines(message: str) -> str:
    return "  \n".join(literal(line) for line in message.splitlines() if line.strip())
