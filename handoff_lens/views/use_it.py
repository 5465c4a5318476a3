"""What to do with a policy in one's own app: the wiring that was measured, and the code to add."""

from dataclasses import dataclass
from keyword import iskeyword

from ..known_values import PolicyWithValues
from ..modes import FRAMEWORKS, FrameworkId, Mode

_LOADING = 'from handoff_lens.policy import Policy\n\npolicy = Policy.load("policy.yaml")'


@dataclass(frozen=True)
class Instruction:
    """Plain words, and the Python that goes with them, if any."""

    words: str
    code: str = ""


@dataclass(frozen=True)
class UseIt:
    """`wiring` says what the figures assume, and `adding` has the lines for each framework."""

    wiring: Instruction
    adding: list[Instruction]


def use_it(mode: Mode, framework: FrameworkId | None) -> UseIt:
    """How to get the figures of `mode` with a policy, in `framework` or else in each of them."""
    frameworks = [framework] if framework else list(FRAMEWORKS)
    # The framework that was measured comes first.
    frameworks.sort(key=lambda each: not mode.is_open_to(each))
    adding = [_adding(mode, each) for each in frameworks]
    if isinstance(mode.policy, PolicyWithValues):
        adding.append(_hiding(list(mode.policy.known)))
    return UseIt(_wiring(mode), adding)


def _hiding(names: list[str]) -> Instruction:
    arguments = (
        f"{name}=..." if name.isidentifier() and not iskeyword(name) else f"**{{{name!r}: ...}}"
        for name in names
    )
    code = f"with policy.hiding({', '.join(arguments)}):\n    ...  # run the conversation"
    return Instruction("The figures assume that your app gives these values up front:", code)


def _wiring(mode: Mode) -> Instruction:
    if mode.is_recorded:
        return Instruction("The figures assume the wiring that your log recorded, so keep it.")
    words = (
        f"The figures assume this wiring: {mode.title.removesuffix(' + policy')} "
        f"({mode.framework_name}, {mode.built_with}). Under another one they do not hold."
    )
    return Instruction(words, mode.snippet if mode.snippet_file else "")


def _adding(mode: Mode, framework: FrameworkId) -> Instruction:
    name, code = FRAMEWORKS[framework].name, FRAMEWORKS[framework].policy_code(_LOADING)
    if mode.is_open_to(framework):
        return Instruction(f"{name}:", code)
    return Instruction(f"{name}, on which these figures were not measured:", code)
