"""Finds the way to a list that one plain request doesn't give whole. `infer.discovery` suggests, and this tries."""
