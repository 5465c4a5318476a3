"""The policy API in the manual of release 0.1.0, and the policy files that it wrote."""

import json

import pytest
import yaml
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner
from agents.run_config import ModelInputData
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph_supervisor import create_supervisor
from openai import AsyncOpenAI

from handoff_lens import compare
from handoff_lens.policy import Policy, PolicyError
from tests.loopback import API_KEY
from tests.release.offered import CARD, EXPORTED_POLICY, FITTED_POLICY

QUESTION, MASKED = f"Charge {CARD}.", "Charge [card]."
ORDER = {
    "order": "7731",
    "dob": "1984-02-29",
    "items": [{"sku": "B1", "photo": "b1.png"}],
    "cards": {"visa_12": {"id": "visa_12", "note": "work"}},
}


def called(tool, result):
    call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": tool, "content": result},
    ]


def contents(messages):
    return [each["content"] for each in messages if each["content"]]


HISTORY = [
    {"role": "user", "content": "Four turns ago."},
    {"role": "user", "content": "I am EMP-123456, of Project Heron."},
    {"role": "assistant", "content": "An early answer."},
    {"role": "user", "content": "I was born on 1984-02-29."},
    *called("lookup_order", json.dumps(ORDER)),
    *called("read_log", "x" * 500),
    *called("search", "Ten results."),
    *called("weather", "Sunny."),
    *called("book_replacement", "Booked."),
    {"role": "assistant", "content": "The last answer."},
    {"role": "user", "content": QUESTION},
]


@pytest.fixture
def policy(manual_policy):
    return Policy.load(manual_policy)


@pytest.mark.parametrize("stored", [False, True], ids=["the manual's", "the exported"])
def test_each_rule_of_the_file_acts(policy, stored):
    policy = Policy.load(EXPORTED_POLICY) if stored else policy
    before = json.dumps(HISTORY)
    assert contents(policy.apply("Shipping", HISTORY, own_tools=["book_replacement"])) == [
        "I am [hidden], of [hidden].",
        "I was born on [dob].",
        '{"order":"7731","items":[{"sku":"B1"}],"cards":{"visa_12":{"id":"visa_12"}}}',
        "x" * 400 + "…",
        "Booked.",
        "The last answer.",
        MASKED,
    ]
    assert policy.apply("triage", HISTORY) == HISTORY
    assert json.dumps(HISTORY) == before


def test_the_fitted_file_keeps_the_rules_of_each_agent():
    policy = Policy.load(str(FITTED_POLICY))
    seen = {
        name: contents(policy.apply(name, HISTORY)) for name in ("shipping", "billing", "triage")
    }
    assert {"I am [hidden], of [hidden].", "I was born on [dob].", MASKED} < set(seen["shipping"])
    assert '{"order":"7731"}' in seen["shipping"]
    assert set(contents(HISTORY)) - set(seen["billing"]) == {json.dumps(ORDER)}
    assert set(contents(HISTORY)) - set(seen["triage"]) == {"Booked."}


def test_the_fitted_file_still_mends_its_conversation():
    modes = ["sdk-handoff", "sdk-handoff+policy"]
    result = compare("cracked-blender", modes, policy=FITTED_POLICY, framework="sdk").to_dict()
    assert [run["state"] for run in result["runs"]] == ["failed", "passed"]


def test_a_listed_agent_does_not_inherit_from_the_star(manual_policy):
    rules = {"*": {"must_not_see": [{"kind": "card"}]}, "billing": {"tools": {"search": "keep"}}}
    manual_policy.write_text(json.dumps({"version": 1, "agents": rules}))
    policy, items = Policy.load(manual_policy), [{"role": "user", "content": QUESTION}]
    assert [contents(policy.apply(name, items)) for name in ("faq", "billing")] == [
        [MASKED],
        [QUESTION],
    ]


def test_a_mistake_names_its_line_and_the_nearest_key(manual_policy):
    manual_policy.write_text(yaml.safe_dump({"agents": {"shipping": {"turn": 3}}}))
    with pytest.raises(PolicyError, match=r"line 3.*turns"):
        Policy.load(manual_policy)


def test_history_on_the_server_raises_policy_error(policy):
    with pytest.raises(PolicyError):
        policy.apply("shipping", [{"type": "item_reference", "id": "msg_1"}])


async def test_the_filters_for_the_agents_sdk(policy, server):
    def ours(data):
        added = {"role": "user", "content": "Project Heron"}
        return ModelInputData([*data.model_data.input, added], data.model_data.instructions)

    sent = []
    async with AsyncOpenAI(base_url=server.url, api_key=API_KEY) as client:
        model = OpenAIChatCompletionsModel("gpt-5.4", client)
        for each in (policy.model_input_filter, policy.model_input_filter_after(ours)):
            config = RunConfig(model, call_model_input_filter=each, tracing_disabled=True)
            await Runner.run(Agent(name="shipping"), QUESTION, run_config=config)
            sent.append(contents(server.bodies[-1]["messages"]))
    assert sent == [[MASKED], [MASKED, "[hidden]"]]


def test_the_middleware_leaves_the_stored_history(policy, server, model):
    agent = create_agent(model, [], middleware=[policy.middleware("shipping")])
    assert agent.invoke({"messages": [QUESTION]})["messages"][0].content == QUESTION
    assert contents(server.bodies[-1]["messages"]) == [MASKED]


def test_the_hooks_for_a_supervisor(policy, server, model):
    def ours(state):
        return {"llm_input_messages": [*state["messages"], HumanMessage("Project Heron")]}

    sent, workers = [], [create_agent(model, [], name="billing")]
    for hook in (policy.pre_model_hook("shipping"), policy.pre_model_hook("shipping", after=ours)):
        app = create_supervisor(workers, model=model, pre_model_hook=hook).compile()
        app.invoke({"messages": [QUESTION]})
        sent.append(contents(server.bodies[-1]["messages"]))
    assert sent == [[MASKED], [MASKED, "[hidden]"]]
