"""Run by rulecrawler.store.migrate, which holds the lock and the transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="rulecrawler_version")
with context.begin_transaction():
    context.run_migrations()
