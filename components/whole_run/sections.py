"""The sections of the Whole run page."""

from functools import partial

import streamlit as st

from components.frame import mode_picker, pickers, results, shell
from components.frame.selection import Selection, monthly_runs
from components.widgets import address, fields, text
from components.widgets.file_names import file_name
from handoff_lens.analysis.best_mix import best_mix
from handoff_lens.comparison import Comparison
from handoff_lens.views import run_charts, who_saw
from handoff_lens.views.ranking import cache_table, ranking, ranking_csv


def ranked_table(comparison: Comparison) -> None:
    pickers.ask_for_price(*comparison.settings.all_models)
    text.show(ranking(comparison, monthly_runs()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pickers.pick_runs()
        st.download_button(
            "Download as CSV",
            partial(ranking_csv, comparison, monthly_runs()),
            file_name(comparison.scenario.title, "csv"),
            "text/csv",
            on_click="ignore",
        )


def mix_buttons(comparison: Comparison) -> bool:
    """True if the visitor asks for a search."""
    best = comparison.verdict.best
    if best and best.mode.own:
        shell.link_button("Modes", "See the code of this mix", "mix", mode=best.mode.base_id)
    return len(comparison.timeline.sub_agents) > 1 and st.button("Find the best mix", size="small")


def find_the_best_mix(selection: Selection, comparison: Comparison) -> None:
    """A mix that wins joins the picked modes, so that the verdict and the link have it."""
    ranked = results.comparison_of(selection, selection.ranked_modes)
    found = best_mix(
        ranked.judge,
        ranked.columns,
        lambda mode: results.comparison_of(selection, [mode]).columns[0],
    )
    if found is None or found is comparison.verdict.best:
        st.info("The search found no better mix that is shown to work.")
        return
    mode_picker.set_modes([*(mode.id for mode in selection.modes), found.mode.id])
    st.rerun()


def requests(selection: Selection, comparison: Comparison) -> None:
    text.section(
        "Every request, in order",
        "A bubble's area is its tokens. Sub-agents' are solid. Click one to open that request.",
    )
    chosen = st.plotly_chart(
        run_charts.requests(comparison),
        config={"displayModeBar": False},
        on_select="rerun",
        selection_mode="points",
    )
    for point in chosen["selection"]["points"]:
        mode, moment = point["customdata"]
        modes = dict.fromkeys([*(each.id for each in selection.modes), mode])
        shell.go("Compare", at=moment, modes=",".join(modes))


def growth(selection: Selection, comparison: Comparison) -> None:
    text.section("How tokens add up", "Click a name in the legend to add or remove its line.")
    shown = [*(mode.id for mode in selection.modes), comparison.best or ""]
    shell.chart(run_charts.growth(comparison, shown))


def who_saw_what(comparison: Comparison) -> None:
    stakes = who_saw.stakes(comparison)
    if not stakes:
        text.section(
            "Who saw what", "No text is needed or forbidden. Add some on Compare, under What if."
        )
        return
    cut = ""
    if len(stakes) > who_saw.MOST_ROWS:
        cut = f" These are the first {who_saw.MOST_ROWS} of {len(stakes)}."
    text.section("Who saw what", f"Point at a cell for every agent that saw the text.{cut}")
    shell.chart(who_saw.who_saw_what(comparison, stakes[: who_saw.MOST_ROWS]))


def cost(comparison: Comparison) -> None:
    if price := comparison.price:
        runs = monthly_runs()
        note = f"{price.describe()}. ✕ marks a blocked mode."
        text.section(f"What {runs:,} runs a month cost", note)
        shell.chart(run_charts.cost(comparison, price, runs))


def cache_breaks(comparison: Comparison) -> None:
    text.section(
        "Where the cache breaks",
        "A request gets the discount only on a start of 1,024 tokens or more that an earlier one "
        "shared. Each run starts with a cold cache.",
    )
    columns = {column.mode.id: column for column in comparison.columns}
    mode = address.read("cache", next(iter(columns)), columns)
    titles = {name: column.mode.title for name, column in columns.items()}
    choice = fields.select("cache", titles, mode, address.saver("cache"))
    st.selectbox("Mode", label_visibility="collapsed", width=280, **choice)
    text.show(cache_table(columns[mode]))
