"""The parts of the Whole run page."""
