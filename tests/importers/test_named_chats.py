import pytest

from handoff_lens import InputError
from handoff_lens.importers import read


@pytest.mark.parametrize(
    ("text", "asked", "agents"),
    [
        ("Q: Low tide\nA: Noon.\nQ: High\nA: Six.", ["Low tide", "High"], ["assistant"]),
        ("Alice: Is it low?\nBob: Yes.\nNote: at noon", ["Is it low?"], ["Bob"]),
        ("Bob: How can I help?\nAlice: Tides.\nBob: Noon.", ["Tides."], ["Bob"]),
        ("**Alice:** Tides.\n**Assistant:** Noon.", ["Tides."], ["assistant"]),
        ("Q1: Low\nA1: Noon.\nQ2: High\nA2: Six.", ["Low", "High"], ["assistant"]),
        ("Subject: Tides\nAlice:\nIs it low?\n\nBob:\nYes.", ["Is it low?"], ["Bob"]),
        ("System: Be brief.\nAlice: Is it low?\nBob: Yes.", ["Is it low?"], ["Bob"]),
        ("User: Tides.\nBob: Noon.", ["Tides."], ["Bob"]),
        (
            "Date: 3 May\nAl (user): Hi\nBo: Wait\nCy: Noon\nAl: Ta\nBo: Bye\nCy: Bye",
            ["Hi", "Ta"],
            ["Bo", "Cy"],
        ),
    ],
)
def test_a_chat_under_names_or_letters_is_read(text, asked, agents):
    scenario = read(text).scenario
    assert [turn.user for turn in scenario.turns] == asked
    assert [agent.name for agent in scenario.agents] == agents


def test_a_user_who_is_told_by_the_first_words_is_named_in_a_note():
    assert "the user is taken to be: Alice." in read("Alice: Is it low?\nBob: Yes.").notes[0]


@pytest.mark.parametrize("text", ["Al: Hi.\nBo: Hi.", "Al: Low?\nBo: No\nCy: Yes\n" * 2])
def test_an_unclear_user_is_asked_for(text):
    with pytest.raises(InputError, match=r"nothing says who the user is.*'Al \(user\):'"):
        read(text)
