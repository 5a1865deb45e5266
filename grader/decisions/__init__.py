"""The store of staff decisions: an append-only log in one SQLite file."""
