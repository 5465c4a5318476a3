"""The Policy panel, and taking a policy home."""
