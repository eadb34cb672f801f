"""Cleans, compares and masks text."""
