"""Writes a policy from conversations."""

from .drafting import LIMIT, SAFE, Fit, fit_one, whole_modes

__all__ = ["LIMIT", "SAFE", "Fit", "fit_one", "whole_modes"]
