"""Joins, compares and classifies URLs."""
