"""Show a student's file as text and re-encoded images, so that nothing in it can run."""
