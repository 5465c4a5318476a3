"""Bytes to data, however the file was saved."""
