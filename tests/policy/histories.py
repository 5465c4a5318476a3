"""Seeded random histories and policies, and a reader of results that shares no code with ours."""

import json
import re
from random import Random

from agents import HandoffInputData, default_handoff_history_mapper, nest_handoff_history

from handoff_lens.policy import Policy

AGENT, OWN = "shipping", ("book",)
TOOLS = ("lookup", "read_log", "search", "book", "transfer_to_shipping")
IMAGE = "data:image/png;base64,iVBOR/4111111111111111/w0KGgo="
FORBIDDEN = [{"kind": "card"}, {"kind": "email"}, {"pattern": r"EMP-\d{6}"}, "Project Héron"]
_SECRETS = ("4111 1111 1111 1111", "ada@example.com", "EMP-204817", "PROJECT\nHÉRON", "1984-02-17")
_WORDS = ("order 7731", 'a "quoted" word', "two\n2. lines", "C:\\new", "naïve 東京", "129.00", "ok")


def random_policy(random: Random, *, only_tools=False) -> Policy:
    cuts = [{"clip": random.randint(1, 90)}, {"fields": ["order", "items.sku", "dob"]}]
    choices = ["keep", "drop", "drop", *cuts, cuts[0] | cuts[1]]
    named = random.sample([*TOOLS, "*", "*"], random.randint(0, 4))
    rules = {"tools": {tool: random.choice(choices) for tool in named}}
    if not only_tools:
        forbidden = random.sample([*FORBIDDEN, {"field": "lookup.dob"}], random.randint(0, 5))
        rules |= {"must_not_see": forbidden, "turns": random.choice([None, 1, 2, 3])}
        rules |= {"answers": random.choice(["all", "last", "none"])}
    return Policy.parse({"agents": {AGENT: rules}})


class Writer:
    """Writes one history. Every message, call and result holds its own tag, such as `#12#`."""

    def __init__(self, random: Random, api: str):
        self.random, self.api, self.count = random, api, 0

    def history(self):
        random, messages = self.random, []
        for turns_left in reversed(range(random.randint(1, 5))):
            messages += [self._user(), *self._steps()]
            # Only the SDK writes transcripts, and it holds a history as Responses items.
            if self.api == "responses" and random.random() < 0.25:
                messages = default_handoff_history_mapper(opened(messages))
                messages += self._steps()
            if turns_left:
                messages += self._reply(0, words=True)
        role = random.choice(["system", "developer", None])
        return [{"role": role, "content": self._text()}, *messages] if role else messages

    def _tag(self):
        self.count += 1
        return f"#{self.count}#"

    def _text(self):
        return " , ".join([self._tag(), *self.random.choices(_WORDS + _SECRETS, k=3)])

    def _with_image(self, text):
        if self.api == "chat":
            image = {"type": "image_url", "image_url": {"url": IMAGE}}
            return [{"type": "text", "text": text}, image]
        return [{"type": "input_text", "text": text}, {"type": "input_image", "image_url": IMAGE}]

    def _user(self):
        text = self._text()
        has_image = self.random.random() < 0.2
        return {"role": "user", "content": self._with_image(text) if has_image else text}

    def _steps(self):
        sizes = self.random.choices([1, 1, 2, 3], k=self.random.randint(0, 3))
        return [item for size in sizes for item in self._reply(size, self.random.random() < 0.4)]

    def _reply(self, size, words):
        random = self.random
        # Some servers number the calls of each reply from nought.
        prefix = random.choice(["call", f"call_{self.count}"])
        calls = [(f"{prefix}_{n}", random.choice(TOOLS)) for n in range(size)]
        text = self._text() if words else None
        write = self._chat if self.api == "chat" else self._responses
        return write(text, calls) + [self._result(*call) for call in random.sample(calls, size)]

    def _function(self, tool):
        arguments = json.dumps({"note": self._text()}, ensure_ascii=self.random.random() < 0.5)
        return {"name": tool, "arguments": arguments}

    def _chat(self, text, calls):
        listed = [{"id": i, "type": "function", "function": self._function(t)} for i, t in calls]
        return [{"role": "assistant", "content": text, **({"tool_calls": listed} if calls else {})}]

    def _responses(self, text, calls):
        part = {"type": "output_text", "text": text, "annotations": []}
        said = [{"type": "message", "role": "assistant", "content": [part]}] if text else []
        made = [{"type": "function_call", "call_id": i, **self._function(t)} for i, t in calls]
        items = []
        for item in said + made:
            if self.random.random() < 0.4:
                summary = [{"type": "summary_text", "text": self._text()}]
                items.append({"type": "reasoning", "id": f"rs_{self.count}", "summary": summary})
            items.append({**item, "id": f"item_{tag_of(item)}"})
        return items

    def _result(self, call_id, tool):
        random, text = self.random, self._text()
        if random.random() < 0.7:
            data = {"order": text, "dob": "1984-02-17", "card": 4111111111111111}
            data["items"] = [{"sku": "BL-1", "note": random.choice(_SECRETS)}]
            text = json.dumps(data, ensure_ascii=random.random() < 0.5)
        if self.api == "chat":
            return {"role": "tool", "tool_call_id": call_id, "content": text}
        output = self._with_image(text) if random.random() < 0.15 else text
        return {"type": "function_call_output", "call_id": call_id, "output": output}


def tag_of(item):
    found = re.search(r"#(\d+)#", str(item))
    return found and int(found[1])


def opened(messages):
    """The messages, with each transcript read back into its items by the SDK itself."""
    found = []

    def keep(items):
        found.extend(items)
        return []

    nest_handoff_history(HandoffInputData(tuple(messages), (), ()), history_mapper=keep)
    return found


def calls_in(item):
    if item.get("type") == "function_call":
        return [(item["call_id"], item)]
    return [(call["id"], call["function"]) for call in item.get("tool_calls", [])]


def answered_by(item):
    return item.get("tool_call_id") or ("output" in item and item["call_id"])


def pairs_in(items):
    """Each call with its result. Raises if one is without the other."""
    waiting, pairs = {}, []
    for item in items:
        for call_id, call in calls_in(item):
            assert call_id not in waiting
            waiting[call_id] = call
        if call_id := answered_by(item):
            assert call_id in waiting
            pairs.append((waiting.pop(call_id), item))
    assert not waiting
    return pairs
