import json
import re
import tomllib

import pytest

from handoff_lens import InputError
from handoff_lens.core import limits
from handoff_lens.importers import read_scenario
from handoff_lens.locations import app_folder
from scripts.generate_docs import DOCS

HELLO = {"user": "Hello", "steps": [{"say": "Hi"}]}


def scenario(**keys):
    return json.dumps({"agents": [{"name": "desk"}], "turns": [HELLO], **keys})


def named(count):
    return [{"name": f"n{number}"} for number in range(count)]


def forbidding(texts):
    return scenario(agents=[{"name": "desk", "must_not_see": texts}])


@pytest.mark.parametrize(
    ("limit", "of_size"),
    [
        (limits.AGENTS, lambda size: scenario(agents=named(size))),
        (limits.TOOLS, lambda size: scenario(tools=named(size))),
        (limits.MESSAGES, lambda size: scenario(turns=[{"user": "Hello"}] * size)),
        (limits.CHECKED_TEXTS, lambda size: forbidding([f"t{n}" for n in range(size)])),
        (limits.CHECKED_TEXT_LENGTH, lambda size: forbidding(["x" * size])),
    ],
)
def test_a_scenario_loads_at_a_limit_and_is_refused_one_past_it(limit, of_size):
    assert read_scenario(of_size(limit)).agents
    with pytest.raises(InputError, match=f"over the limit of {limit:,}"):
        read_scenario(of_size(limit + 1))


def test_a_large_message_that_many_requests_would_repeat_is_refused():
    large = {"user": "x" * 3_000_000}
    assert read_scenario(scenario(turns=[HELLO] * 500 + [large])).turns
    with pytest.raises(InputError, match="characters to send in one replay, over the limit"):
        read_scenario(scenario(turns=[large] + [HELLO] * 500))


def test_the_manual_states_every_limit():
    table = (DOCS / "performance.md").read_text("utf-8").partition("## Limits")[2]
    in_bytes = table.replace(" MB", ",000,000").replace(" GB", ",000,000,000")
    stated = set(re.findall(r"\d+(?:,\d{3})*", in_bytes))
    assert {f"{value:,}" for name, value in vars(limits).items() if name.isupper()} <= stated


def test_the_upload_box_has_the_apps_limit():
    settings = tomllib.loads((app_folder() / ".streamlit/config.toml").read_text("utf-8"))
    assert settings["server"]["maxUploadSize"] * 1_000_000 == limits.UPLOAD_BYTES
