"""Claude's counting rules, for a request in Anthropic's format or in either of OpenAI's."""
