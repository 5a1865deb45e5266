"""Render a result for the terminal, as HTML and as JSON. No report computes a score."""
