"""The untrusted process that runs student code."""
