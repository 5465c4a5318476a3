"""One snippet for each mode of LangGraph."""
