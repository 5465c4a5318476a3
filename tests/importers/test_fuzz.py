import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_lens import InputError
from handoff_lens.importers import dump_scenario, read_conversations, read_scenario
from tests.importers.every_format import SAMPLES

quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)
documents = st.sampled_from([data for _, data in SAMPLES.values()])
texts = st.builds(lambda data, write: write(data), documents, st.sampled_from([json.dumps, repr]))
strays = st.sampled_from(
    [None, True, -1, 1e308, "", " ", "\ud83d", "{", "user", "tool", "billing", [], [[]], {}, [{}]]
)


def assert_loads_or_is_refused(text):
    try:
        scenarios = [entry.load().scenario for entry in read_conversations(text)]
    except InputError as error:
        assert str(error).strip()
    else:
        assert [read_scenario(dump_scenario(each)) for each in scenarios] == scenarios


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [place for key in keys for place in [(value, key), *places(value[key])]]


@quick
@given(texts, st.data())
def test_a_file_that_is_cut_or_spliced_loads_or_is_refused(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.just(len(text)) | st.integers(start, min(start + 40, len(text))))
    spliced = text[:start].encode() + data.draw(st.binary(max_size=2)) + text[end:].encode()
    assert_loads_or_is_refused(spliced)


@quick
@given(documents, st.data())
def test_a_file_with_wrong_values_loads_or_is_refused(document, data):
    document = json.loads(json.dumps(document))
    for _ in range(data.draw(st.integers(1, 3))):
        spots = places(document)
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = copy.deepcopy(data.draw(strays))
    assert_loads_or_is_refused(json.dumps(document))
