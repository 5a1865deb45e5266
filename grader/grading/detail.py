"""Describe one case's failure, and format its calls and answers as Python source."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pytest

from grader.cases.executor import CallRecord
from grader.cases.outcomes import CaseAborted
from grader.course.manifest import Exercise
from grader.errors import InternalError
from grader.grading.runner import CaseRun
from grader.messages import Message, Text, build_message
from grader.protocol.codec import Reference, decode_value
from grader.protocol.operations import ARITHMETIC
from grader.protocol.records import RECORD_KINDS
from grader.protocol.redaction import redact_text, sanitize_message
from grader.submission.model import Submission
from grader.worker.exceptions import describe_exception

_MAX_CALLS = 12
_MAX_OPERATIONS = 60  # later ones need the earlier ones, so none can be left out
_IMPORTS = {
    "np.": "import numpy as np",
    "datetime.": "import datetime",
    "Decimal(": "from decimal import Decimal",
    "Fraction(": "from fractions import Fraction",
}
_SYMBOLS = dict(zip(ARITHMETIC, "+ - * @ / // % ** << >> & | ^".split(), strict=True))  # noqa: SIM905
_SYMBOLS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_TEMPLATES = {
    "read": "{0}",
    "raise": "{0}",
    "value": "{0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "contains": "{1} in {0}",
    **{name: f"{name}({{0}})" for name in ("len", "iter", "next", "str", "repr", "bool", "hash")},
}


def describe_failure(run: CaseRun) -> Text:
    error = run.error
    assert error
    if "grader_message" in vars(error):  # the solution raised it
        return vars(error)["grader_message"]
    if isinstance(error, CaseAborted | AssertionError | InternalError | pytest.fail.Exception):
        if error.args and isinstance(error.args[0], Message):
            return error.args[0]
        return redact_text(str(error))[:2000] or build_message("case.assertion_failed")
    return build_message("case.unusable_answer", cause=sanitize_message(describe_exception(error)))


class CallFormatter:
    """Formats the last calls of a run within `max_bytes`, and records whether it left out data."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self.is_truncated = max_bytes, False

    def format_calls(self, submission: Submission, calls: Sequence[CallRecord]) -> str:
        """Return lines to paste into Python, or "" if the arguments are too large."""
        has_objects = any(call.operation or call.handle is not None for call in calls)
        calls = calls if has_objects else calls[-_MAX_CALLS:]
        size = sum(len(call.arguments) for call in calls)
        if size > self.max_bytes or len(calls) > max(_MAX_OPERATIONS, self.max_bytes // 100):
            self.is_truncated = True
            return ""
        if not calls:
            return ""
        # list() asks for a length and ignores the error, at which the pasted lines would stop.
        calls = [c for c in calls[:-1] if not (c.operation == "len" and c.raised)] + [calls[-1]]
        lines = [_format_call(c.exercise, c.operation, c.arguments, c.handle) for c in calls]
        code, exercise = "\n".join(lines), calls[0].exercise
        is_single = not has_objects and all(call.exercise is exercise for call in calls)
        names = exercise.name if is_single else "*"
        code = f"{submission.build_import(exercise, names)}\n{code}"
        imports = [line for name, line in _IMPORTS.items() if name in code]
        return "\n".join([*imports, code])

    def format_answers(self, calls: Sequence[CallRecord]) -> str:
        answers = [call.answer for call in calls[-_MAX_CALLS:] if not call.raised]
        try:
            text = "\n".join(map(self.format_value, answers))
        except (ValueError, RecursionError):
            text, self.is_truncated = "...", True
        if len(text) > 4 * self.max_bytes:
            text, self.is_truncated = f"{text[: 4 * self.max_bytes]} ...", True
        return text

    def format_value(self, value: Any) -> str:
        max_length = self.max_bytes // 8
        if type(value) is Reference:
            return self._format_reference(value)
        if isinstance(value, np.ndarray):
            if not value.size:
                return f"np.empty({value.shape}, {value.dtype.name!r})"
            if value.size > max_length:
                self.is_truncated = True
                return np.array2string(value, threshold=20)
            if value.dtype.kind not in "biufc":
                return f"np.array({value.astype(str).tolist()}, {str(value.dtype)!r})"
            dtype = "" if value.dtype in (float, int, bool, complex) else f", {value.dtype.name!r}"
            return f"np.array({_qualify_constants(repr(value.tolist()))}{dtype})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k!r}: {self.format_value(v)}" for k, v in value.items()) + "}"
        if isinstance(value, set | frozenset):
            return f"{type(value).__name__}([{', '.join(sorted(map(self.format_value, value)))}])"
        if isinstance(value, list | tuple):
            self.is_truncated |= len(value) > max_length
            items = ", ".join(map(self.format_value, value[:max_length]))
            if isinstance(value, list):
                return f"[{items}]"
            return f"({items},)" if len(value) == 1 else f"({items})"
        return _qualify_constants(repr(value)) if isinstance(value, float) else repr(value)

    def _format_reference(self, reference: Reference) -> str:
        kind, parts = reference
        if kind == "object":
            return f"object{parts[0]}"
        if kind in ("global", "builtin"):
            return parts[-1]
        if kind == "enum":
            return f"{parts[0]}({self.format_value(parts[1])})"
        if kind in RECORD_KINDS:
            fields = (f"{name}={self.format_value(value)}" for name, value in parts[1].items())
            return f"{parts[0]}({', '.join(fields)})"
        return "..."  # a function of the case's, which only --debug can step into


@lru_cache(maxsize=4096)
def _format_call(exercise: Exercise, operation: str, arguments: bytes, handle: int | None) -> str:
    format_value = CallFormatter(1 << 40).format_value
    args, kwargs = decode_value(arguments)
    named = {} if operation else dict(zip(exercise.parameters, args, strict=False))
    lines = [f"{name} = {format_value(value)}" for name, value in named.items()]
    passed = [*named, *map(format_value, args[len(named) :])]
    passed += [f"{name}={format_value(value)}" for name, value in kwargs.items()]
    if not operation:
        expression = f"{exercise.name}({', '.join(passed)})"
    elif operation == "method":
        expression = f"{passed[0]}.{args[1]}({', '.join(passed[2:])})"
    elif operation == "getattr":
        expression = f"{passed[0]}.{args[1]}"
    elif operation == "setattr":
        expression = f"{passed[0]}.{args[1]} = {passed[2]}"
    elif operation == "call":
        expression = f"{passed[0]}({', '.join(passed[1:])})"
    elif operation in _SYMBOLS:
        expression = f"{passed[0]} {_SYMBOLS[operation]} {passed[1]}"
    elif operation in _TEMPLATES:
        expression = _TEMPLATES[operation].format(*passed)
    else:
        expression = f"{passed[0]}.__{operation}__({', '.join(passed[1:])})"
    if handle is not None:
        expression = f"object{handle} = {expression}"
    elif not operation.startswith("set"):
        expression = f"print({expression})"
    return "\n".join([*lines, expression])


def _qualify_constants(numbers: str) -> str:
    return numbers.replace("inf", "np.inf").replace("nan", "np.nan")
