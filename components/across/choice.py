"""Which set of conversations the page is about, and what is to be done with it."""

import hashlib
from dataclasses import dataclass

from components.frame import selection
from components.storage import library, policies
from components.storage.conversation import Source
from components.widgets import address, text
from handoff_lens.comparison import default_modes
from handoff_lens.core.errors import InputError
from handoff_lens.importers import Imported
from handoff_lens.modes import Mode
from handoff_lens.sets import example
from handoff_lens.sets.examine import Plan
from handoff_lens.sets.files import Listed
from handoff_lens.sets.split import Split

ALL_FILES = "all"


@dataclass(frozen=True)
class Choice:
    """`source` holds the set's policy. `origins` gives each conversation's own file and index."""

    source: Source
    sources: dict[str, str]
    conversations: list[Listed]
    origins: list[tuple[Source, int]]
    first: Imported
    available: dict[str, Mode]
    plan: Plan

    @property
    def picked(self) -> str:
        return self.source.id if self.source.id in self.sources else ALL_FILES


def current() -> Choice:
    own = library.own()
    labels = {
        each.id: f"{each.name} · {len(each.entries):,}" for each in own if len(each.entries) > 1
    }
    if len(own) > 1:
        labels[ALL_FILES] = f"All my files · {sum(len(each.entries) for each in own):,}"
    labels |= {each.id: each.name for each in own[:1] if not labels}
    named = address.read("set", "")
    labels |= {each.id: each.name for each in own if each.id == named and named not in labels}
    shipped = library.example_set()
    labels[shipped.id] = f"{shipped.name} · {len(shipped.entries)}"
    in_view = address.read("conversation", "").partition(".")[0]
    picked = address.read("set", in_view if in_view in labels else next(iter(labels)), labels)
    files = [each for each in (*own, shipped) if each.id == picked]
    if picked == ALL_FILES:
        # The log that the set is compared with is no part of it.
        files = [each for each in own if each.id != address.read("against", "")]
    source = _together(files) if picked == ALL_FILES else files[0]
    origins = [(file, index) for file in files for index in range(len(file.entries))]
    first, splits, window = files[0].first().imported, _splits(), selection.picked_window()
    is_recorded = not splits and all(file.first().recorded for file in files)
    available = selection.modes_on_offer(window, recorded=is_recorded)
    policy, framework = policies.current(source), selection.my_framework(first.framework)
    bare = first if is_recorded else Imported(first.scenario, first.format)
    usual = default_modes(bare, framework, with_policy=bool(policy))
    if source is shipped and is_recorded and framework == first.framework:
        usual = example.MODES.split(",")
    modes = selection.modes_in_link(available, usual, window, policy, "set_modes")
    framework = selection.verdict_framework(modes, first.framework)
    settings = selection.picked_model(), selection.picked_api(), selection.typed_price()
    plan = Plan(tuple(modes), policy, splits, *settings, framework)
    return Choice(source, labels, conversations_of(files), origins, first, available, plan)


def conversations_of(files: list[Source]) -> list[Listed]:
    return [
        Listed(file.name, index if len(file.entries) > 1 else None, entry)
        for file in files
        for index, entry in enumerate(file.entries)
    ]


def sample_size() -> int | None:
    return int(address.number("sample", 1, 10**9) or 0) or None


def _together(files: list[Source]) -> Source:
    """Stands for several files, so that they can share a policy and results."""
    digest = hashlib.sha256(" ".join(each.id for each in files).encode()).hexdigest()
    return Source(f"{ALL_FILES}-{digest[:10]}", "All my files", [])


def _splits() -> tuple[Split, ...]:
    try:
        return (Split.parse(given),) if (given := address.read("split", "")) else ()
    except InputError:
        text.warning("The link's split is not of the form AGENT=TOOL,TOOL, so it is left out.")
        return ()
