"""Tool schemas, rendered as the model reads them."""

from hypothesis import given
from hypothesis import strategies as st

from handoff_lens.analysis.tokens.models import identify
from handoff_lens.analysis.tokens.schemas import render_format, render_tools


def render(properties, **schema):
    tool = {"name": "ship", "parameters": {"properties": properties, **schema}}
    return render_tools([tool], identify("gpt-4o"))


def test_plain_properties_share_a_line():
    text = render({"id": {"type": "integer"}, "by": {"enum": ["air", "sea"]}}, required=["id"])
    assert 'type ship = (_: { id: number, by?: "air" | "sea" }) => any;' in text


def test_titles_descriptions_and_defaults_become_comments():
    tags = {"title": "Tags", "description": "Labels.", "type": "array", "default": []}
    text = render({"tags": tags | {"items": {"type": "string"}}})
    assert "{\n// Tags\n//\n// Labels.\ntags?: string[], // default: []\n}" in text


def test_a_reference_is_written_out_under_its_title():
    address = {"title": "Address", "type": "object", "properties": {"city": {"type": "string"}}}
    text = render({"to": {"$ref": "#/definitions/Address"}}, definitions={"Address": address})
    assert "to?:\n// Address\n{ city?: string }," in text


def test_a_recursive_reference_is_written_out_once():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    text = render({"head": {"$ref": "#/$defs/Node"}}, **{"$defs": {"Node": node}})
    assert "{ head?: { next?: Node } }" in text


def test_definitions_that_all_refer_to_each_other_stay_small():
    anything = {"anyOf": [{"$ref": f"#/$defs/N{i}"} for i in range(20)]}
    text = render({"filter": anything}, **{"$defs": {f"N{i}": anything for i in range(20)}})
    assert len(text) < 50_000


def test_boolean_schemas_and_dangling_references_are_any():
    assert "{ a?: any, b?: any }" in render({"a": True, "b": {"$ref": "#/$defs/Gone"}})


def test_a_response_format_is_its_schema_without_constraints():
    schema = {"type": "object", "required": [], "additionalProperties": False}
    text = render_format({"name": "Order", "schema": schema})
    assert text == '# Response Formats\n\n## Order\n\n{"type":"object"}'


KEYWORDS = "type properties items anyOf allOf enum const default required title $ref $defs"
SCHEMAS = st.recursive(
    st.sampled_from([None, True, 1, "object", "array", "#", "#/$defs/type"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner),
    max_leaves=20,
)


@given(SCHEMAS)
def test_any_schema_renders(schema):
    assert "odd?:" in render({"odd": schema})
