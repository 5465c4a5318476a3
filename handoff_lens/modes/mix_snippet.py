"""The code of a mix, put together from the snippets of its modes.

Every snippet sets up one sub-agent, `shipping`, and its parent. A mix has that sub-agent once for
each of its modes, under the agent's own name, and one parent whose lists hold them all.
"""

import ast
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .handles import handles_of, subagent_type
from .wiring import Deep, Supervisor, Wiring

_SAMPLE = "shipping"
_PARENT_VARIABLES = ("triage", "swarm", "app")
_OTHER_NAMES = ("triage", "lookup_order", "book_courier")
# A text, a comment, or a name that is neither an attribute nor a keyword argument.
_TOKEN = re.compile(r'"[^"\n]*"|#.*|(?<![\w.])\w+\b(?!=)')
_LONGEST_LIST = 70


@dataclass(frozen=True)
class MixedAgent:
    """A sub-agent, with the snippet and the wiring of its mode."""

    agent: str
    code: str
    wiring: Wiring


def mix_snippet(base_code: str, base_wiring: Wiring, own: Sequence[MixedAgent]) -> str:
    is_taken = _SAMPLE in handles_of(part.agent for part in own).values()
    parts = [*own, MixedAgent("any other" if is_taken else _SAMPLE, base_code, base_wiring)]
    handles = handles_of((part.agent for part in parts), _OTHER_NAMES)
    snippets = [_Snippet(part, handles[part.agent]) for part in parts]
    lists: dict[str, list[str]] = defaultdict(list)
    for snippet in snippets:
        for role, node in snippet.parents_lists():
            lists[role] += [snippet.renamed(snippet.text_of(item)) for item in node.elts]
    # The parent that can take the most kinds of sub-agent: any parent can take a tool.
    lead = max(snippets, key=lambda each: (each.wiring.shape != "tool", type(each.wiring) is Deep))
    blocks = [block for snippet in snippets[:-1] for block in snippet.sub_agent()]
    blocks.append(f"# Set up every other sub-agent as {handles[parts[-1].agent]} is.")
    blocks += [*snippets[-1].sub_agent(), lead.parent(lists)]
    blocks += [line for snippet in snippets for line in snippet.closing_lines()]
    code = "\n".join([_imports(snippets), "", *dict.fromkeys(blocks)])
    return re.sub(r"\n{4,}", "\n\n\n", code)


class _Snippet:
    """One mode's snippet, for one agent."""

    def __init__(self, part: MixedAgent, handle: str) -> None:
        self.wiring = part.wiring
        self._code = _prepared(part, handle)
        self.statements = ast.parse(self._code).body
        self._new = {}
        if part.agent != _SAMPLE:
            own = (_defined(each) for each in self.statements)
            # Classes and constants are the same for every agent, and are kept once.
            variables = (n for n in own if n.islower() and n not in _PARENT_VARIABLES)
            self._new = {n: f"{n.removesuffix('_' + _SAMPLE)}_{handle}" for n in variables}
            node = subagent_type(part.agent, handle) if isinstance(part.wiring, Deep) else handle
            self._new |= {
                _SAMPLE: f"agent_{handle}",
                f'"{_SAMPLE}"': _literal(node),
                '"NAME"': _literal(part.agent),
                '"Ship it."': _literal(f"You are {part.agent}."),
                '"Books deliveries."': _literal(f"Asks {part.agent}."),
            }

    def renamed(self, code: str) -> str:
        # In one pass, so that an agent's name is never read as code.
        return _TOKEN.sub(lambda token: self._new.get(token[0], token[0]), code)

    def text_of(self, node: ast.AST) -> str:
        return ast.get_source_segment(self._code, node) or ""

    def sub_agent(self) -> Iterator[str]:
        for statement in self.statements:
            is_own = not isinstance(statement, ast.ImportFrom | ast.Expr)
            if is_own and _defined(statement) not in _PARENT_VARIABLES:
                lines = self.renamed(self._lines_of(statement))
                is_variable = isinstance(statement, ast.Assign | ast.AnnAssign)
                yield lines if is_variable else f"\n\n{lines}\n\n"

    def parents_lists(self) -> Iterator[tuple[str, ast.List]]:
        """The lists in the parent's set-up, each with what it holds."""
        for call in (node for each in self._parent_statements() for node in ast.walk(each)):
            if isinstance(call, ast.Call):
                named = ((str(keyword.arg), keyword.value) for keyword in call.keywords)
                given = [*zip(("agents", "tools"), call.args, strict=False), *named]
                yield from ((role, node) for role, node in given if isinstance(node, ast.List))

    def parent(self, lists: dict[str, list[str]]) -> str:
        code = "\n".join(map(self._lines_of, self._parent_statements()))
        new = {self.text_of(node): _list(lists[role]) for role, node in self.parents_lists()}
        return "\n" + re.sub("|".join(map(re.escape, new)), lambda old: new[old[0]], code)

    def closing_lines(self) -> list[str]:
        return [self.renamed(self._lines_of(s)) for s in self.statements if isinstance(s, ast.Expr)]

    def _parent_statements(self) -> list[ast.stmt]:
        return [each for each in self.statements if _defined(each) in _PARENT_VARIABLES]

    def _lines_of(self, statement: ast.stmt) -> str:
        """A statement with its comments and decorators."""
        lines, start = self._code.split("\n"), statement.lineno - 1
        while lines[start - 1].startswith(("#", "@")):
            start -= 1
        return "\n".join(lines[start : statement.end_lineno])


def _prepared(part: MixedAgent, handle: str) -> str:
    """A snippet with what it needs to stand beside others."""
    code, wiring = part.code, part.wiring
    if isinstance(wiring, Supervisor) and not wiring.query_argument:
        # A supervisor that is given one worker's handoff tool must be given them all.
        quiet = "" if wiring.routing_messages else ", add_handoff_messages=False"
        tool = f'create_handoff_tool(agent_name="{_SAMPLE}"{quiet})'
        code = code.replace("tools=[lookup_order]", f"tools=[lookup_order, {tool}]")
        code = code.replace(
            "import create_supervisor", "import create_handoff_tool, create_supervisor"
        )
    if part.agent == _SAMPLE:
        return code
    if part.agent != handle:
        override = f'tool_name_override="transfer_to_{handle}"'
        code = re.sub(rf"\bhandoff\(\s*{_SAMPLE}\b", rf"\g<0>, {override}", code)
    code = code.replace(f'Agent("{_SAMPLE}"', 'Agent("NAME"')
    return re.sub(r"(?<=\[)book_courier(, )?|(?<=import )book_courier, ", "", code)


def _defined(statement: ast.stmt) -> str:
    """The name that a statement defines, if it is no import."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
    return ""


def _imports(snippets: list[_Snippet]) -> str:
    names: dict[str, set[str]] = defaultdict(set)
    for statement in (each for snippet in snippets for each in snippet.statements):
        if isinstance(statement, ast.ImportFrom):
            names[str(statement.module)] |= {alias.name for alias in statement.names}
    order = sorted(names, key=lambda module: (module not in sys.stdlib_module_names, module))
    return "\n".join(f"from {name} import {', '.join(sorted(names[name]))}" for name in order)


def _list(items: list[str]) -> str:
    items = list(dict.fromkeys(items))
    if len(short := ", ".join(items)) <= _LONGEST_LIST:
        return f"[{short}]"
    return "[\n" + "".join(f"        {item},\n" for item in items) + "    ]"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)
