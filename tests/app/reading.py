"""Reads what an AppTest shows."""

import re

from tests.scenarios import visible_text


def html_of(app):
    shown = (each.proto for each in app.get("html") if not each.proto.unsafe_allow_javascript)
    return "".join(each.body for each in shown)


def text_of(app):
    assert not app.exception
    return visible_text(html_of(app))


def titles_of(app):
    return re.findall(r'class="hl-title">(?:<span[^>]*></span>)?([^<]*)', html_of(app))


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()


def widget(app, kind, label):
    """By its label, since its key changes whenever something else sets its value."""
    return next(each for each in app.get(kind) if each.label == label)


def upload(app, text, name="mine.yaml"):
    app.file_uploader(key="upload").set_value((name, text.encode(), "text/plain")).run()
