"""Estimates against what OpenAI really billed."""

import json
from pathlib import Path

import pytest

from benchmarks.token_accuracy import errors_by_group, p95, table_row
from handoff_lens.analysis.tokens import TokenCounter
from handoff_lens.request import RequestReader


@pytest.fixture(scope="module")
def errors(shared_data):
    return errors_by_group(shared_data / "billed" / "billed.jsonl")


def test_most_bills_are_met_exactly_and_nearly_all_closely(errors):
    assert errors["all"].count(0) / len(errors["all"]) >= 0.88
    assert p95(errors["all"]) <= 0.02


def test_the_documented_figures_are_the_measured_ones(errors):
    page = (Path(__file__).parents[3] / "docs" / "tokens.md").read_text(encoding="utf-8")
    for group in errors:
        assert table_row(group, errors[group]) in page


@pytest.mark.parametrize(
    "log",
    [
        "openai_chat/langgraph_supervisor",
        "openai_chat/agents_sdk_research_handoff",
        "openai_responses/agents_sdk_recipe_handoff",
    ],
)
def test_every_request_of_a_real_multi_agent_run_is_met_exactly(shared_data, log):
    lines = (shared_data / "conversations" / f"{log}.calls.jsonl").read_bytes().splitlines()
    reader, counter = RequestReader(), TokenCounter()
    for call in map(json.loads, lines):
        usage = call["response"]["usage"]
        billed = usage.get("prompt_tokens") or usage["input_tokens"]
        assert counter.count(reader.read(call["request"])).total == billed
