"""Chooses the page's main list."""
