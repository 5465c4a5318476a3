"""Which framework wrote a log, by the stock wording that each leaves in it."""

from ...modes import FRAMEWORKS, FrameworkId
from ..log import Item, Reply, Setup, ToolResult


def framework_of(format_name: str, items: list[Item]) -> FrameworkId | None:
    """The framework whose signs the log holds. None if it holds those of none, or of several."""
    texts = [format_name]
    for item in items:
        if isinstance(item, Setup):
            texts += [tool["description"] for tool in item.tools]
            texts += [str((tool["parameters"] or {}).get("title")) for tool in item.tools]
        elif isinstance(item, Reply | ToolResult):
            texts.append(item.text)
    found = [
        each.id
        for each in FRAMEWORKS.values()
        if any(text.startswith(each.log_signs) for text in texts)
    ]
    return found[0] if len(found) == 1 else None
