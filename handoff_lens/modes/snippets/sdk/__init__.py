"""One snippet for each mode of the Agents SDK."""
