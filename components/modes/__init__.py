"""The parts of the Modes page."""
