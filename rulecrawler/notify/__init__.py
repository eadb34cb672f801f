"""Words the alerts that wait in the outbox, and sends them.

`sending` shows the order. Only `services` and `watching` use Apprise's code, and a crawl runs them in another process.
"""
