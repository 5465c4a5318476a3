"""Writes a policy from conversations."""

from .drafting import LIMIT, Fit, fit_one, whole_modes

__all__ = ["LIMIT", "Fit", "fit_one", "whole_modes"]
