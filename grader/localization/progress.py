"""Measure how far a candidate gets through a case, so that one of two faults can be found."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grader.cases.collection import Case
from grader.cases.executor import Connection
from grader.cases.outcomes import InvalidAnswerError, Mismatch
from grader.course.config import Course
from grader.grading.runner import CaseRun, run_case

ABORTED, RAISED, WRONG_TYPE, WRONG_VALUE, PASSED = range(5)
_MAX_GAIN = 2.0
WRONG_SHAPE, RELATED = -1.0, 1.0  # values of `Progress.closeness`


class Progress(NamedTuple):
    stage: int
    # The number of calls, the case's failing instructions, and the wrong item of a returned tuple.
    position: tuple[int, tuple[int, ...], int] = (0, (), 0)
    closeness: float = 0.0  # otherwise the share of entries that are right
    error: float = math.inf  # the mean absolute error of the wrong item

    def is_beyond(self, other: "Progress") -> bool:
        """Whether this run satisfies the assertion that `other` fails."""
        if self.stage == PASSED or other.stage == PASSED:
            return other.stage != PASSED
        is_comparable = self.stage == other.stage == WRONG_VALUE
        return self.position[0] > other.position[0] > 0 or (
            is_comparable and self.position > other.position
        )

    def compute_gain(self, other: "Progress") -> float:
        """Return by how many decimal digits this run's error is smaller than that of `other`."""
        if self.is_beyond(other):
            return _MAX_GAIN
        errors = self.error, other.error
        if self.position != other.position or not all(0 < error < math.inf for error in errors):
            return 0.0
        return min(math.log10(other.error) - math.log10(self.error), _MAX_GAIN)


def measure_progress(case: Case, course: Course, connection: Connection) -> Progress:
    instructions: list[int] = []

    def run_and_record() -> None:
        try:
            case.run()
        except Exception as error:
            entry = error.__traceback__
            while entry:
                if not entry.tb_frame.f_globals.get("__name__", "").startswith("grader."):
                    instructions.append(entry.tb_lasti)
                entry = entry.tb_next
            raise

    run = run_case(replace(case, run=run_and_record), course, connection)
    if run.status in ("passed", "skipped"):
        return Progress(PASSED)
    if run.status != "failed" or isinstance(run.error, InvalidAnswerError):
        stage = {"error": RAISED, "todo": RAISED, "failed": WRONG_TYPE}.get(run.status, ABORTED)
        return Progress(stage, (len(run.calls), (), 0))
    item, closeness, error = 0, 0.0, math.inf
    if isinstance(run.error, Mismatch) and run.error.actual is not None:
        with suppress(TypeError, ValueError, OverflowError), np.errstate(all="ignore"):
            actual = np.asarray(run.error.actual, float)
            item = _find_item(run, actual)
            closeness = _measure_closeness(actual, run.error.expected)
            if closeness != WRONG_SHAPE:
                error = float(abs(actual - run.error.expected).sum()) / max(actual.size, 1)
    return Progress(WRONG_VALUE, (len(run.calls), tuple(instructions), item), closeness, error)


def _find_item(run: CaseRun, actual: np.ndarray) -> int:
    answer = run.calls[-1].answer if run.calls else None
    for index, item in enumerate(answer if isinstance(answer, tuple) else ()):
        with suppress(TypeError, ValueError):
            if np.asarray(item, float).tobytes() == actual.tobytes():
                return index
    return 0


def _measure_closeness(actual: np.ndarray, expected: Any) -> float:
    if expected is None or actual.shape != np.shape(expected):
        return WRONG_SHAPE
    if actual.size == 1:
        return 0.0
    actual, expected = actual.ravel(), np.asarray(expected, float).ravel()
    tolerance = 1e-6 * abs(expected) + 1e-8
    # Equal up to scale, offset or order: no accident if there are enough distinct values.
    if len(set(expected[:50].tolist())) > 3:
        first, second = actual - actual.sum() / actual.size, expected - expected.sum() / actual.size
        if (first @ second) ** 2 > (1 - 1e-12) * (first @ first) * (second @ second):
            return RELATED
        if abs(np.sort(actual) - np.sort(expected)).max() < 1e-8:
            return RELATED
    return np.count_nonzero(abs(actual - expected) <= tolerance) / actual.size
