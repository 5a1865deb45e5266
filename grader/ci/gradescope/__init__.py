"""The Gradescope autograder: the zip builder and the container's entry point."""
