import pytest

from handoff_lens import compare
from handoff_lens.importers import read_scenario
from handoff_lens.views.board import board
from handoff_lens.views.findings import verdict
from tests.importers.samples import exchange, imported, says, user
from tests.scenarios import BLENDER, visible_text

SECRET = 'must_not_see: ["4111 1111 1111 1111"]'


def forbidding(text, mode="sdk-handoff"):
    return compare(read_scenario(BLENDER.replace(SECRET, f'must_not_see: ["{text}"]')), mode)


def test_a_mistyped_secret_earns_a_caution_and_no_claim_about_leaks():
    result = forbidding("4111 1111 1111 1112")
    assert "No mode could leak “4111 1111 1111 1112”" in result.to_dict()["cautions"][0]
    shown = visible_text(verdict(result) + board(result, "d1.1"))
    assert "Check the spelling" in shown
    assert "leaks nothing" not in shown
    assert "no leak" not in shown


@pytest.mark.parametrize("text", ["4111111111111111", "Find the order", "Ship a replacement"])
def test_a_secret_in_a_result_the_instructions_or_a_query_earns_none(text):
    result = forbidding(text, "sdk-handoff-no-tools")
    assert result.verdict.cautions == ()
    assert "leaks nothing" in result.verdict.sentence


def test_a_secret_that_only_routing_holds_is_a_leak_and_no_typo():
    result = forbidding("Successfully transferred", "graph-supervisor")
    assert [finding.kind for finding in result.columns[0].blocking] == ["leak"]
    assert result.verdict.cautions == ()


def test_a_best_mode_that_loses_an_image_says_so():
    result = compare("meter-photo", "sdk-tool,sdk-tool-history")
    assert any(c.startswith("Tool with history loses an image") for c in result.verdict.cautions)
    shown = visible_text(board(result, "d1.1"))
    assert (shown.count("! image lost"), shown.count("an image as base64 text")) == (2, 1)
    assert "image" not in "".join(compare("meter-photo", "sdk-handoff").verdict.cautions)


@pytest.mark.parametrize(("billed", "cautioned"), [(14, False), (30, True)])
def test_a_bill_far_from_the_estimate_is_pointed_out(billed, cautioned):
    call = exchange("Help.", [user("Hello")], says("Hi"))
    call["response"]["usage"]["prompt_tokens"] = billed
    cautions = compare(imported([call]), "as-recorded").verdict.cautions
    assert (f"billed {billed} input tokens where we estimate 14" in "".join(cautions)) is cautioned
