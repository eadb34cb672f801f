"""Finds pagers, forms and links to other lists."""
