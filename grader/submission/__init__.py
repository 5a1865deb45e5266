"""Read a student's submission as source text."""
