"""The review app: a web app in which staff mark a batch."""

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8750
