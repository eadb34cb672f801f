"""Queries, and the words that they are matched with. Pure."""
