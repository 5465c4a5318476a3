"""Code for users to paste. Ruff and mypy check it, and the app only reads it as text."""
