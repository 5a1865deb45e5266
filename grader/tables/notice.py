"""Problems that do not stop a run, but that staff should review."""

import msgspec


class Notice(msgspec.Struct, frozen=True):
    kind: str  # unmatched, ambiguous, unreadable, grader_error, attempts, time, policy, sheet, ...
    subject: str  # a student ID or a file name
    text: str
