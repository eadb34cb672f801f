"""Formats the alerts that wait in the outbox, and sends them.

`sender` shows the order. Only `services` and `responses` use Apprise's code, and a crawl runs them in another process.
"""
