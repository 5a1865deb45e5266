"""The trusted side of a worker: starting it, calling it and enforcing its limits."""
