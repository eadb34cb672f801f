"""Fetches the pages and files behind items."""
