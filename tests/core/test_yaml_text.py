"""A comment never cuts a forbidden text short in silence, in a policy or in a scenario."""

import pytest

from handoff_lens import InputError
from handoff_lens.importers import read_scenario
from handoff_lens.policy import Policy, PolicyError


def in_a_policy(written):
    text = f"# Zoë's 😀\r\nagents:\r\n  faq:\r\n    must_not_see:{written}\r\n"
    return Policy.parse(text).rules_for("faq").must_not_see


def in_a_scenario(written):
    text = f"title: Zoë's 😀\nagents:\n  - name: faq\n    must_not_see:{written}\n"
    return (
        read_scenario(f"{text}turns: [{{user: Hi, steps: [{{say: Hi}}]}}]").agents[0].must_not_see
    )


@pytest.mark.parametrize("read", [in_a_policy, in_a_scenario])
@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("\n    - Project #heron", 5),
        ("\n    - Project   #heron", 5),
        ("\n    - Order #7731", 5),
        ("\n    - Room # B 12", 5),
        ("\n    - pattern: EMP #\\d+", 5),
        ("\n    - #heron", 5),
        (" Project #heron", 4),
        (" #heron", 4),
        (" [Project #heron]", 4),
    ],
)
def test_a_text_that_a_comment_may_have_cut_is_refused(read, written, line):
    with pytest.raises((InputError, PolicyError), match=f"line {line}: .* Put quotes"):
        read(written)


@pytest.mark.parametrize("read", [in_a_policy, in_a_scenario])
@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("\n    - 'Project #heron' #why", "Project #heron"),
        ("\n    - Project  # the code name", "Project"),
        (" # the code name\n    #why\n    - Project\n    #why", "Project"),
        ("\n    - C#", "C#"),
        ('\n    - "\\ud83d\\ude00"', "😀"),
    ],
)
def test_a_comment_that_cuts_nothing_is_a_comment(read, written, text):
    assert read(written) == [text]
