"""Decides whether the whole list was read."""
