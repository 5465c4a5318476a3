"""What is hidden in the request at hand, beyond what its own messages show.

The steps know nothing of conversations. They ask here, and a protected client opens a `Ledger`
around them to give what it remembers, and to learn what they meet.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ..core.errors import unknown
from ..core.fields import key_of, leaves
from .errors import PolicyError
from .labels import Labelled, tagged_label
from .memory import FieldValue, Values
from .secrets import Forbidden, Secret, Secrets, label_of


@dataclass(repr=False)
class Ledger:
    """One request's account. `fields` has the `field` rules of every agent."""

    fields: Sequence[Secret]
    key: bytes
    recalled: Values
    found: Values = field(default_factory=Values)


_ledger: ContextVar[Ledger | None] = ContextVar("policy_ledger", default=None)
_given: ContextVar[tuple[FieldValue, ...]] = ContextVar("policy_hiding", default=())


@contextmanager
def noting_in(ledger: Ledger) -> Iterator[None]:
    ledger.found.met |= dict.fromkeys(_given.get())
    token = _ledger.set(ledger)
    try:
        yield
    finally:
        _ledger.reset(token)


@contextmanager
def hiding(fields: Sequence[Secret], values: Mapping[str, object]) -> Iterator[None]:
    """Give each value to the rules whose field ends in its name."""
    named: dict[str, list[str]] = {}
    for rule in fields:
        named.setdefault(name_of(rule), []).append(str(rule.field))
    given = list(_given.get())
    for name, value in values.items():
        if name not in named:
            hint = unknown("field", name, named) if named else "It has no field rule."
            raise PolicyError(f"No field rule of this policy ends in {name}. {hint}")
        data = list(value) if isinstance(value, tuple | set | frozenset) else value
        texts = [str(each) for _, each in leaves(data) if each not in (None, "", [], {})]
        given += [(text, each) for text in texts for each in named[name]]
    token = _given.set(tuple(given))
    try:
        yield
    finally:
        _given.reset(token)


def name_of(rule: Secret) -> str:
    """The name by which `hiding` gives a `field` rule its value."""
    return key_of(rule.path)


def secrets_for(
    rules: Sequence[Forbidden], results: Iterable[tuple[str, str]], texts: Iterable[str] = ()
) -> Secrets:
    """What to hide in the request at hand, whose results are given as (tool, text)."""
    ledger, results = _ledger.get(), list(results)
    # Where two rules name one field, the first gives the label.
    own = {rule.field: rule for rule in reversed(rules) if isinstance(rule, Secret) and rule.field}
    others = [rule for rule in ledger.fields if rule.field not in own] if ledger else []
    texts = list(texts) if own or others else []
    earlier = [*(ledger.recalled.met if ledger else ()), *_given.get()]
    known = [(value, own[at]) for value, at in earlier if at in own]
    secrets = Secrets(rules, results, known, texts)
    if ledger:
        # What this agent may see can reach another one later, in a query or a summary.
        for value, rule in (*secrets.held, *Secrets(others, results, texts=texts).held):
            if isinstance(rule, Secret) and rule.field:
                ledger.found.met[value, rule.field] = None
    return secrets


def label_for(rules: Sequence[Forbidden], value: str) -> str:
    """What stands in for a value that all of `rules` found. Only a ledger can take a label back."""
    ledger = _ledger.get()
    passing = [rule for rule in rules if isinstance(rule, Secret) and rule.pass_to]
    if not (ledger and passing):
        return label_of(rules[0])
    label = tagged_label(min(passing, key=label_of), value, ledger.key)
    earlier = ledger.found.labels.get(label) or ledger.recalled.labels.get(label)
    ledger.found.labels[label] = Labelled(
        value, frozenset(passing).union(earlier.rules if earlier else ())
    )
    return label
