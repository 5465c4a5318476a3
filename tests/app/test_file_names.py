import pytest

from components.widgets.file_names import file_name


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Cracked blender", "cracked-blender.yaml"),
        ("../Refund: a/b\\c?\n", "refund-a-b-c.yaml"),
        ("Größe हिंदी 注文", "größe-हिंदी-注文.yaml"),
        ("?!", "conversation.yaml"),
        ("NUL", "nul-conversation.yaml"),
        ("a" * 59 + " b" * 200, "a" * 59 + ".yaml"),
    ],
)
def test_a_title_becomes_a_safe_name(title, name):
    assert file_name(title, "yaml") == name
