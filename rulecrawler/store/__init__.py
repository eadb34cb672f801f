"""All SQL, and all differences between Postgres and SQLite, in a module for each subject."""
