"""Hypothesis strategies for valid scenarios."""

from hypothesis import strategies as st

from handoff_lens.scenario import Scenario

ODD_TEXTS = [
    *("", " ", "no", "null", "~", "007", "1e3", "12.50", "true", "2026-01-02", "<<", "- a", "a: b"),
    *("two\nlines", "space \nat the end\n\n", " \n indented", "a\r\nb", "\ttab", "\x85\u2028"),
    *("```\nfenced\n```", "<|endoftext|>", "</CONVERSATION HISTORY>", "مرحبا", "😀", "<b>*x*</b>"),
]
AGENT_NAMES = ["triage", "Billing Agent", "billing_agent", "账单", "agent_1", "agent_10", "no", "7"]
TOOL_NAMES = ["lookup", "get-order", "search_2", "transfer_to_human_agents"]
IMAGES = [
    "https://example.com/photo.png",
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
]

texts = st.sampled_from(ODD_TEXTS) | st.text(max_size=20)
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | texts
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
_facts = st.lists(texts.filter(str.strip), max_size=2)
_parts = st.fixed_dictionaries({"text": texts}) | st.fixed_dictionaries(
    {"image": st.sampled_from(IMAGES)}
)
_calls = st.fixed_dictionaries(
    {"call": st.sampled_from(TOOL_NAMES)},
    optional={
        "text": texts,
        "args": st.dictionaries(texts, json_values, max_size=2),
        "result": json_values,
    },
)
_tools = st.fixed_dictionaries(
    {"name": st.sampled_from(TOOL_NAMES)},
    optional={
        "description": texts,
        "parameters": st.just({"type": "object", "properties": {"id": {"type": "string"}}}),
    },
)


@st.composite
def scenarios(draw, max_turns=3, max_depth=2):
    """Nested and parallel delegations, `to:` turns, images, and odd texts and names."""
    names = draw(st.lists(st.sampled_from(AGENT_NAMES), min_size=1, max_size=4, unique=True))
    reached, turns = [], []
    for _ in range(draw(st.integers(1, max_turns))):
        to = draw(st.sampled_from([None, *reached]))
        user = draw(texts | st.lists(_parts, min_size=1, max_size=3))
        steps = _steps(draw, names, to or names[0], max_depth, reached)
        turns.append({"user": user, "to": to, "steps": steps})
    extras = {"title": texts, "description": texts, "greeting": texts}
    return Scenario.model_validate(
        {
            **draw(st.fixed_dictionaries({}, optional=extras)),
            "agents": [draw(_agents(name, names)) for name in names],
            "tools": draw(st.lists(_tools, max_size=2, unique_by=lambda tool: tool["name"])),
            "turns": turns,
        }
    )


def _agents(name, names):
    optional = {
        "description": texts,
        "instructions": texts,
        "tools": st.lists(st.sampled_from(TOOL_NAMES), max_size=2, unique=True),
        "must_not_see": _facts,
    }
    if others := [other for other in names if other != name]:
        optional["delegates"] = st.lists(st.sampled_from(others), max_size=2, unique=True)
    return st.fixed_dictionaries({"name": st.just(name)}, optional=optional)


def _steps(draw, names, agent, depth, reached):
    def action():
        others = [name for name in names if name != agent]
        if not (depth and others and draw(st.booleans())):
            return draw(_calls)
        target = draw(st.sampled_from(others))
        reached.append(target)
        optional = {"text": texts, "query": texts, "query_derived": st.booleans(), "needs": _facts}
        step = draw(st.fixed_dictionaries({}, optional=optional))
        return {
            "delegate": target,
            **step,
            "steps": _steps(draw, names, target, depth - 1, reached),
        }

    def step(kind):
        if kind == "together":
            return {"together": [action() for _ in range(draw(st.integers(1, 3)))]}
        return {"say": draw(texts)} if kind == "say" else action()

    kinds = st.sampled_from(["say", "action", "action", "together"])
    return [step(kind) for kind in draw(st.lists(kinds, max_size=3))]
