"""Compares a rule's readings over time, and judges its health. Pure."""
