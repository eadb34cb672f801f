"""Reads items. All of it works under the read-only role."""
