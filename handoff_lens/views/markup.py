"""HTML in which users' text can only ever be text."""

from collections.abc import Container, Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path

from .colors import SOURCE_COLORS


class Html(str):
    """Markup that is already safe. Any other string is escaped when it is put in a tag."""


Content = str | Iterable[str]


def tag(name: str, classes: str = "", *content: Content, **attributes: str) -> Html:
    """An element. An underscore in an attribute's name is a hyphen."""
    written = f' class="{_escape(classes)}"' if classes else ""
    for key, value in attributes.items():
        if value:
            written += f' {key.replace("_", "-")}="{_escape(value)}"'
    closing = "" if name == "img" else f"</{name}>"
    return Html(f"<{name}{written}>{join(*content)}{closing}")


def div(classes: str, *content: Content, **attributes: str) -> Html:
    return tag("div", classes, *content, **attributes)


def span(classes: str, *content: Content, **attributes: str) -> Html:
    return tag("span", classes, *content, **attributes)


def table(head: list[str], rows: Iterable[Sequence[str]], numeric: Container[int] = ()) -> Html:
    def line(name: str, cells: Sequence[str]) -> Html:
        return tag(
            "tr",
            "",
            (tag(name, "hl-number" if i in numeric else "", c) for i, c in enumerate(cells)),
        )

    body = (line("td", row) for row in rows)
    return div("hl-scroll", tag("table", "hl-table", line("th", head), body))


def join(*content: Content) -> Html:
    texts: list[str] = []
    for item in content:
        for text in (item,) if isinstance(item, str) else item:
            texts.append(text if isinstance(text, Html) else _escape(text))
    return Html("".join(texts))


@cache
def stylesheet() -> Html:
    sources = "".join(f".hl-{name}{{--source:{color}}}" for name, color in SOURCE_COLORS.items())
    sheets = sorted(Path(__file__).with_name("styles").glob("*.css"))
    rules = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return Html(f"<style>{rules}{sources}</style>")


def _escape(text: str) -> str:
    # Line breaks too, because Streamlit strips the indentation of the HTML that it is given.
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;").replace("\0", "\u2400")
