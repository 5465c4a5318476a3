"""The tools and fields that an agent can really meet, for a person who is writing its rules."""

import json
from dataclasses import dataclass

from ...analysis.expectations import Expectations
from ...analysis.findings.facts import PERSONAL_DATA
from ...core.fields import Path, covers, join_path
from ...text.tokenizer import count_text
from .evidence import Evidence


@dataclass(frozen=True)
class FieldUse:
    """`private` says what kind of forbidden or personal data the field holds, if any."""

    path: Path
    tokens: int
    needed: bool
    private: str

    @property
    def name(self) -> str:
        return join_path(self.path)


@dataclass(frozen=True)
class ToolUse:
    name: str
    tokens: int
    is_own: bool
    needed: bool
    fields: tuple[FieldUse, ...]


def inventory(
    expectations: Expectations, evidence: Evidence, agent: str, model: str
) -> list[ToolUse]:
    """Other agents' tools first, the largest first. Needed and private fields lead."""
    tools = []
    for owner, tool in {**evidence.inherited, **evidence.own}:
        if owner != agent:
            continue
        outputs = [output for name, output in expectations.results if name == tool]
        used = evidence.used.get((agent, tool))
        values: dict[Path, list[str]] = {}
        for output in outputs:
            for path, found in expectations.fields(output).values.items():
                values.setdefault(path, []).extend(found)
        fields = [
            FieldUse(
                path,
                _tokens(path, found, model),
                path in (used or ()),
                _private(expectations, agent, tool, path, found),
            )
            for path, found in values.items()
            if path and all(path)
        ]
        fields.sort(key=lambda each: (not each.needed, not each.private, -each.tokens))
        tokens = sum(count_text(output, model) for output in outputs)
        tools.append(
            ToolUse(tool, tokens, (agent, tool) in evidence.own, used is not None, tuple(fields))
        )
    return sorted(tools, key=lambda each: (each.is_own, -each.tokens))


def _tokens(path: Path, values: list[str], model: str) -> int:
    return count_text(" ".join(f"{json.dumps(path[-1])}: {value}," for value in values), model)


def _private(
    expectations: Expectations, agent: str, tool: str, path: Path, values: list[str]
) -> str:
    secrets, text = expectations.secrets(agent), "\n".join(f"{path[-1]}: {v}" for v in values)
    if hits := PERSONAL_DATA.find(text):
        return expectations.about(agent, hits[0].rule).split(" ", 1)[1]
    is_named = any(covers(rule.path, path) for rule in secrets.fields_of(tool))
    return "forbidden" if is_named or secrets.find("\n".join(values)) else ""
