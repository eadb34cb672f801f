"""Redrafts a rule from its known items, and checks the result."""
