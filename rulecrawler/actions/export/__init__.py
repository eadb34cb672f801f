"""Writes items to files."""
