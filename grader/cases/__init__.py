"""The API that cases use, and their collection by pytest."""
