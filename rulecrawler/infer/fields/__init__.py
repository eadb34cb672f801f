"""Chooses the title, link and date columns."""
