"""The sample conversation in every format."""

import json

from tests.importers.samples import (
    ANSWER,
    ANTHROPIC,
    CALLS,
    CHAT,
    DUMPD,
    FOUND,
    LANGCHAIN,
    QUESTION,
    RECEIPT,
    RESPONSES,
    STEPS,
    tool,
)


def _run_state():
    agents = ["triage"] * 5 + ["billing"]
    items = [
        {"raw_item": item, "agent": {"name": agent}}
        for item, agent in zip(RESPONSES[1:], agents, strict=True)
    ]
    return {"$schemaVersion": "1.26", "original_input": QUESTION, "generated_items": items}


def span(id, parent, start, attributes, name="span"):
    ids = {"trace_id": "t", "span_id": id, "parent_span_id": parent}
    return {**ids, "name": name, "start_time": start, "attributes": attributes}


def _spans(agent_attributes, model_attributes):
    """Last first, since exporters keep no order."""
    agents = [span(name, None, 0, agent_attributes(name)) for name in ("triage", "billing")]
    models = [span(f"m{at}", agent, at, model_attributes(at)) for agent, at in STEPS]
    return [*agents, *models][::-1]


def _flat(prefix, messages, field, call_field):
    attributes = {}
    for index, message in enumerate(messages):
        for key in ("role", "content", "tool_call_id"):
            attributes[f"{prefix}.{index}.{field}{key}"] = message.get(key)
        for number, each in enumerate(message.get("tool_calls", [])):
            path = f"{prefix}.{index}.{field}tool_calls.{number}.{call_field}"
            attributes[f"{path}id"] = each["id"]
            function = "function." if call_field else ""
            attributes |= {f"{path}{function}{k}": v for k, v in each["function"].items()}
    return {key: value for key, value in attributes.items() if value}


def _openinference(at):
    return {
        "openinference.span.kind": "LLM",
        **_flat("llm.input_messages", CHAT[:at], "message.", "tool_call."),
        **_flat("llm.output_messages", [CHAT[at]], "message.", "tool_call."),
    }


def _parts(message):
    if message["role"] == "tool":
        id, text = message["tool_call_id"], message["content"]
        parts = [{"type": "tool_call_response", "id": id, "response": text}]
    else:
        calls = message.get("tool_calls", [])
        parts = [{"type": "tool_call", "id": each["id"], **each["function"]} for each in calls]
    return {
        "role": message["role"],
        "parts": parts or [{"type": "text", "content": message["content"]}],
    }


def _genai(at):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps([_parts(message) for message in CHAT[:at]]),
        "gen_ai.output.messages": json.dumps([_parts(CHAT[at])]),
    }


def _older_genai(at):
    return _flat("gen_ai.prompt", CHAT[:at], "", "") | _flat(
        "gen_ai.completion", [CHAT[at]], "", ""
    )


def _genai_agent(name):
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}


def _otlp(spans):
    written = [
        {
            "traceId": "t",
            "spanId": each["span_id"],
            "parentSpanId": each["parent_span_id"],
            "startTimeUnixNano": str(each["start_time"]),
            "attributes": [
                {"key": key, "value": {"stringValue": value}}
                for key, value in each["attributes"].items()
            ],
        }
        for each in spans
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": written}]}]}


def _with_events(each):
    if "at" not in each["attributes"]:
        return each
    at = each["attributes"]["at"]
    events = [
        {"name": f"gen_ai.{m['role']}.message", "attributes": {**m, "id": m.get("tool_call_id")}}
        for m in CHAT[:at]
    ]
    choice = {"name": "gen_ai.choice", "attributes": {"message": json.dumps(CHAT[at])}}
    return {**each, "attributes": {"gen_ai.operation.name": "chat"}, "events": [*events, choice]}


def _langfuse():
    schema = {"role": "tool", "content": tool("lookup", "Find an order.")}
    observations = [
        {
            "id": f"g{at}",
            "type": "GENERATION",
            "startTime": f"2026-01-01T00:00:0{at}Z",
            "input": json.dumps(json.dumps([*CHAT[:at], schema])),
            "output": json.dumps(CHAT[at]),
            "metadata": {"langgraph_checkpoint_ns": f"{agent}:1|agent:2"},
        }
        for agent, at in STEPS
    ]
    return {"trace": {"id": "t"}, "observations": observations[::-1]}


def _langsmith():
    posts = [
        {
            "id": f"r{at}",
            "trace_id": "t",
            "run_type": "llm",
            "start_time": f"2026-01-01T00:00:0{at}",
            "inputs": {"messages": [DUMPD[:at]]},
            "extra": {"metadata": {"langgraph_node": agent}},
        }
        for agent, at in STEPS
    ]
    patches = [
        {"id": f"r{at}", "outputs": {"generations": [[{"message": DUMPD[at]}]]}} for _, at in STEPS
    ]
    return {"post": posts, "patch": patches}


def _sdk_trace():
    agents = [{"id": name, "span_data": {"type": "agent", "name": name}} for name, _ in STEPS[1:]]
    models = [
        {
            "id": f"m{at}",
            "parent_id": agent,
            "span_data": {"type": "generation", "input": CHAT[:at], "output": [CHAT[at]]},
        }
        for agent, at in STEPS
    ]
    return {"data": [*agents, *models]}


def _mlflow(version):
    def written(id, parent, start, kind, name, **attributes):
        attributes = {f"mlflow.{k}": json.dumps(v) for k, v in attributes.items()}
        ids = {"trace_id": "t", "span_id": id}
        place = {"context": ids, "parent_id": parent, "start_time": start}
        if version == 3:
            place = {**ids, "parent_span_id": parent, "start_time_unix_nano": start}
        return {**place, "name": name, "attributes": {"mlflow.spanType": f'"{kind}"', **attributes}}

    def said(at):
        if version == 2:
            reply = {"generations": [[{"message": LANGCHAIN[at]}]]}
            return {"spanInputs": [LANGCHAIN[:at]], "spanOutputs": reply}
        request = {"messages": CHAT[:at], "tool_choice": "<openai.Omit object at 0x7f>"}
        reply = {"choices": [{"message": CHAT[at], "finish_reason": None}]}
        return {"spanInputs": request, "spanOutputs": reply}

    agents = [written(name, None, 0, "AGENT", name) for name in ("triage", "billing")]
    models = [written(f"m{at}", by, at, "CHAT_MODEL", "Chat", **said(at)) for by, at in STEPS]
    return {"info": {"trace_id": "t"}, "data": {"spans": [*agents, *models]}}


def _content(role, **part):
    return {"role": role, "parts": [part]}


GEMINI = [
    _content("user", text=QUESTION),
    _content("model", functionCall={"name": "lookup", "args": {"id": 7}}),
    _content("user", functionResponse={"name": "lookup", "response": FOUND}),
    _content("model", function_call={"name": "transfer_to_agent", "args": {"agent": "billing"}}),
    _content("user", function_response={"name": "transfer_to_agent", "response": RECEIPT}),
    _content("model", text=ANSWER),
]
_RETOLD = {"role": "user", "parts": [{"text": "For context:"}, {"text": "[triage] called a tool"}]}


def _adk(at):
    request = {
        "model": "gemini-2.5-flash",
        "config": {"system_instruction": "Refund." if at == 5 else "Route."},
        "contents": [GEMINI[0], _RETOLD] if at == 5 else GEMINI[:at],
    }
    response = {"content": GEMINI[at], "usage_metadata": {"prompt_token_count": 10 * at}}
    return {
        "gcp.vertex.agent.llm_request": json.dumps(request),
        "gcp.vertex.agent.llm_response": json.dumps(response),
    }


def _gemini_calls():
    return [
        {
            "request": {"systemInstruction": {"parts": [{"text": by}]}, "contents": GEMINI[:at]},
            "response": {"candidates": [{"content": GEMINI[at]}]},
        }
        for by, at in STEPS
    ]


def _claude_code():
    return [
        {"type": each["role"], "uuid": f"u{at}", "sessionId": "s", "message": each}
        for at, each in enumerate(ANTHROPIC)
    ]


SAMPLES = {
    "mlflow 2": ("MLflow traces", _mlflow(2)),
    "mlflow 3": ("MLflow traces", _mlflow(3)),
    "gemini": ("Gemini contents", {"contents": GEMINI}),
    "gemini call log": ("call log", _gemini_calls()),
    "adk": ("OpenTelemetry GenAI spans", _spans(_genai_agent, _adk)),
    "claude code": ("Claude Code logs", _claude_code()),
    "chat": ("Chat Completions messages", CHAT),
    "chat request": ("Chat Completions messages", {"model": "gpt-4o", "messages": CHAT}),
    "responses": ("Responses items", RESPONSES),
    "responses request": ("Responses items", {"model": "gpt-4o", "input": RESPONSES}),
    "anthropic": ("Anthropic messages", {"system": "Help.", "messages": ANTHROPIC}),
    "model_dump": ("LangChain messages", LANGCHAIN),
    "messages_to_dict": ("LangChain messages", [{"type": m["type"], "data": m} for m in LANGCHAIN]),
    "dumpd": ("LangChain messages", DUMPD),
    "graph state": ("LangChain messages", {"values": {"messages": DUMPD}, "next": []}),
    "run state": ("Agents SDK RunState", _run_state()),
    "call log": ("call log", CALLS),
    "tau-bench": ("tau-bench trajectories", [{"task_id": 1, "traj": CHAT}]),
    "openinference": (
        "OpenInference spans",
        _spans(
            lambda name: {"openinference.span.kind": "AGENT", "agent.name": name}, _openinference
        ),
    ),
    "genai": ("OpenTelemetry GenAI spans", _spans(_genai_agent, _genai)),
    "older genai in otlp": ("OpenTelemetry GenAI spans", _otlp(_spans(_genai_agent, _older_genai))),
    "genai events": (
        "OpenTelemetry GenAI spans",
        [_with_events(each) for each in _spans(_genai_agent, lambda at: {"at": at})],
    ),
    "langfuse": ("Langfuse traces", _langfuse()),
    "langsmith": ("LangSmith runs", _langsmith()),
    "sdk trace": ("Agents SDK traces", _sdk_trace()),
}
