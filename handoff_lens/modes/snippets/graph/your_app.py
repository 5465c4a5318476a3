"""The types of what a snippet takes from the user's own app."""

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

model: BaseChatModel
lookup_order: BaseTool
book_courier: BaseTool
