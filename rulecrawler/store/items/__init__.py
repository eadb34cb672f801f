"""Writes items and articles."""
