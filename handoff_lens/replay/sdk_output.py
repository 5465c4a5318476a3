"""An agent's `output_type`, from the JSON Schema that a scenario gives."""

import json
from typing import Any

from agents import AgentOutputSchemaBase
from pydantic import ConfigDict, create_model

from ..core.dialects import Json, pick


class StructuredOutput(AgentOutputSchemaBase):
    """Reads an answer into Pydantic models, since a caller's tool result is their `str()`."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema

    def is_plain_text(self) -> bool:
        return False

    def name(self) -> str:
        return str(self._schema.get("title") or "output")

    def json_schema(self) -> Json:
        return self._schema

    def is_strict_json_schema(self) -> bool:
        return self._schema.get("additionalProperties") is False

    def validate_json(self, json_str: str) -> Any:
        try:
            data = json.loads(json_str)
        except ValueError:
            # A script may also have it relay another agent's plain words.
            return json_str
        # The SDK wraps a type that is no object, such as a list, and unwraps the answer.
        if self.name() == "OutputType" and isinstance(data, dict) and list(data) == ["response"]:
            return self._typed(data["response"], pick(self._schema.get("properties"), "response"))
        return self._typed(data, self._schema)

    def _typed(self, value: Any, schema: object) -> Any:
        options = pick(schema, "anyOf")
        if isinstance(options, list):
            schema = options[0]
        if reference := pick(schema, "$ref"):
            schema = pick(self._schema.get("$defs"), str(reference).rpartition("/")[2])
        if isinstance(value, list):
            return [self._typed(each, pick(schema, "items")) for each in value]
        properties = pick(schema, "properties")
        if not isinstance(value, dict) or not properties:
            return value
        model = create_model(str(pick(schema, "title")), __config__=ConfigDict(extra="allow"))
        fields = {key: self._typed(each, pick(properties, key)) for key, each in value.items()}
        return model.model_validate(fields)
