"""The record of a mode: its wiring, advice, colour and snippet."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.errors import InputError
from ..policy import Policy
from .advice import ModeAdvice
from .frameworks import FRAMEWORKS
from .mix_snippet import MixedAgent, mix_snippet
from .wiring import (
    DEFAULT_THRESHOLD,
    DEFAULT_WINDOW,
    FrameworkId,
    Recorded,
    Summary,
    SummaryPast,
    Triggered,
    Window,
    Wiring,
)

WITH_POLICY = "+policy"


@dataclass(frozen=True, kw_only=True)
class Mode:
    """One way to pass history. `gets` says what the sub-agent receives, in a few words.

    With a `policy`, every agent's requests pass through it. A mix has the wiring of its `base`,
    and in `own` the sub-agents that have another mode.
    """

    id: str
    title: str
    built_with: str
    gets: str
    wiring: Wiring
    color: str
    snippet_file: str = ""
    advice: ModeAdvice = field(default=ModeAdvice(), repr=False)
    policy: Policy | None = None
    base: "Mode | None" = field(default=None, repr=False)
    own: "tuple[tuple[str, Mode], ...]" = field(default=(), repr=False)

    @property
    def parts(self) -> "list[Mode]":
        """The modes of a mix, with its base first. Any other mode is its own only part."""
        return [self.base or self, *(mode for _, mode in self.own)]

    def for_agent(self, agent: str) -> "Mode":
        """The part that decides what an agent gets."""
        return dict(self.own).get(agent, self.base or self)

    def wiring_for(self, agent: str) -> Wiring:
        return self.for_agent(agent).wiring

    def hands_off(self, *agents: str) -> bool:
        """Whether any of these agents gets the conversation by a one-way handoff."""
        return any(self.wiring_for(agent).shape == "handoff" for agent in agents)

    @property
    def framework(self) -> FrameworkId | None:
        return self.wiring.framework

    @property
    def framework_name(self) -> str:
        return FRAMEWORKS[self.framework].name if self.framework else "Your app"

    @property
    def is_recorded(self) -> bool:
        return isinstance(self.wiring, Recorded)

    @property
    def budget(self) -> int | None:
        return self.wiring.keep.budget if isinstance(self.wiring.keep, Window) else None

    @property
    def threshold(self) -> int | None:
        return self.wiring.keep.threshold if isinstance(self.wiring.keep, Triggered) else None

    @property
    def summarises(self) -> bool:
        return any(isinstance(part.wiring.keep, Summary | SummaryPast) for part in self.parts)

    @property
    def snippet(self) -> str:
        """The code that sets it up. Read and never imported, so that no framework loads."""
        if self.base:
            own = [MixedAgent(agent, mode.snippet, mode.wiring) for agent, mode in self.own]
            return mix_snippet(self.base.snippet, self.base.wiring, own)
        code = (Path(__file__).with_name("snippets") / self.snippet_file).read_text("utf-8")
        code = code.replace(f"budget={DEFAULT_WINDOW}", f"budget={self.budget}")
        code = code.replace(f"threshold = {DEFAULT_THRESHOLD}", f"threshold = {self.threshold}")
        # The dot lets mypy find the types. A user's own module is not beside ours.
        return code.replace("from .your_app", "from your_app").strip()

    @property
    def base_id(self) -> str:
        return self.id.removesuffix(WITH_POLICY)

    def is_open_to(self, framework: FrameworkId | None) -> bool:
        """Whether a user of that framework could adopt it. None stands for any framework."""
        return framework is None or self.framework in (framework, None)

    def with_policy(self, policy: Policy) -> "Mode":
        if self.policy:
            return replace(self, policy=policy)
        mode_id, title = self.id + WITH_POLICY, f"{self.title} + policy"
        # A paler shade, so that the two can be told apart in a chart.
        channels = (int(self.color[at : at + 2], 16) for at in (1, 3, 5))
        color = "#" + "".join(f"{(3 * channel + 2 * 255) // 5:02x}" for channel in channels)
        gets = "what the policy lets through"
        return replace(self, id=mode_id, title=title, gets=gets, color=color, policy=policy)

    def with_threshold(self, threshold: int) -> "Mode":
        """The same mode with another threshold. A mode without one stays as it is."""
        if threshold < 1:
            raise InputError(f"the threshold must be at least 1, not {threshold}.")
        if not isinstance(self.wiring.keep, Triggered):
            return self
        keep = replace(self.wiring.keep, threshold=threshold)
        return replace(self, wiring=replace(self.wiring, keep=keep))

    def with_budget(self, budget: int) -> "Mode":
        """The same mode with another window. A mode without one stays as it is."""
        if budget < 1:
            raise InputError(f"the window must be at least 1 token, not {budget}.")
        if self.budget is None:
            return self
        return replace(self, wiring=replace(self.wiring, keep=Window(budget)))
