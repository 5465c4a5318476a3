"""The conversations that a visitor can pick: the fixtures, and their own."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st

from handoff_lens.analysis.expectations import Expectations
from handoff_lens.importers import load_scenario
from handoff_lens.importers.fixtures import fixture_paths
from handoff_lens.scenario import Scenario
from handoff_lens.timeline import Timeline

DEFAULT = "cracked-blender"


@dataclass(frozen=True)
class Conversation:
    id: str
    scenario: Scenario
    shipped: bool = False
    edited: bool = False

    @property
    def is_public(self) -> bool:
        """Only an untouched fixture may go into a cache that visitors share."""
        return self.shipped and not self.edited

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.scenario.model_dump_json().encode()).hexdigest()

    @cached_property
    def expectations(self) -> Expectations:
        return Expectations(Timeline(self.scenario))

    @property
    def timeline(self) -> Timeline:
        return self.expectations.timeline


def conversations() -> dict[str, Conversation]:
    return {**_fixtures(), **_session("own"), **_session("edits")}


def titles() -> dict[str, str]:
    """A distinct label for each conversation, since Streamlit tells options apart by label."""
    labels: dict[str, str] = {}
    for name, conversation in conversations().items():
        title = conversation.scenario.title + " (edited)" * conversation.edited
        labels[name] = f"{title} ({name})" if title in labels.values() else title
    return labels


def add(scenario: Scenario) -> Conversation:
    """Keep a scenario in this visitor's memory, and nowhere else."""
    name = f"own-{Conversation('', scenario).digest[:8]}"
    return _session("own").setdefault(name, Conversation(name, scenario))


def edit(name: str, scenario: Scenario) -> None:
    _session("edits")[name] = replace(conversations()[name], scenario=scenario, edited=True)


def undo_edits(name: str) -> None:
    _session("edits").pop(name, None)


def _session(shelf: str) -> dict[str, Conversation]:
    kept: dict[str, Conversation] = st.session_state.setdefault(f"library-{shelf}", {})
    return kept


@st.cache_resource(show_spinner=False)
def _fixtures() -> dict[str, Conversation]:
    paths = sorted(fixture_paths().items(), key=lambda item: item[0] != DEFAULT)
    return {name: Conversation(name, load_scenario(path), shipped=True) for name, path in paths}
