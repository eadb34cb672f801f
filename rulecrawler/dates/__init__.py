"""Reads dates in the forms that boards write them. Pure."""
