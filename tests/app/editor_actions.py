"""Uses the editor in an AppTest."""

from tests.app.reading import widget


def field(app, label):
    """The first text field whose label starts so."""
    return next(each for each in [*app.text_input, *app.text_area] if each.label.startswith(label))


def pick(app, label, start):
    """Choose the option that starts so."""
    box = widget(app, "selectbox", label)
    box.select_index(
        next(n for n, words in enumerate(box.options) if words.startswith(start))
    ).run()


def view(app, name):
    return widget(app, "button_group", "Edit as").set_value(name).run()


def type_yaml(app, typed):
    field(view(app, "yaml"), "YAML").set_value(typed).run()
