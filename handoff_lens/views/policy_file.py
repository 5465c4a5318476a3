"""A policy as YAML, with the reason for each rule beside it."""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from ..policy import Policy
from ..policy.rules import Cut, Rules
from ..sets.fit import Fit
from ..text.words import one_line

_PLAIN = re.compile(r"(?!(?:null|true|false|yes|no|on|off|y|n)$)[A-Za-z_][\w.*-]*", re.I | re.A)
_WIDTH = 100


def policy_yaml(policy: Policy, fit: Fit | None = None, heading: Sequence[str] = ()) -> str:
    fit = fit or Fit(policy)
    lines = [
        *(line for text in (*heading, *fit.conflicts) for line in _comment(text)),
        "version: 1",
    ]
    lines.append("agents:" if policy.agents else "agents: {}")
    for agent, rules in policy.agents.items():
        body = [f"    {line}" for line in _rules(agent, rules, fit)]
        lines += [f"  {_scalar(agent)}:" if body else f"  {_scalar(agent)}: {{}}", *body]
    return "\n".join(lines) + "\n"


def without_texts(policy: Policy) -> Policy:
    """The policy for a report that quotes nothing, in which a forbidden text is itself a secret."""
    agents = {}
    for agent, rules in policy.agents.items():
        secrets = [
            f"(forbidden text {number}, not shown)" if isinstance(rule, str) else rule
            for number, rule in enumerate(rules.must_not_see, 1)
        ]
        agents[agent] = rules.model_copy(update={"must_not_see": secrets})
    return policy.model_copy(update={"agents": agents})


def _rules(agent: str, rules: Rules, fit: Fit) -> Iterator[str]:
    if rules.must_not_see:
        yield "must_not_see:"
    for secret in rules.must_not_see:
        yield from _reason(fit.secret_reasons.get((agent, secret)))
        if isinstance(secret, str):
            yield f"  - {_scalar(secret)}"
        else:
            given = secret.model_dump(exclude_none=True, exclude={"pass_to"}).items()
            parts = [f"{key}: {_scalar(value)}" for key, value in given]
            if secret.pass_to:
                parts.append(f"pass_to: [{', '.join(map(_scalar, secret.pass_to))}]")
            yield f"  - {{{', '.join(parts)}}}"
    if rules.turns:
        yield f"turns: {rules.turns}"
    if rules.answers != "all":
        yield f"answers: {rules.answers}"
    if rules.tools:
        yield "tools:"
    for tool, rule in rules.tools.items():
        yield from _reason(fit.tool_reasons.get((agent, tool)))
        yield from _cut(tool, rule) if isinstance(rule, Cut) else [f"  {_scalar(tool)}: {rule}"]


def _cut(tool: str, rule: Cut) -> Iterator[str]:
    yield f"  {_scalar(tool)}:"
    for key, paths in (("fields", rule.fields), ("without", rule.without)):
        if paths is None:
            continue
        names = list(map(_scalar, paths))
        line = f"    {key}: [{', '.join(names)}]"
        yield from (
            [line] if len(line) < _WIDTH - 4 else [f"    {key}:", *(f"      - {n}" for n in names)]
        )
    if rule.clip:
        yield f"    clip: {rule.clip}"


def _reason(why: str | None) -> list[str]:
    return [f"  {line}" for line in _comment(why or "")]


def _comment(text: str) -> list[str]:
    plain = "".join(c if c.isprintable() else "?" for c in one_line(text))
    return [f"# {line}" for line in wrap(plain, _WIDTH - 8, break_long_words=False)]


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
