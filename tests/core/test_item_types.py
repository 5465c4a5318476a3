"""A secret in any type of item or block is seen by the leak check, and masked by a policy.

The types are those of the installed libraries, so a type that a release adds is tried too.
"""

import json
from typing import get_args

import pytest
from agents import TResponseInputItem
from anthropic.types import ContentBlockParam
from anthropic.types.beta import BetaContentBlockParam
from langchain_core.messages.content import ContentBlock
from openai.types.chat import ChatCompletionContentPartParam
from openai.types.responses import ResponseInputContentParam
from typing_extensions import get_type_hints, is_typeddict

from handoff_lens.analysis.request_search import RequestSearch
from handoff_lens.core.item_types import type_of
from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.secrets import Secret, Secrets
from handoff_lens.request import read_request

SECRET = "Project Heron"
POLICY = Policy.parse({"agents": {"*": {"must_not_see": [SECRET]}}})
# These hold no words: names and ids that hold a request together, bytes, and flags.
NO_WORDS = {
    *("type", "role", "name", "status", "cache_control"),
    *("id", "call_id", "tool_call_id", "tool_use_id", "file_id", "approval_request_id"),
    *("signature", "encrypted_content", "base64", "file_data", "fingerprint", "input_audio"),
    *("redacted_thinking.data", "image_generation_call.result"),
}


def keys_by_type(*unions):
    found = {}
    for union in unions:
        if not is_typeddict(union):
            inner = keys_by_type(*get_args(union))
        else:
            keys = get_type_hints(union)
            inner = {name: set(keys) for name in words_of(keys["type"])}
        for name, keys in inner.items():
            found[name] = found.get(name, set()) | keys
    return found


def words_of(literal):
    if isinstance(literal, str):
        return [literal]
    return [word for each in get_args(literal) for word in words_of(each)]


ITEMS = keys_by_type(TResponseInputItem)
BLOCKS = keys_by_type(
    ResponseInputContentParam,
    ChatCompletionContentPartParam,
    ContentBlockParam,
    BetaContentBlockParam,
    ContentBlock,
)
CALL = {"type": "function_call", "call_id": "1", "name": "look", "arguments": "{}"}


def holding_the_secret(name, keys):
    """One item of a type for each key that could hold words."""
    base = {"type": name, "call_id": "1"} | ({"role": "user"} if "role" in keys else {})
    for key in sorted(keys):
        if not {key, f"{name}.{key}"} & NO_WORDS:
            yield {**base, key: SECRET}
            yield {**base, key: [{"type": "text", "text": SECRET}]}


def leaks(*items, rule=SECRET):
    request = read_request({"input": [CALL, *items]})
    return [each.found for each in RequestSearch().exposures(Secrets([rule]), request)]


def assert_seen_and_masked(item):
    assert leaks(item) == [SECRET], item
    after = POLICY.apply("any", [CALL, item])
    assert SECRET not in json.dumps(after), item


def said(*blocks, **keys):
    return {"role": "assistant", "content": list(blocks), **keys}


def test_the_libraries_types_are_found():
    assert {"custom_tool_call", "mcp_call", "shell_call_output"} <= ITEMS.keys()
    assert {"document", "server_tool_use", "text-plain", "input_file"} <= BLOCKS.keys()


@pytest.mark.parametrize("name", sorted(ITEMS))
def test_in_every_item(name):
    assert type_of({"type": name}).is_item or "role" in ITEMS[name]
    if type_of({"type": name}).meaning == "server history":
        with pytest.raises(PolicyError, match="server"):
            POLICY.apply("any", [{"type": name, "id": "1"}])
    for item in holding_the_secret(name, ITEMS[name]):
        assert_seen_and_masked(item)


@pytest.mark.parametrize("name", sorted(BLOCKS))
def test_in_every_block(name):
    if name == "compaction":
        with pytest.raises(PolicyError, match="compaction"):
            POLICY.apply("any", [said({"type": name, "content": "So far."})])
        return
    for block in holding_the_secret(name, BLOCKS[name]):
        assert_seen_and_masked(said(block))


@pytest.mark.parametrize(
    "item",
    [
        said(refusal=SECRET),
        said(reasoning_content=SECRET),
        said(audio={"id": "1", "transcript": SECRET}),
        said({"type": "text", "text": "See.", "citations": [{"cited_text": SECRET}]}),
        said({"type": "document", "source": {"type": "text", "data": SECRET}}),
        said(tool_calls=[{"id": "2", "custom": {"name": "run", "input": SECRET}}]),
        said({"type": "tool_use", "id": "2", "name": "book", "input": {"name": SECRET}}),
        said(f"On {SECRET}:\n<CONVERSATION HISTORY>\n1. user: Hi\n</CONVERSATION HISTORY>"),
        {"type": "next_years_item", "data": {"notes": [SECRET]}},
    ],
)
def test_in_keys_that_are_nested_or_unknown(item):
    assert_seen_and_masked(item)


def test_a_forbidden_name_is_seen_and_left_out():
    named = {"role": "user", "name": SECRET, "content": "Hi"}
    assert leaks(named) == [SECRET]
    assert POLICY.apply("any", [named]) == [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize("tool", ["custom_tool_call", "shell_call"])
def test_the_check_knows_a_short_field_in_every_result_in_which_a_policy_masks_it(tool):
    items = [
        {"type": tool, "call_id": "2", "name": "chart"},
        {"type": f"{tool}_output", "call_id": "2", "output": '{"age": 39}'},
    ]
    rule = Secret(field="chart.age")
    assert leaks(*items, rule=rule) == ["39"]
    policy = Policy.parse({"agents": {"*": {"must_not_see": [rule]}}})
    assert leaks(*policy.apply("any", items), rule=rule) == []


@pytest.mark.parametrize(
    "item",
    [
        {"type": "reasoning", "encrypted_content": "Qx/low+9z"},
        {"type": "image_generation_call", "id": "2", "result": "Qx/low+9z"},
        said({"type": "redacted_thinking", "data": "Qx/low+9z"}),
        said({"type": "document", "source": {"type": "base64", "data": "Qx/low+9z"}}),
        said({"type": "input_image", "image_url": "data:image/png;base64,Qx/low", "detail": "low"}),
    ],
)
def test_bytes_that_spell_a_secret_by_chance_are_no_leak_and_stay_whole(item):
    assert leaks(item, rule="low") == []
    assert Policy.parse("agents: {a: {must_not_see: low}}").apply("a", [item]) == [item]
