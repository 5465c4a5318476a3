"""Asks a real model whether it acts the same under another mode."""
