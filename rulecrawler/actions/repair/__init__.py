"""The work of `repair` and of auto-repair."""
