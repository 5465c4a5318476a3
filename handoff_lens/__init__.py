"""See what each sub-agent receives under every history-passing mode."""
