"""Turns a page into candidate tables."""
