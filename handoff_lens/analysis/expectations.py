"""What each agent must receive, and what it must never see."""

import html
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from propcache import cached_property

from ..core.bodies import beside_messages
from ..core.escapes import unescaped
from ..core.search import Haystack, Needle
from ..core.texts import other_texts_in, texts_in
from ..known_values import hiding_known_values
from ..policy import Policy
from ..policy.hidden import secrets_for
from ..policy.kinds import KINDS
from ..policy.secrets import Forbidden, Secret, Secrets, label_of
from ..run import Exchange, Run
from ..timeline import Event, Moment, Timeline, Visit
from .needs import Need, Tracer
from .request_search import RequestSearch
from .sources import source_of

NAMELESS = ""
"""A caller that has no name. It may be working for any agent, so every agent's rules apply."""


class Expectations:
    """The needs and secrets that a conversation is checked against, the same in every mode.

    A `policy` adds what it forbids. With the `recorded` requests, no need is inferred that the
    real agent did without.
    """

    def __init__(
        self, timeline: Timeline, policy: Policy | None = None, recorded: Run | None = None
    ) -> None:
        self.timeline, self.policy, self.recorded = timeline, policy, recorded
        self.tracer = Tracer(timeline)
        self.uses = cache(self._find_uses)
        self.needs_at = cache(self._find_needs)
        self.secrets = cache(self._find_secrets)
        self.held = cache(self._find_held)
        self.unread = cache(self._find_unread)
        self._masked = cache(self._find_masked)
        self.fields = self.tracer.fields
        self._search = RequestSearch()

    def __reduce__(self) -> tuple[object, ...]:
        return Expectations, (self.timeline, self.policy, self.recorded)

    def needs(self, where: Visit | Moment) -> list[Need]:
        """What is at stake in a visit or, for a request, since control last came to its agent."""
        if isinstance(where, Moment):
            arrival = where.arrival
            return list(self._at_stake.get(arrival, {}).values())
        return [need for each in where.moments for need in self._at_stake.get(each, {}).values()]

    @property
    def has_needs(self) -> bool:
        return bool(self._at_stake)

    def source(self, need: Need) -> str:
        origin = need.origin
        fields = self.fields(self.tracer.given(origin).text) if origin and origin.call else None
        return source_of(need.needle, origin, fields)

    def forbidden(self, agent: str) -> list[Needle]:
        """The texts that an agent's rules list, and the values that they find here."""
        texts = (rule for rule in self.secrets(agent).rules if isinstance(rule, str))
        return list(map(self.tracer.needle, dict.fromkeys([*texts, *self.held(agent)])))

    def forbidden_in(self, agent: str, text: str) -> list[tuple[str, Forbidden]]:
        """The values in a text that an agent must not see, each with its rule."""
        hits = self.secrets(agent).find(text)
        return [(value_of(hit.rule, text[hit.start : hit.end]), hit.rule) for hit in hits]

    def about(self, agent: str, rule: Forbidden) -> str:
        """What a rule forbids, in words that do not give the value away."""
        if isinstance(rule, str):
            return f"forbidden text {self.secrets(agent).rules.index(rule) + 1}"
        return KINDS[rule.kind].one if rule.kind else rule.field or f"a match of {rule.pattern}"

    def check_rules(self) -> None:
        """Try every rule on the conversation. Raises PolicyError if a pattern runs too long."""
        for caller in self.callers:
            self.held(caller)

    @cached_property
    def callers(self) -> list[str]:
        """The agents, and whoever else has a name in the log, as a guardrail may."""
        others = (each.receiver for each in (self.recorded.asides if self.recorded else ()))
        names = [*(agent.name for agent in self.timeline.scenario.agents), *filter(None, others)]
        return list(dict.fromkeys(names))

    @property
    def has_forbidden(self) -> bool:
        """Whether there is any secret that a mode could leak."""
        return any(map(self.held, self.callers))

    @cached_property
    def absent(self) -> list[tuple[str, Forbidden]]:
        """The agents' rules that find nothing in the conversation, which a typo may explain."""
        return [
            (caller, rule)
            for caller in self.callers
            for rule in self.secrets(caller).rules
            if not self._finds_something(caller, rule)
        ]

    @cached_property
    def results(self) -> list[tuple[str, str]]:
        return [(e.call.call, e.call.output) for e in self.timeline.events if e.call]

    def was_masked(self, agent: str) -> bool:
        """Whether the recorded app hid a secret from an agent, of a sort that a search would find.

        What a field held is not known once the app has masked it for every agent.
        """
        return any(rule not in self.secrets(agent).fields for rule in self._masked(agent))

    def _finds_something(self, agent: str, rule: Forbidden) -> bool:
        is_held = any(rule in rules for rules in self.held(agent).values())
        is_unread = any(rule == each for _, each in self.unread(agent))
        return is_held or is_unread or rule in self._masked(agent)

    def _find_unread(self, agent: str) -> list[tuple[Event, Secret]]:
        """The results that a `field` rule is about, and in which it cannot tell the value."""
        secrets = self.secrets(agent)
        return [
            (event, rule)
            for event in (self.timeline.events if secrets.fields else ())
            if event.call
            for rule in secrets.unread(event.call.call, event.call.output)
        ]

    def _find_masked(self, agent: str) -> list[Forbidden]:
        """The rules that a recorded app applied itself, each known by a label that is its alone."""
        rules = self.secrets(agent).rules
        run = self.recorded
        exchanges = (*run.exchanges, *run.asides) if run and rules else ()
        sent = {m for each in exchanges if each.receiver == agent for m in each.request.messages}
        # Instructions may explain a label that never comes.
        said = (message for message in sent if not message.is_instructions)
        text = "\n".join(part.text for message in said for part in message.parts)
        labels = Counter(map(label_of, rules))
        return [rule for rule in rules if labels[label_of(rule)] == 1 and label_of(rule) in text]

    def _find_secrets(self, agent: str) -> Secrets:
        policy, agents = self.policy or Policy(), self.timeline.scenario.agents
        own = [r for each in agents if agent in (each.name, NAMELESS) for r in each.must_not_see]
        added = policy.forbidden() if agent == NAMELESS else policy.rules_for(agent).must_not_see
        texts = self._words if own or added else ()
        with hiding_known_values(policy):
            return secrets_for([*own, *added], self.results, texts)

    @cached_property
    def _words(self) -> list[str]:
        """The texts other than results, in which a field's value may stand after its key."""
        run, scenario = self.recorded, self.timeline.scenario
        sent = {m for each in (run.exchanges if run else ()) for m in each.request.messages}
        words = [agent.instructions for agent in scenario.agents]
        words += [event.text for event in self.timeline.events]
        words += sorted(part.text for m in sent if m.is_instructions for part in m.parts)
        # A summariser may read a result that the agents only get masked.
        apart = (part for each in (run.asides if run else ()) for part in each.request.parts())
        return list(dict.fromkeys([*words, *(html.unescape(part.text) for part in apart)]))

    def _find_held(self, agent: str) -> dict[str, set[Forbidden]]:
        """The forbidden values that the conversation holds, each with the rules that find it."""
        secrets, held = self.secrets(agent), dict[str, set[Forbidden]]()
        # What only an aside was sent is nothing that a mode could pass on to an agent.
        is_agent = any(each.name == agent for each in self.timeline.scenario.agents)
        apart = () if is_agent or not self.recorded else _texts_sent(self.recorded.asides)
        for text in (*self._texts, *apart) if secrets.rules else ():
            for hit in secrets.find(text):
                held.setdefault(value_of(hit.rule, text[hit.start : hit.end]), set()).add(hit.rule)
        for tool, text in self.results:
            for value, rule in secrets.held_by(tool, text):
                held.setdefault(value, set()).add(rule)
        return held

    @cached_property
    def _texts(self) -> list[str]:
        scenario, events = self.timeline.scenario, self.timeline.events
        texts = [f"{a.name}\n{a.description}\n{a.instructions}" for a in scenario.agents]
        texts += [tool.model_dump_json() for tool in scenario.tools]
        texts += [json.dumps(e.call.args, ensure_ascii=False) for e in events if e.call]
        texts += [event.call.output if event.call else event.text for event in events]
        # A log may have sent what no scenario can hold, such as instructions that changed.
        sent = _texts_sent(self.recorded.exchanges if self.recorded else ())
        return list(dict.fromkeys([*texts, *sent]))

    @cached_property
    def _at_stake(self) -> dict[Moment, dict[str, Need]]:
        stretches: dict[Moment, dict[str, Need]] = {}
        for moment in self.timeline.moments.values():
            for need in self.needs_at(moment):
                if need.at_stake:
                    stretches.setdefault(moment.arrival, {}).setdefault(need.text.lower(), need)
        return stretches

    def _find_needs(self, moment: Moment) -> list[Need]:
        """All that one request must hold. Stated needs take the place of inferred ones."""
        visit = moment.visit
        # A follow-up turn cannot state needs, so they are inferred if its delegation allows.
        step = self.timeline.delegations[visit.delegation - 1].step if visit.delegation else None
        allowed = self.timeline.scenario.agent(visit.agent).infer_needs
        if visit.step and visit.step.needs and moment.arrival.number == 1:
            return list(self._stated(moment, visit.step.needs)) if moment.number == 1 else []
        if not allowed or (step and not step.infer_needs):
            return []
        # Only some modes have a query, so what it quotes is no need in all of them.
        needs = [need for need in self.uses(moment) if need.use != "query"]
        # An agent that must not see a value is not meant to quote it either.
        quoted = self.forbidden_in(visit.agent, moment.words.text) if moment.words else []
        secret = Haystack("\n".join(value for value, _ in quoted))
        return [need for need in needs if need.use == "call" or not need.needle.is_in(secret)]

    def _stated(self, moment: Moment, texts: list[str]) -> Iterator[Need]:
        earlier = self.timeline.before(moment)
        for needle in map(self.tracer.needle, dict.fromkeys(texts)):
            yield Need(needle, "stated", self.tracer.origin(needle, earlier), moment)

    def _find_uses(self, moment: Moment) -> list[Need]:
        uses = self.tracer.uses(moment)
        sent = self.recorded.by_moment.get(moment.key) if self.recorded else None
        if sent is None or sent.request.is_partial:
            return uses
        return [use for use in uses if self._search.holds(use.needle, sent.request)]


def _texts_sent(exchanges: Sequence[Exchange]) -> list[str]:
    messages = {message for each in exchanges for message in each.request.messages}
    # The scenario has the tools.
    rests = (dict(beside_messages(each.request.body), tools=None) for each in exchanges)
    beside = {text for rest in rests for text in other_texts_in(rest)}
    return sorted(beside.union(*map(texts_in, messages)))


def value_of(rule: Forbidden, found: str) -> str:
    """A forbidden value as a person would write it."""
    return unescaped(found)[0] if isinstance(rule, Secret) else rule
