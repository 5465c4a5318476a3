"""The parts of the Across conversations page."""
