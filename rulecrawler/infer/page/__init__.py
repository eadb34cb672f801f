"""Measures a page's tree."""
