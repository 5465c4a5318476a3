"""Walks every text of a request. Masking and the leak check share the walk, so they agree.

Whatever is not listed here counts as text, keys and numbers too. A listed key is let off only
where a provider defines it, and only if its value has the right form.
"""

import json
import re
from typing import Any

from .dialects import Json
from .item_types import is_block, is_encoded, is_listed, type_of, words
from .messages import Message, Part
from .outputs import Change, texts_met

_IDS = words(
    "id call_id tool_call_id tool_use_id file_id approval_request_id container_id caller_id "
    "tool_id item_id response_id server_label server_name namespace tool_name toolset_name "
    "media_type mime_type model"
)
_CHOICES = words(
    "type role status detail phase execution error_code file_type source_type block_type button "
    "mode ttl format action background quality size output_format"
)
# Below these keys the provider still defines the keys. Below any other, the app may.
_PARTS = words(
    "content tool_calls function custom function_call source image_url file audio summary "
    "annotations citations action actions operation outcome output outputs results sources path "
    "caller environment error cache_control prompt_cache_breakpoint logprobs top_logprobs extras "
    "value pending_safety_checks acknowledged_safety_checks tool_references thinking_blocks "
    "reasoning_details provider_data provider_specific_fields extra_content google"
)
_TEXTS = words("content text output arguments")
_ARGUMENTS = words("args input arguments")
_NAMED = words("function custom function_call")
_GEMINI_SIGNATURES = "__gemini_function_call_thought_signatures__"
_DEFINITIONS = words(
    "tools functions mcp_servers response_format text output_config output_format "
    "web_search_options"
)
# What wires a tool up, and the credentials for its server, which no model is shown.
_WIRING = words(
    "type name $ref $schema format syntax server_label server_url mcp_server_name url headers "
    "authorization authorization_token allowed_tools tool_names allowed_callers require_approval "
    "container connector_id tunnel_id vector_store_ids file_ids file_id environment execution "
    "search_context_size verbosity effort ttl model quality size"
)
_EXAMPLES = words("default const enum examples input_examples")
_SETTINGS = words(
    "model tool_choice function_call include reasoning reasoning_effort thinking verbosity audio "
    "modalities service_tier truncation stream_options logit_bias cache_control container betas "
    "context_management prompt_cache_retention prompt_cache_options anthropic_version "
    "anthropic_beta fallbacks fallback_credit_token resumption thread user_profile_id workspace_id"
)
_ID = re.compile(r"[^\s@]*")
_CHOICE = re.compile(r"[a-z0-9_.-]*")
_NAME = re.compile(r"[$_]*[A-Za-z][A-Za-z_]*\d{0,3}")
_COUNT = re.compile(
    r"(?:^|_)(?:index|code|ms|length|lines?|start|number|tokens|width|height|[xy])$"
    r"|^(?:score|logprob|bytes)$"
)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_BYTES = re.compile(r"[\w+/=-]{100,}", re.ASCII)


def with_texts(message: Json, change: Change) -> Json:
    """A copy of a message or an item with each text changed.

    Data is changed as JSON, so that its keys show what it is. `change` must leave JSON valid.
    """
    return _in_part(message, change, is_entry=True)


def with_other_texts(rest: Json, change: Change) -> Json:
    """The same for what a body holds beside its messages."""
    changed: Json = {}
    for key, value in rest.items():
        is_count = isinstance(value, int | float) and abs(value) < 10**7
        if key in _SETTINGS or key == "seed" or is_count:
            changed[key] = value
        elif key in _DEFINITIONS:
            changed[key] = _in_definition(value, change)
        elif key == "prompt" and isinstance(value, dict):
            given = {name: each for name, each in value.items() if name not in ("id", "version")}
            changed[key] = value | {name: _in_data(each, change) for name, each in given.items()}
        else:
            changed[_in_name(key, change)] = _in_data(value, change)
    return changed


def texts_in(message: Message) -> list[str]:
    """Every text by which a message could give a secret away."""
    # A part's words may be split over blocks, and only together spell a secret.
    said = [readable(part) for part in message.parts if part.kind != "other"]
    return list(dict.fromkeys(filter(None, [*said, *texts_met(with_texts, message.raw)])))


def other_texts_in(rest: Json) -> list[str]:
    """Every such text in what a body holds beside its messages."""
    return texts_met(with_other_texts, rest)


def readable(part: Part) -> str:
    """A part's text, without the bytes in it."""
    if part.kind == "other":
        return json.dumps(_without_bytes(json.loads(part.text)), ensure_ascii=False)
    return "" if part.kind == "image" and part.text.startswith("data:") else part.text


def _in_part(part: Json, change: Change, *, is_entry: bool = False, is_named: bool = False) -> Json:
    """An object that a provider defines. An entry is a message, an item or a message's block."""
    is_new = is_entry and not ("role" in part or is_listed(part) or type_of(part).is_built_in)
    changed: Json = {}
    for key, value in part.items():
        is_text = isinstance(value, str)
        if is_text and key in _TEXTS:
            changed[key] = _in_text(value, change)
        elif is_text and _is_opaque(part, key, is_named):
            changed[key] = value
        elif is_new and key not in _PARTS:
            _put(changed, *_in_pair(key, value, change))
        else:
            after = _in_value(part, key, change) if value else value
            _put(changed, _in_name(key, change), after)
    return changed


def _in_value(part: Json, key: str, change: Change) -> Any:
    value = part[key]
    if isinstance(value, str):
        return _in_text(value, change)
    if key in _ARGUMENTS:
        return _in_json(value, change)
    if key == "tools":
        return _in_definition(value, change)
    if key in ("content", "output") and _is_result(part) and not type_of(part).is_built_in:
        return _in_data(value, change)
    if key in _PARTS:
        flags = {"is_entry": key == "content" and "role" in part, "is_named": key in _NAMED}
        return _in_parts(value, change, flags)
    stays = (_COUNT.search(str(key)) and _is_count(value)) or is_encoded(part, key)
    return value if stays else _in_data(value, change)


def _is_result(part: Json) -> bool:
    return part.get("role") in ("tool", "function") or type_of(part).meaning == "result"


def _in_parts(value: Any, change: Change, flags: dict[str, bool]) -> Any:
    if isinstance(value, list):
        return [_in_parts(each, change, flags) for each in value]
    if isinstance(value, dict):
        return _in_part(value, change, **flags)
    return _in_data(value, change)


def _is_opaque(part: Json, key: str, is_named: bool) -> bool:
    """Whether a text must reach the provider byte for byte."""
    if key in _CHOICES:
        return bool(_CHOICE.fullmatch(part[key]))
    if key in _IDS:
        return bool(_ID.fullmatch(part[key]))
    if key == "name":
        return is_named or "args" in part or _is_result(part) or type_of(part).meaning == "call"
    return key not in _PARTS and is_encoded(part, key)


def _is_count(value: Any) -> bool:
    numbers = value if isinstance(value, list) else [value]
    return all(isinstance(each, int | float) and abs(each) < 10**9 for each in numbers)


def _in_data(value: Any, change: Change) -> Any:
    """What an app or a tool defines. A real block in it is let off as such, but not its id."""
    if isinstance(value, str):
        return _in_text(value, change)
    if isinstance(value, list | tuple):
        return [_in_data(each, change) for each in value]
    if value is None or isinstance(value, bool | bytes):
        return value
    if not isinstance(value, dict):
        after = change(str(value))
        return value if after == str(value) else after
    if is_block(value):
        has_own_id = "id" in value and "source_type" not in value
        own = {"id": _in_data(value["id"], change)} if has_own_id else {}
        return _in_part(value, change) | own
    changed: Json = {}
    for key, item in value.items():
        is_bytes = isinstance(item, str) and is_encoded(value, key) and _BYTES.fullmatch(item)
        if is_bytes or key == _GEMINI_SIGNATURES:
            changed[key] = item
        elif key == "thinking_blocks":
            changed[key] = _in_parts(item, change, {})
        else:
            _put(changed, *_in_pair(key, item, change))
    return changed


def _in_pair(key: Any, value: Any, change: Change) -> tuple[Any, Any]:
    """A key and its value. A plain value is changed beside its key, which may tell what it is."""
    if isinstance(value, dict | list | tuple | bytes) or (
        isinstance(value, str) and (_is_data_url(value) or value.lstrip()[:1] in ("{", "["))
    ):
        return next(iter(_in_json({key: None}, change)), key), _in_data(value, change)
    return next(iter(_in_json({key: value}, change).items()), (key, None))


def _in_definition(value: Any, change: Change) -> Any:
    """Tools and schemas. The names of tools and of their parameters stay, and so do limits."""
    if isinstance(value, list):
        return [_in_definition(each, change) for each in value]
    if not isinstance(value, dict):
        return _in_text(value, change) if isinstance(value, str) else value
    changed: Json = {}
    for key, item in value.items():
        if key in _WIRING and _is_wiring(key, item):
            changed[key] = item
        elif key == "required" and isinstance(item, list):
            changed[key] = [_in_name(name, change) for name in item]
        elif key in ("properties", "$defs") and isinstance(item, dict):
            named = item.items()
            changed[key] = {_in_name(n, change): _in_definition(v, change) for n, v in named}
        else:
            walk = _in_data if key in _EXAMPLES else _in_definition
            _put(changed, _in_name(key, change), walk(item, change))
    return changed


def _is_wiring(key: str, value: Any) -> bool:
    texts = value if isinstance(value, list) else [value]
    return key == "headers" or all(isinstance(each, str) for each in texts)


def _in_json(data: Any, change: Change) -> Any:
    before = _ENCODER.encode(data)
    after = change(before)
    return data if after == before else json.loads(after, object_pairs_hook=_without_losing)


def _without_losing(pairs: list[tuple[str, Any]]) -> Json:
    data: Json = {}
    for key, value in pairs:
        _put(data, key, value)
    return data


def _put(data: Json, key: Any, value: Any) -> None:
    """Two keys may get the same label, and neither value may be lost."""
    name, number = key, len(data)
    while name in data:
        number += 1
        name = f"{key} {number}"
    data[name] = value


def _in_name(name: Any, change: Change) -> Any:
    """A key that may be a provider's or a parameter's stays, since a label would break the call."""
    is_plain = not isinstance(name, str) or (name.isascii() and name.isalpha())
    return name if is_plain or _NAME.fullmatch(name) else change(name)


def _in_text(text: str, change: Change) -> str:
    return text if not text or _is_data_url(text) else change(text)


def _without_bytes(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_bytes, value))
    if isinstance(value, dict):
        return {k: _without_bytes(item) for k, item in value.items() if not is_encoded(value, k)}
    return "" if isinstance(value, str) and _is_data_url(value) else value


def _is_data_url(text: str) -> bool:
    return text.startswith("data:") and ";base64," in text[:100] and " " not in text
