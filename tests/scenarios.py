"""Small conversations that the tests share."""

import re
from functools import cache
from html import unescape

from handoff_lens import compare
from handoff_lens.analysis.summarised import summary_in
from handoff_lens.importers import read_scenario

BLENDER = """
title: Blender
agents:
  - {name: triage, instructions: Find the order.}
  - name: shipping
    instructions: Arrange deliveries.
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

COFFEE = """
agents: [{name: main, instructions: Route.}, {name: coffee, instructions: Buy.}]
turns:
  - user: Buy coffee
    steps:
      - {delegate: coffee, query: One coffee, steps: [{call: buy, result: ok}, {say: Bought}]}
  - user: Buy coffee again
    to: coffee
    steps: [{call: buy, result: ok again}, {say: Bought again}]
"""

PARALLEL = """
agents: [{name: boss}, {name: a, instructions: A.}, {name: b, instructions: B.}]
turns:
  - user: Plan it
    steps:
      - together:
          - {delegate: a, query: first, steps: [{call: look, result: one}, {say: did first}]}
          - {delegate: b, query: second, steps: [{call: look, result: two}, {say: did second}]}
          - {delegate: a, query: third, steps: [{call: look, result: three}, {say: did third}]}
      - say: Planned
"""

# A cycle, a skipped level, odd names, an image, an empty turn and a greeting.
TANGLE = """
greeting: Hello!
agents: [{name: Billing Agent}, {name: 账单}, {name: billing-agent}, {name: messages}]
turns:
  - user: one
    steps:
      - delegate: 账单
        text: passing it on
        steps:
          - {call: billing_agent, result: found}
          - delegate: billing-agent
            query: deeper
            steps: [{delegate: Billing Agent, query: round again, steps: [{say: bottom}]}]
      - say: done
  - user: two
    steps: [{delegate: 账单, steps: [{delegate: messages, steps: [{call: note, args: {n: 1}}]}]}]
  - user: [three, {image: "data:image/png;base64,AAAA"}]
    to: messages
    steps: [{say: wait}, {together: [{call: note, result: x}, {call: note, result: y}]}, {say: ok}]
  - user: ""
"""


@cache
def column(text, mode, api="chat"):
    return compare(read_scenario(text), [mode], api=api).columns[0]


def sent(text, mode, moment, api="chat"):
    """One request as (role, text) pairs, with a call written as its tool's name."""
    request = column(text, mode, api).run.by_moment[moment].request
    return [(m.role, part.name or part.text) for m in request.messages for part in m.parts]


def unmatched(shown, moment, pieces):
    """The pieces that match no event, although they should. A summary is none, and must not."""
    summary = summary_in(shown.run, shown.timeline, shown.run.by_moment[moment])
    text = summary and summary.reply.parts[0].text
    return [piece for piece in pieces if piece.row.extra != bool(text and text in piece.text)]


def visible_text(html):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", html, flags=re.S))
