"""What to do with a policy in one's own app: the wiring that was measured, and the code to add."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..modes import FRAMEWORKS, FrameworkId, Mode
from .policy_file import usage_code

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


def use_it(mode: Mode, framework: FrameworkId | None, agents: Sequence[str]) -> UseIt:
    """How to get the figures of `mode` with a policy, in `framework` or else in each of them.

    The first of `agents` is the one that starts.
    """
    frameworks = [framework] if framework else list(FRAMEWORKS)
    # The framework that was measured comes first.
    frameworks.sort(key=lambda each: not mode.is_open_to(each))
    return UseIt(_wiring(mode), [_adding(mode, each, agents) for each in frameworks])


def _wiring(mode: Mode) -> Instruction:
    if mode.is_recorded:
        return Instruction("The figures assume the wiring that your log recorded, so keep it.")
    words = (
        f"The figures assume this wiring: {mode.title.removesuffix(' + policy')} "
        f"({mode.framework_name}, {mode.built_with}). Under another one they do not hold."
    )
    return Instruction(words, mode.snippet if mode.snippet_file else "")


def _adding(mode: Mode, framework: FrameworkId, agents: Sequence[str]) -> Instruction:
    is_measured = mode.is_open_to(framework)
    knows_shape = mode.framework == framework
    supervisor = knows_shape and mode.wiring.shape == "supervisor"
    code = usage_code(framework, agents, supervisor=supervisor, loading=_LOADING)
    if framework == "graph" and not knows_shape:
        code += (
            "\n\n# If the first agent is a supervisor, this takes the place of its middleware:\n"
            f"# create_supervisor(..., pre_model_hook=policy.pre_model_hook({agents[0]!r}))"
        )
    name = FRAMEWORKS[framework].name
    if is_measured:
        return Instruction(f"{name}:", code)
    return Instruction(f"{name}, on which these figures were not measured:", code)
