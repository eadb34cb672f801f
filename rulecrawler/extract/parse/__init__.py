"""Turns text into trees."""
