"""Connections, locks and migrations."""
