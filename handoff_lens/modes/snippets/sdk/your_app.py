"""The types of what a snippet takes from the user's own app."""

from agents import FunctionTool, Model

model: Model
lookup_order: FunctionTool
book_courier: FunctionTool
