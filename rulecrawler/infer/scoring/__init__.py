"""Weights and thresholds."""
