"""Reads what other crawlers have saved, mirror folders and WARC or ARC files, and imports it. It fetches nothing."""
