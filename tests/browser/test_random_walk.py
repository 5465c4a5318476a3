"""A seeded walk over clicks, typing, menus, Back, reload and a second tab.

After each step the page is held against a plain model of what was chosen.
"""

import os
from dataclasses import dataclass, field
from random import Random

import pytest
from playwright.sync_api import Page, expect

from handoff_lens import load_scenario
from handoff_lens.comparison import APIS
from handoff_lens.modes import MODES
from handoff_lens.timeline import Timeline
from handoff_lens.views.board import VIEWS
from handoff_lens.views.labels import heading, opening_moment, path
from scripts.browser import APP, serve, settle
from tests.browser.acting import box, button, choose, lag, query, rest

STEPS = int(os.environ.get("WALK_STEPS", "15"))
CONVERSATIONS = {name: load_scenario(name) for name in ("cracked-blender", "sesame-allergy")}
SOME_MODES = ["sdk-handoff", "sdk-tool", "sdk-handoff-no-tools", "sdk-tool-history"]
START = {"conversation": "cracked-blender", "modes": "sdk-handoff,sdk-tool", "what_if": "1"}
START |= {"model": "gpt-5.4", "api": "chat", "view": "aligned"}
MENUS = ["modes-menu", "settings-menu", "upload-menu", "share-menu", "request-menu"]
DISK = "Keep my work on this computer's disk"


@dataclass
class Tab:
    """What one tab has chosen, and what it had chosen before."""

    page: Page
    chosen: dict
    earlier: list = field(default_factory=list)

    def choose(self, **changes):
        after = {name: value for name, value in (self.chosen | changes).items() if value}
        if after != self.chosen:
            self.earlier.append(self.chosen)
            self.chosen = after

    @property
    def modes(self):
        return self.chosen["modes"].split(",")

    @property
    def timeline(self):
        return Timeline(CONVERSATIONS[self.chosen["conversation"]])

    @property
    def moment(self):
        return self.timeline.moments[self.chosen.get("at") or opening_moment(self.timeline)]

    @property
    def delegation(self):
        return self.chosen["conversation"], self.moment.visit.delegation


class Walk:
    """`queries` and `is_on_disk` belong to the browser, and so to both tabs."""

    def __init__(self, page, seed):
        self.random = Random(seed)
        self.tab, self.other = Tab(page, START), None
        self.queries, self.is_on_disk = {}, False

    @property
    def page(self):
        return self.tab.page

    def pick_view(self):
        view = self.random.choice(list(VIEWS))
        self.page.get_by_role("radio", name=VIEWS[view], exact=True).click()
        self.tab.choose(view=view)

    def pick_stop(self):
        key = self.random.choice(list(path(self.tab.timeline)))
        self.page.locator(f".st-key-stop-{key.replace('.', '-')} button").click()
        self.tab.choose(at=key)

    def pick_conversation(self):
        (name,) = CONVERSATIONS.keys() - {self.tab.chosen["conversation"]}
        choose(self.page, "Conversation", CONVERSATIONS[name].title)
        self.tab.choose(conversation=name, at=None)

    def tick_modes(self):
        """Several at once, so that the server is behind."""
        menu = self.open("modes-menu")
        # The first stays, since the last mode cannot be unticked.
        for name in self.random.sample(SOME_MODES[1:], 2):
            menu.get_by_text(f"{MODES[name].title} ·").first.click()
            others = [each for each in self.tab.modes if each != name]
            self.tab.choose(modes=",".join(others if name in self.tab.modes else [*others, name]))
        self.close("modes-menu")

    def pick_settings(self):
        model, api = self.random.choice(["gpt-5.4", "gpt-4o"]), self.random.choice(list(APIS))
        menu = self.open("settings-menu")
        menu.get_by_role("radio", name=APIS[api]).click()
        self.tab.choose(api=api)
        menu.get_by_role("combobox", name="Model").click()
        self.page.get_by_role("option", name=model, exact=True).click()
        self.tab.choose(model=model)
        self.close("settings-menu")

    def flip_the_disk(self):
        self.open("upload-menu").get_by_text(DISK).click()
        self.is_on_disk = not self.is_on_disk
        self.close("upload-menu")

    def type_a_query(self):
        if self.tab.moment.visit.step:
            words = f"Query number {self.random.randrange(10**6)}"
            box(self.page, "Query").fill(words)
            self.queries[self.tab.delegation] = words
            # Straight on to a click, which is what leaves the field.
            self.page.locator(".hl h2").click()

    def hurry(self):
        self.type_a_query()
        self.pick_view()
        self.pick_stop()
        self.pick_view()

    def look_into_menus(self):
        for name in self.random.sample(MENUS, 3):
            self.check_menu(name, self.open(name))
            self.close(name)

    def visit_another_page(self):
        self.type_a_query()
        self.page.get_by_role("link", name="Modes", exact=True).click()
        settle(self.page, ".hl-guide-row")
        self.page.get_by_role("link", name="Compare", exact=True).click()
        # One step of Back now leads to the other page, which this model does not follow.
        self.tab.earlier.clear()

    def go_back(self):
        if self.tab.earlier:
            self.page.go_back()
            # Clicks that reached the server together made one step.
            for _ in range(3):
                self.tab.chosen = self.tab.earlier.pop()
                if self.tab.chosen == query(self.page) or not self.tab.earlier:
                    break

    def reload(self):
        self.page.reload()
        settle(self.page, ".hl-board")
        lag(self.page, self.random.choice([0, 300]))

    def switch_tab(self):
        if self.other is None:
            self.other = Tab(self.page.context.new_page(), self.tab.chosen)
            self.other.page.goto(self.page.url)
            settle(self.other.page, ".hl-board")
        self.tab, self.other = self.other, self.tab
        self.page.bring_to_front()
        # A tab learns of the other's work at its next click, which must not undo that work.
        self.page.locator(".st-key-this-page button").click()

    def open(self, name):
        self.page.locator(f".st-key-{name} button").first.click()
        menu = self.page.get_by_test_id("stPopoverBody")
        expect(menu).to_be_visible()
        return menu

    def close(self, name):
        self.page.locator(f".st-key-{name} button").first.click()
        expect(self.page.get_by_test_id("stPopoverBody")).to_have_count(0)

    def check_menu(self, name, menu):
        chosen = self.tab.chosen
        if name == "modes-menu":
            expect(menu.get_by_role("checkbox", checked=True)).to_have_count(len(self.tab.modes))
            for mode in self.tab.modes:
                title = f"{MODES[mode].title} ·"
                expect(menu.get_by_role("checkbox", name=title).first).to_be_checked()
        elif name == "settings-menu":
            expect(menu.get_by_role("combobox", name="Model")).to_have_value(chosen["model"])
            expect(menu.get_by_role("radio", name=APIS[chosen["api"]])).to_be_checked()
        elif name == "upload-menu":
            expect(menu.get_by_label(DISK)).to_be_checked(checked=self.is_on_disk)

    def check(self):
        tab, page = self.tab, self.page
        expect(page.locator(".hl h2")).to_have_text(heading(tab.moment))
        expect(page.locator(".hl-board .hl-title")).to_have_text(
            [MODES[m].title for m in tab.modes]
        )
        rest(page)
        assert query(page) == tab.chosen
        expect(page.get_by_role("radio", name=VIEWS[tab.chosen["view"]])).to_be_checked()
        expect(button(page, f"{len(tab.modes)} mode")).to_be_visible()
        if tab.moment.visit.step:
            words = self.queries.get(tab.delegation, tab.moment.visit.query)
            expect(box(page, "Query")).to_have_value(words)


MOVES = [
    Walk.pick_view,
    Walk.pick_stop,
    Walk.pick_conversation,
    Walk.tick_modes,
    Walk.pick_settings,
    Walk.flip_the_disk,
    Walk.type_a_query,
    Walk.hurry,
    Walk.look_into_menus,
    Walk.look_into_menus,
    Walk.visit_another_page,
    Walk.go_back,
    Walk.go_back,
    Walk.reload,
    Walk.switch_tab,
]


@pytest.fixture(scope="module")
def server(has_chromium, tmp_path_factory):
    with serve(APP, HANDOFF_LENS_DATA=str(tmp_path_factory.mktemp("work"))) as address:
        yield address


@pytest.mark.parametrize(("seed", "milliseconds"), [(1, 0), (2, 300)])
def test_the_page_shows_what_was_chosen_after_every_step(open_page, seed, milliseconds):
    page = open_page("/?" + "&".join(f"{k}={v}" for k, v in START.items()), wait_for=".hl-board")
    lag(page, milliseconds)
    walk, moves = Walk(page, seed), []
    # Whole rounds, so that every move is made however short the walk is.
    while len(moves) < STEPS:
        moves += walk.random.sample(MOVES, len(MOVES))
    for move in moves:
        print(move.__name__)
        move(walk)
        walk.check()


def test_opening_and_closing_every_menu_changes_nothing(open_page):
    page = open_page("/?" + "&".join(f"{k}={v}" for k, v in START.items()), wait_for=".hl-board")
    walk = Walk(page, 0)
    walk.flip_the_disk()
    walk.reload()
    for view in ("sent", "json"):
        page.get_by_role("radio", name=VIEWS[view]).click()
        walk.tab.choose(view=view)
        walk.check()
        for name in MENUS:
            walk.check_menu(name, walk.open(name))
            walk.close(name)
