"""Detection of similar submissions."""
