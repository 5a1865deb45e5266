"""Term totals from several gradebooks."""
