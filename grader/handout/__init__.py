"""Staff tools that generate a student repository or a new course."""
