"""The public website: lists, search, feeds and the page of sources."""
