"""The visitor's policy for each file. That of a shipped example also travels in the link.

A link's policy is only shown, in the tab that opened it. What the visitor has kept stays as it is
until they change a rule, so that neither a link nor Back can destroy it.
"""

import base64
import json
import zlib
from typing import Any

import streamlit as st
from cachetools import LRUCache

from components.storage import visitor, work_items
from components.storage.conversation import Conversation, Source
from components.widgets import address, fields, text
from handoff_lens.analysis.expectations import Expectations
from handoff_lens.known_values import PolicyWithValues
from handoff_lens.policy import Policy, PolicyError
from handoff_lens.policy.hidden import name_of
from handoff_lens.policy.secrets import Forbidden, Secret
from handoff_lens.sets.fit import Fit

# Servers and chat programs cut longer links.
_LONGEST_LINK = 4_000
_LONGEST_UNPACKED = 100_000
_STEPS_BACK = 50
_NO_POLICY = "none"


def current(source: Source) -> Policy | None:
    linked, last_file = address.read("policy", ""), st.session_state.get("policy-source")
    # On any other run, a link that differs is only stale: a click or another tab overtook it.
    has_arrived = last_file is None and bool(linked)
    has_gone_back = last_file == source.id and address.is_back_or_forward()
    if source.shipped and (has_arrived or has_gone_back) and linked != _link(source):
        _follow_link(source, linked)
    st.session_state["policy-source"] = source.id
    _write_link(source)
    # The policy is the last choice to be settled, and a replay may follow.
    address.show()
    return shown(source)


def checked(conversation: Conversation) -> tuple[Policy | None, Expectations]:
    """The policy and what it adds to the checks. One that cannot be used is set aside."""
    policy = _with_known_values(current(conversation.source), conversation)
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
            st.button("Remove the policy", on_click=fields.click(save, conversation.source, None))
        st.stop()
    known[key] = expectations
    return policy, expectations


def known_values(conversation: Conversation) -> dict[str, str]:
    """What was typed for `policy.hiding`. It stays in this tab, and out of links and files."""
    known: dict[str, dict[str, str]] = st.session_state.setdefault("known-values", {})
    return known.setdefault(conversation.id, {})


def _with_known_values(policy: Policy | None, conversation: Conversation) -> Policy | None:
    rules = policy.forbidden() if policy else []
    names = {name_of(rule) for rule in rules if isinstance(rule, Secret) and rule.field}
    known = {name: v for name, v in known_values(conversation).items() if v and name in names}
    return PolicyWithValues(agents=policy.agents, known=known) if policy and known else policy


def save(source: Source, policy: Policy | None) -> None:
    if policy != shown(source):
        steps = [*_history(source), *dict.fromkeys([_kept(source), shown(source)])]
        _keep(source, policy, steps[-_STEPS_BACK:])


def save_fit(source: Source, fit: Fit) -> None:
    save(source, fit.policy)
    visitor.work().fits[source.id] = fit


def last_fit(source: Source) -> Fit | None:
    """The fit, for as long as the policy is still the one that it wrote."""
    fit = visitor.work().fits.get(source.id)
    return fit if fit and fit.policy == shown(source) else None


def change(source: Source, agent: str, **values: Any) -> None:
    """Set some of an agent's rules. A mistake is told in the panel, and changes nothing."""
    policy = shown(source) or Policy()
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
    return shown(source) or Policy()


def forbid(source: Source, agent: str, rule: Forbidden) -> None:
    rules = latest(source).rules_for(agent).must_not_see
    change(source, agent, must_not_see=list(dict.fromkeys([*rules, rule])))


def can_undo(source: Source) -> bool:
    return bool(_history(source)) or _hides_own(source)


def undo(source: Source) -> None:
    if _hides_own(source):
        _keep(source, _kept(source), _history(source))
    elif steps := _history(source):
        _keep(source, steps[-1], steps[:-1])


def _follow_link(source: Source, linked: str) -> None:
    try:
        policy = _unpacked(linked) if linked else source.policy
    except (ValueError, zlib.error):
        text.warning("The link's policy is damaged, so it is left out. The link may have been cut.")
        return
    _linked().pop(source.id, None)
    if policy != _kept(source):
        _linked()[source.id] = policy
    if _hides_own(source):
        st.toast("This is the link's policy. Yours is kept, and Undo under Policy brings it back.")


def _packed(policy: Policy) -> str:
    """Empty if it is too long for a link."""
    data = json.dumps(policy.to_dict(), separators=(",", ":")).encode()
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")
    return packed if len(packed) <= _LONGEST_LINK and len(data) <= _LONGEST_UNPACKED else ""


def _unpacked(packed: str) -> Policy | None:
    if packed == _NO_POLICY:
        return None
    data = base64.urlsafe_b64decode(packed + "==")
    return Policy.parse(zlib.decompressobj().decompress(data, _LONGEST_UNPACKED))


def is_in_the_link(source: Source) -> bool:
    return shown(source) == source.policy or bool(_link(source))


def _link(source: Source) -> str:
    policy = shown(source)
    if not source.shipped or policy == source.policy:
        return ""
    return _packed(policy) if policy else _NO_POLICY


def _write_link(source: Source) -> None:
    link = _link(source)
    if link != address.read("policy", ""):
        address.write(policy=link or None)


def shown(source: Source) -> Policy | None:
    """The link's policy if this tab has followed one, or else the visitor's own."""
    return _linked().get(source.id, _kept(source))


def _hides_own(source: Source) -> bool:
    return source.id in _linked() and _kept(source) != source.policy


def _kept(source: Source) -> Policy | None:
    item = visitor.work().contents.get((work_items.POLICY, source.id))
    if item is None:
        return source.policy
    return item.value if isinstance(item.value, Policy) else None


def _keep(source: Source, policy: Policy | None, history: list[Policy | None]) -> None:
    work, linked = visitor.work(), _linked()
    if policy == source.policy:
        work.drop([(work_items.POLICY, source.id)])
    else:
        work.put(work_items.of_policy(source, policy))
    work.earlier_policies[source.id] = history
    linked.pop(source.id, None)
    _write_link(source)


def forget_links() -> None:
    _linked().clear()
    address.write(policy=None)


def _linked() -> dict[str, Policy | None]:
    linked: dict[str, Policy | None] = st.session_state.setdefault("linked-policies", {})
    return linked


def _history(source: Source) -> list[Policy | None]:
    return visitor.work().earlier_policies.get(source.id, [])
