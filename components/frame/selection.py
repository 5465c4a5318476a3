"""What the URL selects. A value that makes no sense falls back to the default."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from components.storage import drafts, library, policies
from components.storage.conversation import Conversation
from components.widgets import address, text
from handoff_lens import comparison
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.analysis.prices import Price, flat_price
from handoff_lens.analysis.tariff import tariff_of
from handoff_lens.cli.launch import CUSTOM_VARIABLE
from handoff_lens.comparison import APIS, MONTHLY_RUNS
from handoff_lens.core.errors import InputError
from handoff_lens.modes import (
    DEFAULT_THRESHOLD,
    DEFAULT_WINDOW,
    FRAMEWORKS,
    MODES,
    RECORDED,
    FrameworkId,
    Mode,
    pick_modes,
)
from handoff_lens.modes.custom import custom_modes
from handoff_lens.modes.mode import WITH_POLICY
from handoff_lens.policy import Policy
from handoff_lens.request import Api
from handoff_lens.run import Settings, settings_for
from handoff_lens.timeline import Timeline

WINDOW_RANGE = (50, 8000)
THRESHOLD_RANGE = (1, 1_000_000)
ANY_FRAMEWORK = "any"
OWN_MODELS = "each agent's own"
_MOST_NAMED = 40
_QUICK_REQUESTS = 100


@dataclass(frozen=True)
class Selection:
    """`available` is every mode that can be picked, by id. `framework` is the visitor's own."""

    conversation: Conversation
    available: dict[str, Mode]
    modes: list[Mode]
    settings: Settings
    window: int
    price: Price | None
    framework: FrameworkId | None
    policy: Policy | None
    expectations: Expectations

    @property
    def ranked_modes(self) -> list[Mode]:
        """Those that the visitor could adopt, and any others that were picked."""
        return comparison.ranked_modes(
            self.available.values(), self.modes, self.framework, self.policy
        )

    @property
    def scope(self) -> str:
        """Whether `all` modes are ranked or those `picked`, which a long conversation starts on."""
        is_quick = len(self.conversation.timeline.moments) <= _QUICK_REQUESTS
        return address.read("rank", "all" if is_quick else "picked", ("all", "picked"))


def current() -> Selection:
    picked = conversation()
    if problems := drafts.problems(picked):
        warning = "This is the last good version. What you typed under Conversations has a mistake."
        text.warning("\n".join([warning, *problems]))
    policy, expectations = policies.checked(picked)
    window = picked_window()
    framework = my_framework(picked.imported.framework)
    usual = default_modes(picked, framework, policy)
    available = modes_on_offer(window, recorded=bool(picked.recorded))
    modes = modes_in_link(available, usual, window, policy, timeline=picked.timeline)
    # A mix with the policy is also on offer without it, as every other mode is.
    mixes = [
        pick_modes([mode.base_id], window, None, picked_threshold())[0]
        for mode in modes
        if mode.own
    ]
    available |= {mode.id: mode for mode in (*mixes, *modes)}
    framework = verdict_framework(modes, picked.imported.framework)
    settings = settings_for(picked.scenario, picked_model(), picked_api())
    price = tariff_of(settings.all_models, typed_price())
    return Selection(
        picked, available, modes, settings, window, price, framework, policy, expectations
    )


def modes_on_offer(window: int, *, recorded: bool) -> dict[str, Mode]:
    names: list[str | Mode] = [*([RECORDED] if recorded else []), *MODES, *_custom()]
    modes = pick_modes(names, window, threshold=picked_threshold())
    return {mode.id: mode for mode in modes}


def picked_window() -> int:
    return int(address.number("window", *WINDOW_RANGE) or DEFAULT_WINDOW)


def picked_threshold() -> int:
    return int(address.number("threshold", *THRESHOLD_RANGE) or DEFAULT_THRESHOLD)


def my_framework(suggested: FrameworkId | None) -> FrameworkId | None:
    picked = address.read("framework", suggested or ANY_FRAMEWORK, [*FRAMEWORKS, ANY_FRAMEWORK])
    return next((name for name in FRAMEWORKS if name == picked), None)


def verdict_framework(modes: list[Mode], logged: FrameworkId | None) -> FrameworkId | None:
    """The framework that the verdict stays within. To pick Any sets the log's own aside."""
    if address.read("framework", "") == ANY_FRAMEWORK:
        return None
    return comparison.verdict_framework(modes, my_framework(None), logged)


def picked_model() -> str | None:
    model = address.read("model", "").strip()[:100]
    return None if model in ("", OWN_MODELS) else model


def picked_api() -> Api | None:
    return next((name for name in APIS if name == address.read("api", "")), None)


def conversation() -> Conversation:
    name = address.read("conversation", library.default_id())
    try:
        found = library.find(name)
    except InputError as error:
        text.error(f"That conversation cannot be read, so the file's first is shown.\n{error}")
        source = next(each for each in library.own() if name.startswith(each.id))
        return library.latest(source.first())
    if found is None:
        text.warning(
            f"The link names a conversation, '{name[:60]}', that is not here. An upload stays with "
            "the browser that made it, so upload it again. Showing an example instead."
        )
    return found or library.examples()[0]


def default_modes(
    picked: Conversation, framework: FrameworkId | None, policy: Policy | None
) -> list[str]:
    usual = comparison.default_modes(picked.imported, framework, with_policy=bool(policy))
    return [*usual, *(mode.id for mode in _custom())]


def linked_ids(name: str = "modes") -> list[str]:
    # In a link that was typed by hand, a plus sign reads as a space.
    ids = (each.strip() for each in address.read(name, "").split(","))
    return [re.sub(r" policy$", WITH_POLICY, each) for each in ids if each]


def monthly_runs() -> int:
    return int(address.number("runs", 1, 10**9) or MONTHLY_RUNS)


def typed_rate(kind: str) -> float | None:
    return address.number(f"price_{kind}", 0, 10_000)


def modes_in_link(
    available: dict[str, Mode],
    usual: list[str],
    window: int,
    policy: Policy | None,
    parameter: str = "modes",
    timeline: Timeline | None = None,
) -> list[Mode]:
    """A mix must suit the `timeline`, where there is only one."""
    named = linked_ids(parameter)[:_MOST_NAMED]
    ids = [each for name in named for each in (available if name == "all" else [name])]
    found, strangers = [], []
    for name in dict.fromkeys(ids):
        try:
            mode = _mode(name, available, window, policy)
            if mode and timeline:
                comparison.check_mix(mode, timeline)
        except InputError as refusal:
            text.warning(f"A mode is left out: {str(refusal)[:400]}")
            continue
        if mode:
            found.append(mode)
        # Another conversation may have had a log or a policy.
        elif not (name == RECORDED.id or name.endswith(WITH_POLICY)):
            strangers.append(name)
    if strangers:
        text.warning(f"The link names modes that are not here: {', '.join(strangers)[:200]}.")
    fallback = (_mode(name, available, window, policy) for name in usual)
    return found or list(filter(None, fallback))


def _mode(name: str, available: dict[str, Mode], window: int, policy: Policy | None) -> Mode | None:
    plain = name.removesuffix(WITH_POLICY)
    base = available.get(plain)
    if "/" in name:
        base = pick_modes([plain], window, None, picked_threshold())[0]
    elif base is None and ":" in name:
        with suppress(InputError):
            base = pick_modes([plain], window, None, picked_threshold())[0]
    if base and name.endswith(WITH_POLICY):
        return base.with_policy(policy) if policy else None
    return base


def typed_price() -> Price | None:
    given, taken = typed_rate("in"), typed_rate("out")
    return (
        None if given is None or taken is None else flat_price(given, taken, typed_rate("cached"))
    )


def _custom() -> list[Mode]:
    return _load_custom(os.environ.get(CUSTOM_VARIABLE, ""))


@st.cache_resource(show_spinner=False, max_entries=1)
def _load_custom(specs: str) -> list[Mode]:
    return custom_modes(specs.splitlines())
