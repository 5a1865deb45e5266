"""Run cases against a submission in a worker, under the limits."""

import ast

from grader.cases.collection import Case
from grader.cases.local import require_module
from grader.cases.outcomes import CaseAborted, Crashed, OperationLimitExceeded, TimedOut
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.errors import InternalError
from grader.grading.replay import DivergenceError, ReplayCache, execute_case
from grader.grading.runner import CaseRun
from grader.grading.timing import TimedClient
from grader.messages import Message, build_message
from grader.protocol.messages import SourceLocation, Trace
from grader.sandbox.client import WorkerClient, WorkerFailure
from grader.source import parse_statements
from grader.submission.find import Submission


class SlowSubmissionError(InternalError):
    """A time limit was reached under `rejects_slow`, so the submission has no result yet."""


class WorkerExecutor:
    def __init__(
        self,
        submission: Submission,
        course: Course,
        client: WorkerClient,
        cache: ReplayCache,
        rejects_slow: bool,
    ) -> None:
        self.rejects_slow = rejects_slow
        self.submission, self.course, self.cache = submission, course, cache
        self.client = TimedClient(client, retries=not rejects_slow)

    def start_exercise(self, exercise: Exercise) -> None:
        self._exercise, self._module = exercise, self.submission.get_module(exercise)
        self.client.start_exercise(exercise, self._module)

    def run_case(self, case: Case) -> CaseRun:
        self.client.start_case()
        try:
            run = self.cache.run_case(case, self._exchange)
        except DivergenceError:
            self.client.stop_worker()
            run = execute_case(case, self.course, self._exchange)
        if self.rejects_slow and self.client.get_timeout_state(self._exercise.name):
            raise SlowSubmissionError
        if isinstance(run.error, OperationLimitExceeded):
            self.client.count_timeout()
        if run.needs_restart:
            self.client.stop_worker()
        return run

    def get_skipped_statements(self) -> dict[SourceLocation, Message]:
        return dict(self.client.client.skipped)

    def close(self) -> None:
        self.client.stop_worker()

    def _exchange(self, request: bytes, continues_call: bool) -> bytes:
        if self._module not in self.submission.files:
            require_module(self.submission, self._module)
        try:
            return self.client.exchange(request, continues_call)
        except WorkerFailure as failure:
            message = build_message("case.aborted", name=self._exercise.name, cause=failure.message)
            error: CaseAborted = TimedOut(message) if failure.is_timeout else Crashed(message)
            error.trace = self._find_loop(failure.trace) if failure.is_timeout else failure.trace
            raise error from None

    def _find_loop(self, trace: Trace) -> Trace:
        """A timeout interrupts an arbitrary line, so report the outermost loop around it."""
        for depth, (module, line) in enumerate(trace):
            statements = parse_statements(self.submission.files[module].text)
            tree = ast.Module([node for node in statements if isinstance(node, ast.stmt)], [])
            loops = (node for node in ast.walk(tree) if isinstance(node, ast.While | ast.For))
            for loop in loops:
                if loop.lineno <= line <= (loop.end_lineno or 0):
                    return (*trace[:depth], SourceLocation(module, loop.lineno))
        return trace[:1]
