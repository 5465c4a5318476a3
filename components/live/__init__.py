"""Ask a real model."""
