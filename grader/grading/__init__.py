"""Run the cases on a submission, and produce its result."""
