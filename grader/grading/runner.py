"""Run one case against one solution."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import pytest

from grader.cases import context
from grader.cases.collection import Case
from grader.cases.executor import CallRecord, Connection, Executor
from grader.cases.outcomes import CaseAborted, TimedOut
from grader.course.config import Course
from grader.errors import InternalError
from grader.messages import build_message
from grader.protocol.messages import Trace
from grader.worker.determinism import seed_generators

_is_timer_enabled = False


@dataclass(frozen=True)
class CaseRun:
    status: str  # a case status, or "skipped"
    error: BaseException | None
    calls: list[CallRecord]
    comparisons: list[Any]
    used_rng: bool
    output: str
    trace: Trace
    needs_restart: bool = False  # the worker was left inside a call
    serial_number: int = field(default_factory=count().__next__, init=False)

    @property
    def input_bytes(self) -> int:
        return sum(len(call.arguments) for call in self.calls)


def run_case(case: Case, course: Course, connection: Connection) -> CaseRun:
    return run_with_executor(case, Executor(connection, course, case.copies_arguments))


def run_with_executor(case: Case, executor: Executor) -> CaseRun:
    course = executor.course
    active = context.active = context.CaseContext(case.id, course.seed, executor)
    status, exception = "passed", None
    seed_generators()
    try:
        _set_cpu_timer(3 * course.limits.exercise_seconds)
        case.run()
        if executor.abort:
            raise executor.abort
        if not executor.calls:
            raise InternalError(build_message("case.no_call", name=case.exercise))
    except (pytest.skip.Exception, pytest.xfail.Exception):
        status = "skipped"
    except (Exception, SystemExit, CaseAborted, pytest.fail.Exception) as error:
        exception = executor.abort or error
        status = "error" if exception in executor.exceptions else "failed"
        if isinstance(exception, CaseAborted):
            status = exception.status
        elif isinstance(exception, InternalError):
            status = "grader_error"
        exception.__traceback__ = exception.__context__ = None  # they keep the case's data alive
    finally:
        _set_cpu_timer(0)
        context.active = None
        executor.close()
    used_rng = active.rng is not None
    calls, output, trace = executor.calls, executor.output, executor.trace
    return CaseRun(status, exception, calls, active.comparisons, used_rng, output, trace)


@contextmanager
def enable_case_timeouts() -> Iterator[None]:
    """Also stop a case whose own code loops forever on an unexpected answer."""
    global _is_timer_enabled

    def raise_timeout(*_: object) -> None:
        raise TimedOut(build_message("case.check_timeout"))

    if not hasattr(signal, "SIGPROF") or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler, _is_timer_enabled = signal.signal(signal.SIGPROF, raise_timeout), True
    try:
        yield
    finally:
        _is_timer_enabled = False
        signal.signal(signal.SIGPROF, previous_handler)


def _set_cpu_timer(seconds: float) -> None:
    if _is_timer_enabled:
        signal.setitimer(signal.ITIMER_PROF, seconds)
