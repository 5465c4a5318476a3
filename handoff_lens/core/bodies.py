"""Where a request's body keeps its messages, instructions and tools, in each of the three APIs."""

from .dialects import Json, flat_tool, pick


def keys_of(body: Json) -> tuple[str, str]:
    """The keys of the messages and of the instructions. Raises ValueError if it is no request."""
    if isinstance(body, dict) and isinstance(body.get("messages"), list):
        return "messages", "system"
    if isinstance(body, dict) and isinstance(body.get("input"), list | str):
        return "input", "instructions"
    raise ValueError('a request needs "messages" (Chat Completions) or "input" (Responses)')


def messages_in(body: Json) -> list[Json]:
    """A body's messages. Instructions that stand apart come first, as a system message."""
    key, instructions = keys_of(body)
    messages = [{"role": "user", "content": body[key]}] if isinstance(body[key], str) else body[key]
    if body.get(instructions):
        return [{"role": "system", "content": body[instructions]}, *messages]
    return list(messages)


def with_messages(body: Json, messages: list[Json]) -> Json:
    """A copy of a body with other messages, given in the form that `messages_in` has."""
    key, instructions = keys_of(body)
    changed = dict(body)
    if body.get(instructions):
        changed[instructions], messages = messages[0]["content"], messages[1:]
    changed[key] = messages[0]["content"] if isinstance(body[key], str) else messages
    return changed


def beside_messages(body: Json) -> Json:
    """All of a body that `messages_in` does not give, such as tools and prompt variables."""
    keys = keys_of(body)
    return {key: value for key, value in body.items() if key not in keys}


def own_tools_in(body: Json) -> set[str]:
    """The names by which calls show that they are to a body's tools, or to its MCP servers."""
    listed = [*tools_in(body), *(body.get("functions") or []), *(body.get("mcp_servers") or [])]
    servers = (pick(tool, "server_label", "mcp_server_name") for tool in listed)
    return {*map(tool_name, listed), *filter(None, servers)}


def tools_in(body: Json) -> list[Json]:
    """Tool definitions in the flat shape of Responses, with namespaces opened."""
    tools = []
    for tool in body.get("tools") or []:
        inner = tool.get("tools") if tool.get("type") == "namespace" else None
        tools += inner if isinstance(inner, list) else [tool]
    return [flat_tool(tool) for tool in tools if isinstance(tool, dict)]


def tool_name(tool: Json) -> str:
    """The name in a tool's definition. A built-in tool may have only a type."""
    return str(flat_tool(tool).get("name") or tool.get("type"))
