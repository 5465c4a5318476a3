"""Small real apps with `policy.protect` as their one line, judged by what the server gets."""

import asyncio
import json
from contextlib import closing

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    ModelSettings,
    RunConfig,
    Runner,
    SQLiteSession,
    function_tool,
    input_guardrail,
)
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel
from pydantic_ai import Agent as PydanticAgent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from handoff_lens import compare
from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.labels import KEY_VARIABLE
from tests.loopback import Loopback, Reply
from tests.policy.apps import (
    APIS,
    CARD,
    DOB,
    calls,
    graph_model,
    graph_team,
    lookup,
    run_graph,
    run_sdk,
    sdk_model,
)
from tests.policy.clients import Way, labels_in

EMAIL = "ada@example.com"
ASKED = f"I paid with {CARD}. Send the receipt to {EMAIL}."
HIDDEN = "[{kind: card}, {kind: email, pass_to: [send_receipt]}, {field: lookup.dob}]"


def policy_for(*agents):
    return Policy.parse(
        "agents:\n" + "".join(f"  {a}: {{must_not_see: {HIDDEN}}}\n" for a in agents)
    )


class Shop(Loopback):
    """A model that copies the address as it was shown, and the tool that it sends it to."""

    def __init__(self, *script):
        super().__init__(respond=self._next)
        self.steps, self.receipts = list(script), []

        def send_receipt(to: str) -> str:
            """Send a receipt."""
            self.receipts.append(to)
            return f"Sent to {to}."

        self.send_receipt = send_receipt

    def _next(self, body):
        step, shown = self.steps.pop(0), [*labels_in(body), EMAIL][0]
        return step(shown) if callable(step) else step

    def leaks(self):
        """The numbers of the requests that held a secret."""
        texts = map(json.dumps, self.bodies)
        return [n for n, text in enumerate(texts) if any(s in text for s in (CARD, DOB, EMAIL))]


def receipt(shown):
    return calls("send_receipt", to=shown)


def sdk_app(api, policy, log=None, way="async"):
    """Triage, behind a guardrail, looks the customer up and calls refunds as a tool."""

    def delegate(shown):
        return calls("refunds", input=f"Born {DOB}. Write to {shown}.")

    script = ["Fine.", calls("lookup"), delegate, receipt, "Sent.", "Done.", "Fine.", "Yes."]
    with Shop(*script) as shop, closing(SQLiteSession("ada")) as session:
        model = sdk_model(shop, api, log, policy)

        @input_guardrail(run_in_parallel=False)
        async def on_topic(context, agent, given):
            guard = Agent("guard", instructions="Is this about an order?", model=model)
            await Runner.run(guard, given, run_config=RunConfig(tracing_disabled=True))
            return GuardrailFunctionOutput(None, tripwire_triggered=False)

        refunds = Agent("refunds", model=model, tools=[function_tool(shop.send_receipt)])
        # A config of its own would hide this run from a filter.
        as_tool = refunds.as_tool(
            "refunds", "Refunds.", run_config=RunConfig(tracing_disabled=True)
        )
        tools = [function_tool(lookup), as_tool]
        triage = Agent("triage", model=model, tools=tools, input_guardrails=[on_topic])
        for words in (ASKED, f"Was that {DOB}?"):
            run_sdk(triage, words, None, way, session=session)
    return shop


@pytest.mark.parametrize(("api", "way"), [("chat", "async"), ("responses", "streamed")])
def test_the_agents_sdk_with_a_guardrail_and_an_agent_as_a_tool(api, way):
    shop = sdk_app(api, policy_for("guard", "refunds"), way=way)
    # These are the requests of triage, which has no rules.
    assert shop.leaks() == [1, 2, 5, 7]
    assert shop.receipts == [EMAIL]


def test_a_label_passes_from_one_agent_to_the_tool_of_another():
    shop = sdk_app("chat", policy_for('"*"'))
    assert (shop.leaks(), shop.receipts) == ([], [EMAIL])


def test_a_session_is_known_to_a_call_with_a_time_limit():
    with Shop(calls("lookup"), "Found.", "Yes.") as shop, closing(SQLiteSession("ada")) as session:
        model, limit = sdk_model(shop, "chat", policy=policy_for("faq")), ModelSettings(timeout=30)
        faq = Agent("faq", model=model, model_settings=limit, tools=[function_tool(lookup)])
        run_sdk(faq, "Hello.", None, session=session)
        asyncio.run(session.clear_session())
        run_sdk(faq, f"Was that {DOB}?", None, session=session)
    assert shop.leaks() == []


@pytest.mark.parametrize("way", ["async", "streamed"])
def test_a_guardrail_in_a_task_of_its_own_knows_the_session(way):
    with Shop(calls("lookup"), *["Fine."] * 3) as shop, closing(SQLiteSession("ada")) as session:
        model = sdk_model(shop, "chat", policy=policy_for('"*"'))

        @input_guardrail
        async def on_topic(context, agent, given):
            config = RunConfig(tracing_disabled=True)
            await Runner.run(Agent("guard", model=model), f"Born {DOB}.", run_config=config)
            return GuardrailFunctionOutput(None, tripwire_triggered=False)

        faq = Agent("faq", model=model, tools=[function_tool(lookup)])
        run_sdk(faq, "Hello.", None, way, session=session)
        run_sdk(faq.clone(input_guardrails=[on_topic]), "Again.", None, way, session=session)
    assert (len(shop.bodies), shop.leaks()) == (4, [])


def test_history_on_the_server_raises_on_the_first_request():
    with Shop("Hello.") as shop:
        agent = Agent("faq", model=sdk_model(shop, "responses", policy=policy_for("faq")))
        with pytest.raises(PolicyError, match="server holds"):
            run_sdk(agent, "Hello.", None, conversation_id="conv_1")
    assert shop.received == []


def summarising_app(api, policy, log=None, way="sync"):
    def summary(shown):
        return f"The customer is at {shown}, and wants a receipt."

    with Shop(calls("lookup"), f"Your birthday is {DOB}.", summary, receipt, "Sent.") as shop:
        # The summariser has a model of its own, as it would to be cheaper.
        model, cheaper = (graph_model(shop, api, log, policy) for _ in range(2))
        summarise = SummarizationMiddleware(cheaper, trigger=("messages", 5), keep=("messages", 1))
        agent = create_agent(
            model,
            [lookup, shop.send_receipt],
            middleware=[summarise],
            name="refunds",
            checkpointer=InMemorySaver(),
        )
        for words in (ASKED, f"Yes, {DOB}. Please send it."):
            run_graph(agent, words, way)
    return shop


@pytest.mark.parametrize(("api", "way"), [("chat", "streamed"), ("responses", "sync")])
def test_create_agent_with_a_summariser(api, way):
    shop = summarising_app(api, policy_for("refunds"), way=way)
    assert (len(shop.bodies), shop.leaks(), shop.receipts) == (5, [], [EMAIL])


@pytest.mark.parametrize("app", [sdk_app, summarising_app])
@pytest.mark.parametrize("api", APIS)
def test_a_prediction_is_what_the_protected_app_sends_asides_included(
    tmp_path, monkeypatch, app, api
):
    monkeypatch.setenv(KEY_VARIABLE, "the same for both")
    policy, log = policy_for("guard", "refunds"), tmp_path / "calls.jsonl"
    app(api, None, log)
    run = compare(log, "as-recorded+policy", policy=policy).columns[0].run
    assert run.error is None
    assert run.asides
    predicted = sorted(run.exchanges + run.asides, key=lambda each: each.caller["time"])
    sent = app(api, policy).bodies
    assert [each.request.body for each in predicted] == sent


def test_a_plain_graph_is_named_by_its_nodes():
    with Shop("Billing.", "Hello.") as shop:
        model = graph_model(shop, "chat", policy=policy_for("faq"))
        graph = StateGraph(MessagesState)
        graph.add_sequence(
            [
                (name, lambda s: {"messages": model.invoke(s["messages"])})
                for name in ("sort", "faq")
            ]
        )
        graph.add_edge(START, "sort").compile().invoke({"messages": [ASKED]})
    assert (len(shop.bodies), shop.leaks()) == (2, [0])


def test_a_supervisor_with_a_prompt_and_a_response_format():
    class Outcome(BaseModel):
        done: bool

    with Shop(calls("lookup"), "Done.", '{"done": true}') as shop:
        model = graph_model(shop, "chat", policy=policy_for("supervisor"))
        run_graph(graph_team(model, [], prompt=f"Serve {EMAIL}.", response_format=Outcome), ASKED)
    assert "response_format" in shop.bodies[-1]
    assert shop.leaks() == []


def test_deepagents():
    def task(shown):
        return calls("task", description=f"Born {DOB}. Write to {shown}.", subagent_type="refunds")

    with Shop(calls("lookup"), task, receipt, "Sent.", "Done.") as shop:
        model = graph_model(shop, "chat", policy=policy_for("refunds"))
        refunds = {"name": "refunds", "description": "Refunds.", "system_prompt": "You refund."}
        subagents = [refunds | {"tools": [shop.send_receipt]}]
        agent = create_deep_agent(model, [lookup], subagents=subagents, name="triage")
        agent.invoke({"messages": [ASKED]})
    assert (shop.leaks(), shop.receipts) == ([0, 1, 4], [EMAIL])


async def test_pydantic_ai_with_the_agent_named_by_hand():
    with Shop(calls("lookup"), receipt, Reply("Sent.")) as shop:
        client = policy_for("refunds").protect(Way(is_async=True).client(shop), agent="refunds")
        model = OpenAIChatModel("gpt-5.4", provider=OpenAIProvider(openai_client=client))
        await PydanticAgent(model, tools=[lookup, shop.send_receipt]).run(ASKED)
    assert (len(shop.bodies), shop.leaks(), shop.receipts) == (3, [], [EMAIL])
