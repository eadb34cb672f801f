"""Decides which row is which item, and what has changed."""
