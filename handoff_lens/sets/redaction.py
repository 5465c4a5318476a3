"""Takes the secrets out of a finding, so that it can be printed in a CI log."""

from dataclasses import replace

from ..analysis.expectations import NAMELESS, Expectations
from ..analysis.findings import Finding
from ..analysis.findings.facts import PERSONAL_DATA
from ..policy.masking import masked_result, masked_text
from ..text.words import quote


def redacted(finding: Finding, expectations: Expectations) -> Finding:
    """A leaked value is named by its kind, and any other text is masked by every agent's rules."""
    if finding.kind in ("leak", "personal-data"):
        shapes = [hit.rule for hit in PERSONAL_DATA.find(finding.text)]
        kind = expectations.about(finding.agent, shapes[0]) if shapes else finding.about
        what = kind if kind == finding.about else f"{finding.about} ({kind})"
        why = "which it must not see" if finding.kind == "leak" else "and no rule forbids it"
        where = "" if finding.message else " It is outside the messages."
        return replace(finding, text=what, detail=f"{finding.agent} receives {what}, {why}.{where}")
    text = _masked(_without_fields(finding.text, expectations), expectations)
    # The quotation is cut short, which could leave most of a value that no rule then finds.
    detail = finding.detail.replace(quote(finding.text), quote(text))
    return replace(finding, text=text, detail=_masked(detail, expectations))


def _without_fields(text: str, expectations: Expectations) -> str:
    """A finding may quote a whole result, where a short value stands beside its key."""
    tools = dict.fromkeys(tool for tool, output in expectations.results if output == text)
    for tool in tools:
        text = masked_result(tool, text, expectations.secrets(NAMELESS))
    return text


def _masked(text: str, expectations: Expectations) -> str:
    return masked_text(masked_text(text, expectations.secrets(NAMELESS)), PERSONAL_DATA)
