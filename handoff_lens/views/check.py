"""What `check` found, as text, as JSON and as JUnit XML."""

import re
from dataclasses import asdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..analysis.column import STATES
from ..core.dialects import Json
from ..sets.check import Check
from ..sets.details import ModeCheck
from ..text.words import counted, one_line
from .terminal import finding_line

_OUTCOMES = {**STATES, "failed": "FAILED"}


def check_text(check: Check) -> str:
    unreadable = len(check.totals.unreadable)
    several = check.totals.conversations + unreadable > 1
    lines = []
    for name, result in check.results:
        own = [*_problems(result), _outcome(result)]
        lines += [f"{name}: {line}" for line in own] if several else own
    if not several and any(result.facts == "unchecked" for _, result in check.results):
        lines.append(
            "Nothing was checked for missing facts: none is marked as needed, or the query decides."
        )
    lines += [f"caution: {line}" for line in check.cautions]
    lines += [f"FAILED under --strict: {line}" for line in check.strict_failures]
    lines += [] if check.strict else [f"warning: {line}" for line in check.idle_rules]
    for mode, counts in check.tally().items() if several else ():
        parts = ", ".join(
            f"{counts[state]:,} {_OUTCOMES[state]}" for state in STATES if counts[state]
        )
        lines.append(f"{mode}: of {counted(counts.total(), 'conversation')}, {parts}.")
    if several and unreadable:
        lines.append(f"{counted(unreadable, 'conversation')} could not be checked.")
    return "\n".join(map(one_line, lines))


def check_json(check: Check) -> Json:
    return {
        "ok": check.exit_code == 0,
        "conversations": check.totals.conversations,
        "modes": [
            {"mode": mode, **{state: counts[state] for state in STATES}}
            for mode, counts in check.tally().items()
        ],
        "results": [_result_json(name, result) for name, result in check.results],
        "unreadable": [
            {"conversation": name, "error": why} for name, why in check.totals.unreadable
        ],
        "idle_rules": check.idle_rules,
        "strict_failures": check.strict_failures,
    }


def check_junit(check: Check) -> str:
    """A case for each conversation and mode. One in which nothing was checked is skipped."""
    suite = Element("testsuite", name="handoff-lens check")
    for name, result in check.results:
        tag = {"failed": "failure", "unchecked": "skipped", "passed": ""}[result.state]
        _case(suite, result.mode, name, tag, [_outcome(result), *_problems(result)])
    for name, why in check.totals.unreadable:
        _case(suite, "unreadable", name, "error", [why])
    if check.strict_failures:
        _case(suite, "strict", "every rule and mode was checked", "failure", check.strict_failures)
    suite.set("tests", str(len(suite)))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode") + "\n"


def _result_json(name: str, result: ModeCheck) -> Json:
    findings = [{**asdict(each), "blocking": each.blocking} for each in result.findings]
    return {"conversation": name, **asdict(result), "findings": findings}


def _case(suite: Element, group: str, name: str, tag: str, lines: list[str]) -> None:
    case = SubElement(suite, "testcase", classname=_xml(group), name=_xml(name))
    if tag:
        SubElement(case, tag, message=_xml(lines[0])).text = "\n".join(map(_xml, lines))


def _xml(text: str) -> str:
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", one_line(text))


def _problems(result: ModeCheck) -> list[str]:
    found = dict.fromkeys(finding_line(result.mode, finding) for finding in result.findings)
    return [*found, *(f"{result.mode}: over budget: {line}" for line in result.over_budget)]


def _outcome(result: ModeCheck) -> str:
    return (
        f"{result.mode}: {_OUTCOMES[result.state]}. The largest request has "
        f"{result.largest_request:,} tokens. "
        f"[facts {STATES[result.facts]}, leaks {STATES[result.leaks]}]"
    )
