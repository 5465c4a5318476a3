"""What release 0.1.0 offered. Later releases may add to it, and must keep these tests green.

That release wrote the stored files, so do not regenerate them. `scenario.yaml` is the output of
`handoff-lens import`, and `calls.jsonl` is `record(...)` on an Agents SDK app with a scripted
server for its model. `policy.yaml` is from `fit cracked-blender --policy` with the manual's policy,
and `policy.json` is from an `export` of the manual's policy.
"""

from scripts.browser import ROOT

SCENARIO = ROOT / "tests" / "release" / "scenario.yaml"
CALL_LOG = ROOT / "tests" / "release" / "calls.jsonl"
FITTED_POLICY = ROOT / "tests" / "release" / "policy.yaml"
EXPORTED_POLICY = ROOT / "tests" / "release" / "policy.json"

ADDRESS = "18 Alder Row"
CARD = "4111 1111 1111 1111"

MODES = [
    "sdk-handoff",
    "sdk-handoff-nested",
    "sdk-handoff-no-tools",
    "sdk-handoff-query",
    "sdk-handoff-window",
    "sdk-tool",
    "sdk-tool-history",
    "graph-supervisor",
    "graph-supervisor-full",
    "graph-supervisor-quiet",
    "graph-supervisor-query",
    "graph-supervisor-window",
    "graph-swarm",
    "graph-tool",
    "graph-tool-history",
]

MANUAL_SCENARIO = """\
version: 1
title: Cracked blender
agents:                             # the first one starts
  - name: triage
    instructions: Find the order, then delegate.
  - name: shipping
    description: Books deliveries.
    instructions: You arrange replacement deliveries.
    must_not_see: ["4111 1111 1111 1111"]
turns:
  - user: Order 7731 arrived cracked. Send a new one to 18 Alder Row.
    steps:
      - call: lookup_order
        args: {id: "7731"}
        result: {item: blender, card: "4111 1111 1111 1111"}
      - delegate: shipping
        query: Ship a replacement for order 7731.
        needs: ["7731", "18 Alder Row"]
        steps:
          - say: Booked for Friday.
      - say: Your replacement arrives on Friday.
"""

MANUAL_POLICY = r"""
version: 1
agents:
  shipping:
    must_not_see:
      - {kind: card}
      - {field: lookup_order.dob}
      - {pattern: 'EMP-\d{6}'}
      - Project Heron
    turns: 3
    answers: last
    tools:
      lookup_order: {fields: [order, items.sku, cards.*.id]}
      read_log: {clip: 400}
      search: drop
      "*": drop
"""


def assert_holds(actual, expected):
    """Equal, except that a mapping at any depth may have gained keys."""
    if isinstance(expected, dict):
        assert actual.keys() >= expected.keys()
        for key, value in expected.items():
            assert_holds(actual[key], value)
    elif isinstance(expected, list):
        for each, value in zip(actual, expected, strict=True):
            assert_holds(each, value)
    else:
        assert actual == expected
