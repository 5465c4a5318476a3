"""Applying a policy twice changes nothing more. POLICY_EXAMPLES=5000 searches for longer.

The inputs are wider than in test_properties.py, since this promise needs no reader of results.
"""

import json
import os
from random import Random

import pytest

from handoff_lens.policy import Policy, PolicyError
from tests.policy.histories import AGENT, FORBIDDEN, OWN, TOOLS, Writer

SEEDS = range(int(os.environ.get("POLICY_EXAMPLES", 250)))
FIELDS = (
    "lookup.dob",
    "*.dob",
    "lookup.card",
    "*.items",
    "search.items.sku",
    "read_log.*",
    "*.vip",
)
# These are parts of labels and of what rules write, or match what a cut leaves.
AWKWARD = ("card", "drop", "hid", "ok", "12", "order", {"pattern": r"\d{4}\b"}, {"kind": "phone"})
PATHS = ("order", "dob", "items", "items.sku", "*.sku", "card", "vip", "nothing")


def any_policy(random):
    def rule():
        cuts = {"clip": random.randint(1, 120), "fields": random.sample(PATHS, 2)}
        cuts["without"] = random.sample(PATHS, 2)
        cut = dict(random.sample(sorted(cuts.items()), random.randint(1, 2)))
        return random.choice(["keep", "drop", "compact", cut, cut, cut])

    forbidden = [*FORBIDDEN, *AWKWARD, *({"field": field} for field in FIELDS)]
    rules = {
        "must_not_see": random.sample(forbidden, random.randint(0, 4)),
        "turns": random.choice([None, None, 1, 2]),
        "answers": random.choice(["all", "last", "none"]),
        "tools": {tool: rule() for tool in random.sample([*TOOLS, "*", "*"], random.randint(0, 4))},
    }
    return Policy.parse({"agents": {AGENT: rules}})


class WideWriter(Writer):
    """Also writes empty answers, hosted calls, Anthropic's blocks and results of every form."""

    def _output(self):
        random, text = self.random, self._text()
        data = {"order": text, "dob": random.choice(["1984-02-17", "1990-11-05", None])}
        data |= {"card": 4111111111111111, "vip": True, "items": [{"sku": "BL-1", "n": 12}]}
        data = dict(random.sample(sorted(data.items()), random.randint(1, 5)))
        written = json.dumps(data, indent=random.choice([None, 1]))
        lines = "\n".join(f"{key}: {value}" for key, value in data.items())
        forms = [written, written, str(data), f"[{written}]", f"{written}\n{written}", written[:-3]]
        return random.choice([*forms, f"Found: {written}", lines, text, ""])

    def _result(self, call_id, tool):
        if self.api == "chat":
            return {"role": "tool", "tool_call_id": call_id, "content": self._output()}
        if self.api == "anthropic":
            block = {"type": "tool_result", "tool_use_id": call_id, "content": self._output()}
            return {"role": "user", "content": [block]}
        return {"type": "function_call_output", "call_id": call_id, "output": self._output()}

    def _reply(self, size, words):
        if not size and self.random.random() < 0.15:
            return [{"role": "assistant", "content": ""}]
        return super()._reply(size, words)

    def _with_image(self, text):
        return text if self.api == "anthropic" else super()._with_image(text)

    def _responses(self, text, calls):
        random = self.random
        hosted = {"id": f"mcp_{self.count}", "name": random.choice(TOOLS[:4])}
        is_hosted = random.random() < 0.3
        if self.api == "responses":
            made = {"type": "mcp_call", **hosted, "arguments": "{}", "output": self._output()}
            return super()._responses(text, calls) + [made] * is_hosted
        blocks = [{"type": "thinking", "thinking": self._tag(), "signature": "c2ln"}]
        blocks *= random.random() < 0.5
        if is_hosted:
            found = {"tool_use_id": hosted["id"], "content": self._output()}
            blocks.append({"type": "mcp_tool_use", **hosted, "input": {}})
            blocks.append({"type": "mcp_tool_result", **found})
        blocks += [{"type": "text", "text": text}] if text else []
        blocks += [{"type": "tool_use", "id": i, "name": name, "input": {}} for i, name in calls]
        return [{"role": "assistant", "content": blocks}]


def changes_again(api, seed):
    """What one and two applications give if they differ, and otherwise None."""
    random = Random(seed)
    policy, history = any_policy(random), WideWriter(random, api).history()
    own = random.choice([OWN, None])
    try:
        once = policy.apply(AGENT, history, own_tools=own)
    except PolicyError:
        return "refused"
    twice = policy.apply(AGENT, once, own_tools=own)
    return None if twice == once else (policy, once, twice)


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
def test_applying_twice_changes_nothing_more(api):
    found = {seed: changes_again(api, seed) for seed in SEEDS}
    assert [seed for seed in SEEDS if found[seed] not in (None, "refused")] == []
    assert list(found.values()).count("refused") < len(SEEDS) / 20
