"""Rules in files: YAML out and in, and FreshRSS's OPML in."""
