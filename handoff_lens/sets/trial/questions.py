"""The calls of a trial, and what they will cost, before any is sent."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...analysis.prices import Price, Usage
from ...analysis.request_search import RequestSearch
from ...analysis.tokens import TokenCounter
from ...core.errors import InputError
from ...live.call import LiveCall, call_for, provider_for
from ...live.endpoint import Endpoints, Provider
from ...live.sender import Sender
from ...request import Request
from ..examine import Plan
from .pairs import FoundPairs, Pair, sample_pairs

# Room for a model's reasoning. An answer that is cut short counts as a failed call.
MOST_OUTPUT = 2000
# A model on the user's own machine may answer slowly, and one call at a time.
_LOCAL_TIMEOUT = 900
# Each conversation numbers its repeats apart: three for the trial, and the rest for mending.
_REPEATS_EACH = 10


@dataclass(frozen=True)
class AskedModels:
    """Whom to ask. `models` names the model at a provider, where it is not the request's own."""

    endpoints: Endpoints
    models: Mapping[Provider, str] = field(default_factory=dict)

    def call(self, request: Request) -> LiveCall:
        model = self.models.get(provider_for(request, self.endpoints)) or request.model
        return call_for(request, model, self.endpoints, MOST_OUTPUT)

    def patient(self, sender: Sender) -> Sender:
        """The same sender, with a longer time limit if every model is a local one."""
        is_local = all(endpoint.is_local for endpoint in self.endpoints.values())
        return replace(sender, timeout=_LOCAL_TIMEOUT) if is_local else sender


@dataclass(frozen=True, eq=False)
class PairCalls:
    """The three calls for one pair: the first mode, the same `again`, and the `other` mode."""

    pair: Pair
    first: LiveCall
    other: LiveCall

    @property
    def again(self) -> LiveCall:
        return replace(self.first, repeat=self.first.repeat + 1)

    @property
    def calls(self) -> list[LiveCall]:
        return [self.first, self.again, self.other]


@dataclass(frozen=True)
class Quote:
    """What would be sent. `cost` is None if a model has no price, and `stored` calls are free."""

    calls: int
    stored: int
    cost: float | None
    hosts: list[str]
    models: list[str]
    unmasked: list[str]
    """The ids of the modes whose requests hold something that is forbidden."""


@dataclass(frozen=True)
class Trial:
    """The questions for each mode but the first, by its id.

    `skipped` counts each mode's sampled requests that cannot be sent, by the reason.
    """

    plan: Plan
    target: AskedModels
    found: FoundPairs
    questions: dict[str, list[PairCalls]]
    skipped: dict[str, Counter[str]]

    @property
    def calls(self) -> list[LiveCall]:
        """Each once, and a question's side by side, so that a stop leaves few half answered."""
        return list({call.key: call for each in self._all for call in each.calls}.values())

    def quote(self, sender: Sender, price: Callable[[str], Price | None]) -> Quote:
        calls, counter = self.calls, TokenCounter()
        outputs = {
            call.key: counter.output_tokens(each.pair.first.reply, each.pair.first.request)
            for each in self._all
            for call in each.calls
        }
        unanswered = sender.unanswered(calls)
        prices = {call.model: price(call.model) for call in calls}
        costs = [
            known.cost(Usage(call.input_tokens, outputs[call.key]))
            for call in unanswered
            if (known := prices[call.model])
        ]
        return Quote(
            calls=len(unanswered),
            stored=len(calls) - len(unanswered),
            cost=sum(costs) if all(prices.values()) else None,
            hosts=sorted({call.endpoint.host for call in calls}),
            models=sorted(prices),
            unmasked=self._unmasked(),
        )

    @property
    def _all(self) -> list[PairCalls]:
        return [each for questions in self.questions.values() for each in questions]

    def _unmasked(self) -> list[str]:
        pairs = {mode: [each.pair for each in asked] for mode, asked in self.questions.items()}
        is_first = any(exposed(each.pair, each.pair.first.request) for each in self._all)
        others = [m for m in pairs if any(exposed(p, p.other.request) for p in pairs[m])]
        return [self.plan.modes[0].id, *others] if is_first else others


def prepare(found: FoundPairs, plan: Plan, target: AskedModels, size: int) -> Trial:
    """A sample of `size` requests for each mode."""
    trial = Trial(plan, target, found, {}, {})
    for mode, pairs in found.pairs.items():
        trial.questions[mode], trial.skipped[mode] = questions_of(sample_pairs(pairs, size), target)
    return trial


def questions_of(
    pairs: Sequence[Pair], target: AskedModels
) -> tuple[list[PairCalls], Counter[str]]:
    """The questions, and the reasons for which the other pairs cannot be sent."""
    questions, skipped = [], Counter[str]()
    for pair in pairs:
        try:
            first, other = target.call(pair.first.request), target.call(pair.other.request)
        except InputError as error:
            skipped[str(error)] += 1
        else:
            # Equal bodies would share one answer, which would then count as many.
            start = pair.conversation.place * _REPEATS_EACH
            first, other = replace(first, repeat=start), replace(other, repeat=start + 2)
            questions.append(PairCalls(pair, first, other))
    return questions, skipped


def exposed(pair: Pair, request: Request) -> set[str]:
    """What a request holds that the pair's agent must not see."""
    secrets = pair.conversation.expectations.secrets(pair.first.agent)
    return {each.found for each in RequestSearch().exposures(secrets, request)}
