"""One crawl: which rules are due, reading each, storing the results, and the report."""
