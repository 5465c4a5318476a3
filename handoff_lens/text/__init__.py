"""Words for people, and tokens for models."""
