"""The exports of learning management systems (LMS)."""
