import re
from importlib import import_module

import pytest

from handoff_lens.modes import FRAMEWORKS, MODES
from tests.conftest import ROOT


@pytest.mark.parametrize("framework", FRAMEWORKS.values(), ids=FRAMEWORKS)
def test_a_record_names_only_what_is_its_own(framework):
    assert {MODES[name].framework for name in framework.whole_modes} == {framework.id}
    assert framework.filter_wiring.framework == framework.id
    assert callable(import_module(f"handoff_lens.replay.{framework.id}").build)


def test_nothing_compares_a_framework_with_a_name():
    comparison = re.compile(rf"""[=!]= \(?["']({"|".join(FRAMEWORKS)})["']""")
    sources = (ROOT / "handoff_lens").rglob("*.py")
    assert [path.name for path in sources if comparison.search(path.read_text("utf-8"))] == []
