"""Words the announcements that wait in the outbox, and sends them."""
