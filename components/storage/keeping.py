"""Tells visitors where their work is, and lets them put it on disk or delete it."""

from collections import Counter

import streamlit as st

from components.storage import drafts, policies, saved_work, visitor, work_items
from components.widgets import address, fields, text
from handoff_lens.text.words import counted, listed
from handoff_lens.views.markup import div


def where() -> None:
    """The choice, on a server that no one else can reach, and what follows from it."""
    work = visitor.work()
    if visitor.may_use_disk():
        choice = fields.field("keep-on-disk", work.is_on_disk, _choose)
        st.toggle("Keep my work on this computer's disk", **choice)
    text.show(div("hl-sub hl-where", _whereabouts()))


def summary() -> None:
    """How much is kept, and the way to delete it."""
    if visitor.work().is_empty:
        return
    keys = visitor.work().contents
    kinds = Counter(kind for kind, _ in keys)
    edited = len({name for kind, name in keys if kind in (work_items.EDIT, work_items.DRAFTS)})
    counts = {
        counted(kinds[work_items.FILE], "file"): kinds[work_items.FILE],
        counted(edited, "edited conversation"): edited,
        f"the policy of {counted(kinds[work_items.POLICY], 'file')}": kinds[work_items.POLICY],
    }
    kept = listed([words for words, number in counts.items() if number] or ["nothing"])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(div("hl", div("hl-sub", f"Kept for this browser: {kept}.")), width="content")
        with st.popover("Delete my work", type="tertiary", icon=":material/delete:"):
            text.show("This deletes your files, edits and policies. It cannot be undone.")
            st.button("Delete it all", type="primary", on_click=fields.click(_delete))


def disk_notice() -> None:
    """On every page, since a visitor who chose the disk relies on it."""
    problem = visitor.work().disk_problem
    if problem and problem != st.session_state.get("disk-problem-seen"):
        with st.container(key="disk-notice-bar", horizontal=True, vertical_alignment="center"):
            text.warning(problem)
            seen = {"disk-problem-seen": problem}
            st.button("Dismiss", type="tertiary", on_click=lambda: st.session_state.update(seen))


def _whereabouts() -> str:
    work = visitor.work()
    if work.is_on_disk and work.disk_problem:
        return work.disk_problem
    if work.is_on_disk:
        return (
            f"Your files, edits and policies are saved, unencrypted, in {saved_work.path()} for "
            f"this browser, until {saved_work.DAYS} days after your last visit. Turn this off to "
            "delete that copy."
        )
    return (
        "Your files, edits and policies stay in the server's memory, for this browser only. They "
        f"outlast a reload, and go {visitor.HOURS} hours after your last visit, or sooner if the "
        f"server stops or fills up. {work.disk_problem}"
    )


def _choose(wanted: bool) -> None:
    st.session_state.pop("disk-problem-seen", None)
    visitor.work().keep_on_disk(wanted)


def _delete() -> None:
    visitor.work().delete()
    policies.forget_links()
    drafts.forget_strays()
    address.write(conversation=None, at=None, set=None)
