"""Which framework wrote a log, by the stock wording that each leaves in it."""

from ...modes import Framework
from ..log import Item, Reply, Result, Setup

_MARKS: dict[Framework, tuple[str, ...]] = {
    "sdk": ("Handoff to the ", '{"assistant":', "{'assistant':", "Agents SDK"),
    "graph": ("Ask agent '", "Successfully transferred", "Transferring back to ", "LangChain"),
}


def framework_of(format_name: str, items: list[Item]) -> Framework | None:
    """None unless the signs all point one way."""
    texts = [format_name]
    for item in items:
        if isinstance(item, Setup):
            texts += [tool["description"] for tool in item.tools]
            # The input of `as_tool()` has a schema of this name.
            titles = [(tool["parameters"] or {}).get("title") for tool in item.tools]
            texts += ["Agents SDK"] if "AgentAsToolInput" in titles else []
        elif isinstance(item, Reply | Result):
            texts.append(item.text)
    found = [name for name, marks in _MARKS.items() if any(t.startswith(marks) for t in texts)]
    return found[0] if len(found) == 1 else None
