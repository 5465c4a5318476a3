"""What `check` found, as text, as JSON and as JUnit XML."""

import re
from dataclasses import asdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..analysis.column import STATES
from ..core.dialects import Json
from ..sets.gate import Gate, Result
from ..text.words import counted, one_line
from .terminal import finding_line

_OUTCOMES = {**STATES, "failed": "FAILED"}


def gate_text(gate: Gate) -> str:
    several = len({result.conversation for result in gate.results}) + len(gate.unreadable) > 1
    lines = []
    for result in gate.results:
        own = [*_problems(result), _outcome(result)]
        lines += [f"{result.conversation}: {line}" for line in own] if several else own
    if not several and any(result.facts == "unchecked" for result in gate.results):
        lines.append(
            "Nothing was checked for missing facts: none is marked as needed, or the query decides."
        )
    lines += [f"caution: {line}" for line in gate.cautions]
    lines += [f"FAILED under --strict: {line}" for line in gate.strict_failures]
    lines += [] if gate.strict else [f"warning: {line}" for line in gate.idle]
    for mode, counts in gate.tally().items() if several else ():
        parts = ", ".join(
            f"{counts[state]:,} {_OUTCOMES[state]}" for state in STATES if counts[state]
        )
        lines.append(f"{mode}: of {counted(counts.total(), 'conversation')}, {parts}.")
    if several and gate.unreadable:
        lines.append(f"{counted(len(gate.unreadable), 'conversation')} could not be checked.")
    return "\n".join(map(one_line, lines))


def gate_json(gate: Gate) -> Json:
    return {
        "ok": gate.exit_code == 0,
        "conversations": len({result.conversation for result in gate.results}),
        "modes": [
            {"mode": mode, **{state: counts[state] for state in STATES}}
            for mode, counts in gate.tally().items()
        ],
        "results": [
            {**asdict(r), "findings": [{**asdict(f), "blocking": f.blocking} for f in r.findings]}
            for r in gate.results
        ],
        "unreadable": [{"conversation": name, "error": why} for name, why in gate.unreadable],
        "idle_rules": gate.idle,
        "strict_failures": gate.strict_failures,
    }


def gate_junit(gate: Gate) -> str:
    """A case for each conversation and mode. One in which nothing was checked is skipped."""
    suite = Element("testsuite", name="handoff-lens check")
    for result in gate.results:
        tag = {"failed": "failure", "unchecked": "skipped", "passed": ""}[result.state]
        _case(suite, result.mode, result.conversation, tag, [_outcome(result), *_problems(result)])
    for name, why in gate.unreadable:
        _case(suite, "unreadable", name, "error", [why])
    if gate.strict_failures:
        _case(suite, "strict", "every rule and mode was checked", "failure", gate.strict_failures)
    suite.set("tests", str(len(suite)))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode") + "\n"


def _case(suite: Element, group: str, name: str, tag: str, lines: list[str]) -> None:
    case = SubElement(suite, "testcase", classname=_xml(group), name=_xml(name))
    if tag:
        SubElement(case, tag, message=_xml(lines[0])).text = "\n".join(map(_xml, lines))


def _xml(text: str) -> str:
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", one_line(text))


def _problems(result: Result) -> list[str]:
    found = dict.fromkeys(finding_line(result.mode, finding) for finding in result.findings)
    return [*found, *(f"{result.mode}: over budget: {line}" for line in result.over_budget)]


def _outcome(result: Result) -> str:
    return (
        f"{result.mode}: {_OUTCOMES[result.state]}. The largest request has "
        f"{result.largest_request:,} tokens. "
        f"[facts {STATES[result.facts]}, leaks {STATES[result.leaks]}]"
    )
