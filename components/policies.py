"""The visitor's policy for each file. That of a shipped example also travels in the link."""

import base64
import json
import zlib
from typing import Any

import streamlit as st
from cachetools import LRUCache

from handoff_lens.analysis.expectations import Expectations
from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.secrets import Forbidden
from handoff_lens.sets.fit import Fit

from . import text, url
from .conversation import Conversation, Source

# Servers and chat programs cut longer links.
_LONGEST_LINK = 4_000
_LONGEST_UNPACKED = 100_000
_STEPS_BACK = 50
_NO_POLICY = "none"


def current(source: Source) -> Policy | None:
    linked, kept = url.read("policy", ""), _kept()
    is_same_file = st.session_state.get("policy-source", source.id) == source.id
    st.session_state["policy-source"] = source.id
    kept.setdefault(source.id, source.policy)
    if source.shipped and is_same_file and linked != _link(source):
        kept[source.id] = _unpacked(linked) if linked else source.policy
    _write_link(source)
    return kept.get(source.id)


def checked(conversation: Conversation) -> tuple[Policy | None, Expectations]:
    """The policy and what it adds to the checks. One that cannot be used is set aside."""
    policy = current(conversation.source)
    known: LRUCache[object, Expectations] = st.session_state.setdefault(
        "policy-checks", LRUCache(8)
    )
    key = conversation.id, conversation.digest, policy
    expectations = known.get(key) if policy else conversation.expectations
    if expectations is None:
        expectations = Expectations(conversation.timeline, policy, conversation.recorded)
    try:
        expectations.check_rules()
    except PolicyError as error:
        text.error(f"Nothing can be compared, because {error}")
        if policy:
            st.button("Remove the policy", on_click=save, args=[conversation.source, None])
        st.stop()
    known[key] = expectations
    return policy, expectations


def save(source: Source, policy: Policy | None) -> None:
    before = _kept().get(source.id)
    if policy != before:
        _history(source)[:] = [*_history(source), before][-_STEPS_BACK:]
        _kept()[source.id] = policy
        _write_link(source)


def save_fit(source: Source, fit: Fit) -> None:
    save(source, fit.policy)
    st.session_state[f"policy-fit-{source.id}"] = fit


def last_fit(source: Source) -> Fit | None:
    """The fit, for as long as the policy is still the one that it wrote."""
    fit: Fit | None = st.session_state.get(f"policy-fit-{source.id}")
    return fit if fit and fit.policy == _kept().get(source.id) else None


def change(source: Source, agent: str, **values: Any) -> None:
    """Set some of an agent's rules. A mistake is told in the panel, and changes nothing."""
    policy = _kept().get(source.id) or Policy()
    key = policy.key_for(agent)
    data = policy.to_dict()
    rules = {**data["agents"].get(key, {}), **values}
    data["agents"][key if key and key != "*" else agent] = rules
    try:
        save(source, Policy.parse(data))
    except PolicyError as error:
        st.session_state["policy-problem"] = f"The rule was not saved. {error}"


def latest(source: Source) -> Policy:
    """For callbacks, since two of them can run before the page does."""
    return _kept().get(source.id) or Policy()


def forbid(source: Source, agent: str, rule: Forbidden) -> None:
    rules = latest(source).rules_for(agent).must_not_see
    change(source, agent, must_not_see=list(dict.fromkeys([*rules, rule])))


def can_undo(source: Source) -> bool:
    return bool(_history(source))


def undo(source: Source) -> None:
    if can_undo(source):
        _kept()[source.id] = _history(source).pop()
    _write_link(source)


def _packed(policy: Policy) -> str:
    """Empty if it is too long for a link."""
    data = json.dumps(policy.to_dict(), separators=(",", ":")).encode()
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")
    return packed if len(packed) <= _LONGEST_LINK and len(data) <= _LONGEST_UNPACKED else ""


def _unpacked(packed: str) -> Policy | None:
    if packed == _NO_POLICY:
        return None
    try:
        data = zlib.decompressobj().decompress(
            base64.urlsafe_b64decode(packed + "=="), _LONGEST_UNPACKED
        )
        return Policy.parse(data)
    except (ValueError, zlib.error):
        text.warning("The link's policy is damaged, so it is left out. The link may have been cut.")
        return None


def is_in_the_link(source: Source) -> bool:
    return _kept().get(source.id) == source.policy or bool(_link(source))


def _link(source: Source) -> str:
    policy = _kept().get(source.id)
    if not source.shipped or policy == source.policy:
        return ""
    return _packed(policy) if policy else _NO_POLICY


def _write_link(source: Source) -> None:
    link = _link(source)
    if link != url.read("policy", ""):
        url.write(policy=link or None)


def _kept() -> dict[str, Policy | None]:
    kept: dict[str, Policy | None] = st.session_state.setdefault("policies", {})
    return kept


def _history(source: Source) -> list[Policy | None]:
    steps: list[Policy | None] = st.session_state.setdefault(f"policy-undo-{source.id}", [])
    return steps
