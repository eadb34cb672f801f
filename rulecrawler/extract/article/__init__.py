"""Reads an item's page and files."""
