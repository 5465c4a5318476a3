"""What a protected client does to each request. Replays and predictions use the same code."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..core.bodies import messages_in
from ..core.callers import Labels
from ..core.dialects import Json, is_held_on_server
from ..core.fields import leaves
from ..core.texts import with_texts
from .applying import apply_to_body
from .arguments import with_arguments
from .draft import Draft
from .errors import HELD_ON_SERVER, PolicyError
from .hidden import Ledger, noting_in, secrets_for
from .labels import label_key
from .masking import masked_text
from .memory import Memory
from .restoring import Restorer
from .rules import Rules
from .secrets import Secret

if TYPE_CHECKING:
    from .policy import Policy

_IN_BACKGROUND = (
    "A policy cannot check the tool calls of a reply that is fetched later. Run without background."
)
# Where a request that is no conversation, such as one for embeddings, has its words.
_WORDS = ("input", "prompt", "query", "instructions")


@dataclass(frozen=True, eq=False)
class Guard:
    """A policy with the memory of its conversations, and the key of its labels."""

    policy: Policy
    memory: Memory = field(default_factory=Memory)
    is_replay: bool = False

    @cached_property
    def _nameless(self) -> Rules:
        # Rules with pass_to come first, so that a summary keeps labels which a tool can use.
        rules = sorted(self.policy.forbidden(), key=lambda rule: not getattr(rule, "pass_to", ()))
        return Rules.model_construct(must_not_see=rules)

    def rules_for(self, caller: Labels) -> Rules:
        """A caller without a name may be working for any agent, and needs all that it was given."""
        return self.policy.rules_for(caller["agent"]) if caller.get("agent") else self._nameless

    def request(self, body: Json, caller: Labels) -> tuple[Json, Restorer | None]:
        """The body to send, and what checks its reply if the policy has any label."""
        agent, rules = caller.get("agent") or "", self.rules_for(caller)
        forbidden = self._nameless.must_not_see
        if is_held_on_server(body):
            raise PolicyError(HELD_ON_SERVER)
        if forbidden and body.get("background"):
            raise PolicyError(_IN_BACKGROUND)
        ledger = self._ledger(caller)
        with noting_in(ledger):
            sent = apply_to_body(rules, agent, body)
            if rules == Rules() and (body.get("messages") or body.get("input")):
                # No step has run. Reading the messages still refuses history on the server, and
                # notes the values in their results that another agent must not see.
                Draft(messages_in(body), [])
        self.memory.keep(caller, ledger.found)
        labels = ledger.recalled.labels | ledger.found.labels
        restorer = Restorer(agent, rules.must_not_see, forbidden, labels)
        if labels:
            sent = with_arguments(sent, restorer.hidden_again)
        return sent, restorer if forbidden else None

    def words(self, body: Json, caller: Labels) -> Json:
        """The body to send where it holds no conversation, and so is only masked."""
        with noting_in(self._ledger(caller)):
            secrets = secrets_for(self.rules_for(caller).must_not_see, [])
            words = {key: body[key] for key in _WORDS if key in body and secrets.rules}
            if any(isinstance(each, int) for _, each in leaves(words.get("input"))):
                raise PolicyError("A policy cannot read an input of token ids. Send its text.")
            mask = partial(masked_text, secrets=secrets)
            return body | {k: with_texts({"content": v}, mask)["content"] for k, v in words.items()}

    def _ledger(self, caller: Labels) -> Ledger:
        fields = [r for r in self._nameless.must_not_see if isinstance(r, Secret) and r.field]
        return Ledger(fields, label_key(is_replay=self.is_replay), self.memory.recall(caller))
