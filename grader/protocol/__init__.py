"""The messages between the grader and a worker, and their encoding."""
