"""A set's bill: a cache that stays warm, the sources of the cost, and what could be done."""

import json
from dataclasses import replace

import pytest

from handoff_lens import compare
from handoff_lens.analysis.charges import usage_by_bill
from handoff_lens.analysis.prices import Usage, price_of
from handoff_lens.cli import main
from handoff_lens.core.dialects import Bill
from handoff_lens.importers import read_conversations
from handoff_lens.importers.calls.span import cache_counts
from handoff_lens.sets.totals import totals_of
from tests.sets.test_audit import audited, shipped

RULES = "Answer kindly, and quote the booking. " * 400
CLAUDE = "claude-sonnet-4-5"
MARK = {"cache_control": {"type": "ephemeral"}}


def log(tmp_path, instructions, model="gpt-5.4", count=4, usage=None):
    """Conversations of two calls each. `instructions` is given the conversation's number."""
    tools = [{"type": "function", "function": {"name": name}} for name in ("lookup", "unused")]
    lines = []
    for n in range(count):
        call = {
            "id": f"c{n}",
            "type": "function",
            "function": {"name": "lookup", "arguments": "{}"},
        }
        messages = [
            {"role": "system", "content": instructions(n)},
            {"role": "user", "content": f"Where is booking {n}?"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{n}", "content": f"seat {n} " * 100},
            {"role": "assistant", "content": "Here."},
        ]
        for sent in (2, 4):
            request = {"model": model, "messages": messages[:sent], "tools": tools}
            response = {"choices": [{"message": messages[sent]}], "usage": usage}
            labels = {"agent": "desk", "conversation": f"talk-{n}"}
            lines.append(json.dumps(labels | {"request": request, "response": response}))
    (tmp_path / "log.jsonl").write_text("\n".join(lines))
    return tmp_path / "log.jsonl"


def recorded(capsys, path, *more):
    return audited(capsys, path, "--modes", "as-recorded", *more)["modes"][0]


def columns(path):
    return [compare(each.load(), "as-recorded").columns[0] for each in read_conversations(path)]


def cold(path):
    return sum(each.cost(price_of("gpt-5.4"), caching=True) for each in columns(path))


@pytest.mark.parametrize("ending", ["", "The customer is number {n}."])
def test_instructions_stay_warm_after_the_first_conversation(tmp_path, capsys, ending):
    path = log(tmp_path, lambda n: RULES + ending.format(n=n))
    mode, rates = recorded(capsys, path), price_of("gpt-5.4").rates
    first = columns(path)[0]
    hit = min(first.tokens.values()) // 128 * 128
    # Here the last step ends in the stretch of text that holds the customer's number.
    hit -= 128 if ending else 0
    saved = 3 * hit * (rates.input - rates.cached) / 1e6
    assert mode["billed"] == mode["cost_with_caching"] == pytest.approx(cold(path) - saved)
    assert "instructions" not in mode["hints"]


def test_instructions_that_begin_with_the_time_stay_cold_and_are_named(tmp_path, capsys):
    path = log(tmp_path, lambda n: f"It is 10:0{n}. {RULES}")
    mode = recorded(capsys, path)
    assert mode["billed"] == pytest.approx(cold(path))
    assert mode["hints"] == {
        "instructions": "they keep changing for desk, which breaks the cache",
        "tool_definitions": "1 of 2 is never called: unused",
    }


def test_a_log_without_definitions_stays_warm_whichever_tools_it_calls(tmp_path, capsys):
    for n in range(4):
        steps = [{"call": f"tool_{n}"}, {"say": "Done."}]
        agents = [{"name": "desk", "instructions": RULES}]
        scenario = {"agents": agents, "turns": [{"user": "Go.", "steps": steps}]}
        (tmp_path / f"{n}.json").write_text(json.dumps(scenario))
    [mode] = audited(capsys, tmp_path, "--modes", "sdk-handoff")["modes"]
    assert mode["billed"] < 0.3 * mode["cost"]
    assert "instructions" not in mode["hints"]


def test_claude_is_billed_with_caching_only_if_the_log_asks(tmp_path, capsys):
    silent = recorded(capsys, log(tmp_path, lambda n: RULES, CLAUDE))
    assert silent["billed"] == pytest.approx(silent["cost"])
    assert silent["cost_with_caching"] < silent["cost"]
    path = log(tmp_path, lambda n: [{"type": "text", "text": RULES, **MARK}], CLAUDE)
    asking = recorded(capsys, path)
    assert asking["billed"] == asking["cost_with_caching"] < cold(path) / 2


def test_a_reported_cache_is_not_discounted_again(tmp_path, capsys):
    usage = {"prompt_tokens": 4000, "completion_tokens": 50}
    usage["prompt_tokens_details"] = {"cached_tokens": 1024}
    mode = recorded(capsys, log(tmp_path, lambda n: RULES, usage=usage))
    assert mode["billed"] == pytest.approx(8 * price_of("gpt-5.4").cost(Usage(4000, 50, 1024)))
    assert sum(mode["cost_by_source"].values()) == pytest.approx(mode["billed"])
    assert mode["hints"]["output"].endswith("is in no reply: try less reasoning effort")


def test_each_source_pays_for_its_own_tokens(tmp_path, capsys):
    path = log(tmp_path, lambda n: "Help.")
    sources, rates = recorded(capsys, path)["cost_by_source"], price_of("gpt-5.4").rates
    column = columns(path)[0]
    [result] = [p.tokens for p in column.pieces(list(column.tokens)[1]) if p.kind == "result"]
    assert sources["results:lookup"] == pytest.approx(4 * result * rates.input / 1e6)
    assert sources["output"] == pytest.approx(4 * column.output_tokens * rates.output / 1e6)


def test_sources_add_up_in_every_mode_whatever_the_order_of_work():
    totals = shipped()
    backwards = replace(totals.audit, examined=dict(reversed(totals.audit.examined.items())))
    for total, again in zip(totals.modes, totals_of(backwards).modes, strict=True):
        cold = sum(e.outcomes[total.mode.id].cost_with_caching for e in backwards.examined.values())
        assert sum(total.cost_by_source.values()) == pytest.approx(total.cost_with_caching)
        assert 0.5 * cold < total.cost_with_caching <= cold + 1e-6
        assert total.cost_by_source == again.cost_by_source
    nested = next(each for each in totals.modes if each.mode.id == "sdk-handoff-nested")
    assert len(nested.set_cost.readers["results:lookup_booking"]) > 1


def test_the_terminal_says_where_the_money_goes(tmp_path, capsys):
    assert main(["audit", str(log(tmp_path, lambda n: RULES)), "--modes", "as-recorded"]) == 0
    printed = capsys.readouterr().out
    assert "billed a month  without caching" in printed
    assert "Where the money goes today, a month:\nInstructions" in printed


def test_a_prediction_loses_the_hits_that_its_policy_breaks():
    bill, as_sent = Bill(4400, 9, 3300, 1100), Usage(4000, 5, 3000)
    assert usage_by_bill(bill, as_sent, as_sent) == Usage(4400, 9, 3300, 1100)
    assert usage_by_bill(bill, Usage(3000, 5, 1000), as_sent) == Usage(3300, 9, 1100, 2200)


@pytest.mark.parametrize(
    "usage",
    [
        {"cache_read": 60, "cache_creation": 30},
        {"priority_cache_read": 60, "priority_cache_creation": 30},
        {"cache_read": 60, "cache_creation": 0, "ephemeral_5m_input_tokens": 30},
        {"input_cache_read": 60, "input_cache_creation_5m": 20, "input_cache_creation_1h": 10},
        {"gen_ai.usage.input_tokens.cached": "60", "gen_ai.usage.input_tokens.cache_write": "30"},
    ],
)
def test_cache_writes_are_read_in_each_spelling(usage):
    assert cache_counts(usage) == (60, 30)
