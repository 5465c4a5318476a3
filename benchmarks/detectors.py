"""How much of each kind of personal data is found, and how often harmless text raises an alarm.

The examples are model-labelled. Each line has a kind, or `none`, and a text with its value in «».
Digits (#), check digits (?) and keys (<A32>) are filled in here, so that no file holds a key.
"""

import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.secrets import Secret, Secrets

from .measurement import Measurement

_LEAST_RECALL, _MOST_ALARMS = 0.95, 0.02
_ALPHABETS = {
    "A": string.ascii_letters + string.digits,
    "H": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
}
_EVERY_KIND = Secrets([Secret(kind=kind) for kind in KINDS])


class Example(NamedTuple):
    kind: str
    before: str
    value: str
    after: str

    def is_right(self) -> bool:
        """The value is found whole, as its kind, and nothing else is. Harmless text has no hit."""
        text = self.before + self.value + self.after
        if self.kind == "none":
            return not _EVERY_KIND.find(text)
        hits = Secrets([Secret.model_validate({"kind": self.kind})]).find(text)
        covered = {place for hit in hits for place in range(hit.start, hit.end)}
        return covered == set(range(len(self.before), len(self.before + self.value)))


def detectors() -> Iterator[Measurement]:
    every = examples()
    total = Counter(each.kind for each in every)
    wrong = Counter(each.kind for each in every if not each.is_right())
    for kind, detector in KINDS.items():
        what = f"{detector.many} missed of {total[kind]}, against 5%"
        yield Measurement(what, wrong[kind], total[kind] * (1 - _LEAST_RECALL), "texts", 1)
    what = f"false alarms in {total['none']} harmless texts, against 2%"
    yield Measurement(what, wrong["none"], total["none"] * _MOST_ALARMS, "texts", 1)


def examples() -> list[Example]:
    lines = Path(__file__).with_name("detector_examples.txt").read_text("utf-8").splitlines()
    return list(map(example, lines))


def example(line: str) -> Example:
    chance = random.Random(line)
    kind, text = line.split(" ", 1)
    text = re.sub(
        r"<([AHU])(\d+)>", lambda f: "".join(chance.choices(_ALPHABETS[f[1]], k=int(f[2]))), text
    )
    before, value, after = re.split("[«»]", text) if "«" in text else (text, "", "")
    value = re.sub("#", lambda _: chance.choice(string.digits), value)
    return Example(kind, before, _with_check_digits(value), after)


def _with_check_digits(value: str) -> str:
    code = re.sub(r"[^\w]", "", value)
    if "??" in value:
        number = int("".join(str(int(each, 36)) for each in code[2:] + code[:2] + "00"))
        return value.replace("??", f"{98 - number % 97:02}")
    if value.endswith("?"):
        weighted = (int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(code)))
        return value[:-1] + str(-sum(sum(divmod(each, 10)) for each in weighted) % 10)
    return value


if __name__ == "__main__":
    print(*detectors(), sep="\n")
