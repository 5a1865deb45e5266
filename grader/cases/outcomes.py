"""The exceptions that a case can get from a call or a comparison. `args[0]` is the message."""

from typing import Any

from grader.messages import Text
from grader.protocol.messages import Trace


class CaseAborted(BaseException):
    """Ends the case. Not an Exception, so that neither `pytest.raises` nor `except` catches it."""

    status = "failed"
    trace: Trace = ()  # where a worker was when it was stopped


class InvalidAnswerError(CaseAborted):
    """The function is missing, or its return value does not have the declared type."""


class NotAttempted(CaseAborted):
    status = "todo"


class TimedOut(CaseAborted):
    status = "timeout"


class OperationLimitExceeded(TimedOut):
    """The solution kept the case running through its iterators or callbacks."""


class Crashed(CaseAborted):
    status = "error"


class Mismatch(AssertionError):
    """A failed comparison, with the part of the answer that failed it."""

    def __init__(self, message: Text, name: str, actual: Any = None, expected: Any = None) -> None:
        super().__init__(message)
        self.name, self.actual, self.expected = name, actual, expected
