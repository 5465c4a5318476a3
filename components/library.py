"""The conversations that a visitor can pick: the fixtures, and their own."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from handoff_lens.importers import load_scenario
from handoff_lens.importers.fixtures import fixture_paths
from handoff_lens.scenario import Scenario
from handoff_lens.timeline import Timeline

DEFAULT = "cracked-blender"


@dataclass(frozen=True)
class Conversation:
    """`shipped` marks a fixture, the only kind that visitors may share a cache of."""

    id: str
    scenario: Scenario
    shipped: bool = False

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.scenario.model_dump_json().encode()).hexdigest()

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.scenario)


def conversations() -> dict[str, Conversation]:
    return {**_fixtures(), **_own()}


def titles() -> dict[str, str]:
    """A distinct label for each conversation, since Streamlit tells options apart by label."""
    labels: dict[str, str] = {}
    for name, conversation in conversations().items():
        title = conversation.scenario.title
        labels[name] = f"{title} ({name})" if title in labels.values() else title
    return labels


def add(scenario: Scenario) -> Conversation:
    """Keep a scenario in this visitor's memory, and nowhere else."""
    name = f"own-{Conversation('', scenario).digest[:8]}"
    return _own().setdefault(name, Conversation(name, scenario))


def _own() -> dict[str, Conversation]:
    own: dict[str, Conversation] = st.session_state.setdefault("own-conversations", {})
    return own


@st.cache_resource(show_spinner=False)
def _fixtures() -> dict[str, Conversation]:
    paths = sorted(fixture_paths().items(), key=lambda item: item[0] != DEFAULT)
    return {name: Conversation(name, load_scenario(path), shipped=True) for name, path in paths}
