"""A rule of `must_not_see` as one line, which is how a field shows it and a visitor types it."""

from collections.abc import Iterable

from handoff_lens.policy.kinds import KINDS
from handoff_lens.policy.secrets import Forbidden

HOW_TO_TYPE = "A text, or `kind: card`, `field: lookup_order.dob` or `pattern: EMP-\\d{6}`."
KIND_CHOICES = [f"kind: {kind}" for kind in KINDS]


def as_typed(rule: Forbidden) -> str:
    if isinstance(rule, str):
        return rule
    given = rule.model_dump(include={"kind", "field", "pattern"}, exclude_none=True)
    return "".join(f"{key}: {value}" for key, value in given.items())


def from_typed(typed: str, known: Iterable[Forbidden]) -> object:
    """A rule as its file would hold it. One that is `known` stays what it was."""
    key, colon, value = typed.partition(": ")
    rule: object = {key: value.strip()} if colon and key in ("kind", "field", "pattern") else typed
    if typed.strip().lower() in KINDS:
        # Whoever types "email" means the addresses, and not the word.
        rule = {"kind": typed.strip().lower()}
    return next((each for each in known if as_typed(each) == typed), rule)
