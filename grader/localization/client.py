"""The trusted end of a worker that holds the submission and the harness."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from grader.cases.collection import Case
from grader.cases.outcomes import TimedOut
from grader.grading.connection import WorkerConnection
from grader.grading.grader import Grader
from grader.localization.program import Program
from grader.localization.progress import ABORTED, Progress, measure_progress
from grader.protocol.codec import CodecError, decode_value, encode_value
from grader.protocol.messages import Call, Returned, decode_reply, encode_message
from grader.sandbox.client import WorkerFailure
from grader.submission.find import SourceFile, Submission

_HARNESS_MODULE = "_grader_harness"
_MAX_RESTARTS = 2
_MIN_CALL_SECONDS = 2  # one call runs a whole batch

Candidate = tuple[int, str, int]  # definition index, source, variant
UNEDITED: Candidate = (-1, "", 0)


class SearchAbandoned(Exception):
    """The search was cancelled, or the worker keeps crashing or exceeding the course's limits."""


class WorkerLost(Exception):
    """The worker has been stopped, and the next request starts another."""


class HarnessClient:
    def __init__(
        self, grader: Grader, submission: Submission, module: str, is_cancelled: Callable[[], bool]
    ) -> None:
        self.course, self.is_cancelled = grader.course, is_cancelled
        call_seconds = max(self.course.limits.call_seconds, _MIN_CALL_SECONDS)
        limits = msgspec.structs.replace(self.course.limits, call_seconds=call_seconds)
        files = submission.files | {_HARNESS_MODULE: _read_harness()}
        self._worker = grader.factory.create_client(replace(submission, files=files), limits)
        self._worker.allowed_imports += ("grader",)
        self._worker.start_exercise(module)
        self.program: Program = ()  # that candidates are edits of
        self.exchange_count = 0
        self._installed: list[tuple[str, str]] = []
        self._restart_count, self._seconds = 0, 0.0

    def close(self) -> None:
        self._worker.close()

    def call_harness(self, result_type: Any, name: str, *arguments: Any) -> Any:
        """Return the result of the harness's function `name`, validated as `result_type`."""
        if self._seconds > 3 * self.course.limits.exercise_seconds or self.is_cancelled():
            raise SearchAbandoned
        definitions = [(definition.module, definition.source) for definition in self.program]
        if definitions != self._installed:
            self._installed = definitions
            self.call_harness(None, "set_program", definitions)
        call = Call(_HARNESS_MODULE, name, encode_value([arguments, {}]))
        with suppress(WorkerFailure, CodecError, msgspec.ValidationError):
            reply = decode_reply(self._exchange(encode_message(call), False, False))
            if isinstance(reply, Returned):
                return msgspec.convert(decode_value(reply.value), result_type)
        self._stop_worker()
        raise WorkerLost

    def run_case(
        self, case: Case, candidate: Candidate, step_limit: int
    ) -> tuple[Progress, list[bytes]]:
        """Run `case` as grading does. Also return its requests, except those in a callback."""
        requests: list[bytes] = []
        is_lost = False

        def record_exchange(request: bytes, continues_call: bool) -> bytes:
            nonlocal is_lost
            starts_case = not requests
            if not continues_call:
                requests.append(request)
            try:
                return self._exchange(request, continues_call, starts_case)
            except WorkerFailure as failure:
                is_lost = True
                raise TimedOut(failure.message) from None

        try:
            self.call_harness(None, "install_candidate", *candidate, step_limit)
        except WorkerLost:
            return Progress(ABORTED), []
        connection = WorkerConnection(record_exchange)
        progress = measure_progress(case, self.course, connection)
        if is_lost or connection.is_out_of_sync:
            self._stop_worker()
        return progress, requests

    def _exchange(self, request: bytes, continues_call: bool, starts_case: bool) -> bytes:
        self.exchange_count += 1
        earlier_seconds = self._worker.call_seconds if continues_call else 0
        reply = self._worker.exchange(request, continues_call, starts_case)
        self._seconds += self._worker.call_seconds - earlier_seconds
        return reply

    def _stop_worker(self) -> None:
        self._worker.close()
        self._installed = []
        self._restart_count += 1
        if self._restart_count > _MAX_RESTARTS:
            raise SearchAbandoned


@cache
def _read_harness() -> SourceFile:
    return SourceFile(
        f"{_HARNESS_MODULE}.py", Path(__file__).with_name("harness.py").read_text("utf-8")
    )
