"""Course settings, exercises and stubs."""
