"""Writes a rule for the best candidate."""
