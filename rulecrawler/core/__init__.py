"""What every layer shares: pages, items, errors, limits, the environment, URLs, and text that is safe to show."""
