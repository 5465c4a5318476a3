"""Asks a real model what it makes of a captured request."""
