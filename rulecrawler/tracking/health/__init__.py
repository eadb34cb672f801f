"""Judges a rule over time."""
