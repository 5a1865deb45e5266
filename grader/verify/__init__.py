"""Check that a course is consistent: `grader verify`."""
