"""Time the submitted code alone: python benchmarks/student_time.py CHAPTER SUBMISSION...

It runs the real cases in this process, and prints the mean seconds that a submission spends in its
own functions and methods. Loading, encoding and the cases' callbacks are not counted.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from grader import open_grader
from grader.cases.local import SubmissionConnection
from grader.course.config import load_course
from grader.course.names import select
from grader.grading.runner import run_case
from grader.protocol.operations import OPERATIONS
from grader.submission.find import read_submission
from grader.worker.dispatcher import Dispatcher
from grader.worker.loader import Loader


class Stopwatch:
    seconds = 0.0

    def wrap_function(self, function: Callable[..., Any], sign: int = 1) -> Callable[..., Any]:
        """Add the time of each call to `seconds`, or subtract it if `sign` is -1."""

        def call_timed(*args: Any, **kwargs: Any) -> Any:
            started = time.perf_counter()
            try:
                return function(*args, **kwargs)
            finally:
                self.seconds += sign * (time.perf_counter() - started)

        return call_timed


def measure_submissions(chapter: str, paths: list[Path]) -> float:
    course, stopwatch, find_function = load_course(), Stopwatch(), Loader.find_function
    selection = select(course, [chapter])

    def find_timed_function(*arguments: Any) -> Callable[..., Any]:
        return stopwatch.wrap_function(find_function(*arguments))

    with (
        open_grader(course, selection, confined=False) as grader,
        patch.dict(OPERATIONS, {k: stopwatch.wrap_function(f) for k, f in OPERATIONS.items()}),
        patch.object(Loader, "find_function", find_timed_function),
        patch.object(Dispatcher, "_call_back", stopwatch.wrap_function(Dispatcher._call_back, -1)),
    ):
        for path in paths:
            connection = SubmissionConnection(read_submission(path, course), path, course)
            for exercise in selection.exercises:
                connection.start_exercise(exercise)
                for case in grader.cases_by_exercise[exercise.name]:
                    run_case(case, grader.course, connection)
    return stopwatch.seconds / len(paths)


if __name__ == "__main__":
    with open(os.devnull, "w") as null, redirect_stdout(null):
        mean_seconds = measure_submissions(sys.argv[1], list(map(Path, sys.argv[2:])))
    print(mean_seconds)
