"""Replay a case from its trace, without generating its data or its expected values again.

A replay either passes as the case would have, after the same requests, or gives no verdict.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple, NoReturn

import msgspec

from grader.cases import tracer as tracing
from grader.cases.coerce import coerce_return_value
from grader.cases.collection import Case
from grader.cases.executor import CallRecord, Executor
from grader.cases.outcomes import CaseAborted
from grader.cases.plot import Comparison
from grader.cases.tracer import Getter, Slots, Step, Tracer, UntraceableError, split_value
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.grading.connection import Exchange, WorkerConnection
from grader.grading.runner import CaseRun, run_with_executor
from grader.protocol import messages
from grader.protocol.codec import decode_value, encode_value

_NO_EFFECTS = (None, messages.Effects())


class _GuardError(Exception):
    """The replay has left the recorded path."""


class _CallStep(NamedTuple):
    exercise: Exercise
    call: messages.Call
    get_arguments: Getter | None  # if they come from earlier answers
    callbacks: list[tuple[bytes, bytes]]  # each Callback, and its CallbackResult
    structure: Any


@dataclass(frozen=True)
class CaseTrace:
    steps: list[Step | _CallStep]
    plots: list[tuple[Getter, tuple[Any, ...]]]  # (answer, expected), and a Comparison's remainder
    used_rng: bool

    def replay(self, exchange: Exchange) -> CaseRun | None:
        slots: Slots = []
        calls: list[CallRecord] = []
        try:
            for step in self.steps:
                if isinstance(step, Step):
                    args, kwargs = step.get_arguments(slots)
                    result = step.function(*args, **kwargs)
                else:
                    calls.append(_replay_call(step, slots, exchange))
                    result = calls[-1].answer
                if split_value(result, slots) != step.structure:
                    return None
        except (Exception, CaseAborted):
            return None
        plots = [Comparison._make(get_values(slots) + rest) for get_values, rest in self.plots]
        return CaseRun("passed", None, calls, plots, self.used_rng, "", ())


def _replay_call(step: _CallStep, slots: Slots, exchange: Exchange) -> CallRecord:
    call, exercise = step.call, step.exercise
    if step.get_arguments:
        call = msgspec.structs.replace(call, arguments=encode_value(step.get_arguments(slots)))
    data = exchange(messages.encode_message(call), False)
    for callback, result in step.callbacks:
        if data != callback:
            raise _GuardError
        data = exchange(result, True)
    reply = messages.decode_reply(data)
    if type(reply) is not messages.Returned or reply.effects not in _NO_EFFECTS:
        raise _GuardError
    if reply.output or reply.error_output:
        raise _GuardError
    value = decode_value(reply.value, _reject_reference)
    answer = coerce_return_value(value, call.name, exercise.returns, exercise.same)
    return CallRecord(exercise, call.arguments, "", answer)


def _reject_reference(reference: Any) -> NoReturn:
    raise _GuardError


class _TracingExecutor(Executor):
    """Gives the case symbols for the numbers in the replies."""

    def __init__(self, course: Course, case: Case, exchange: Exchange, tracer: Tracer) -> None:
        def record_exchange(request: bytes, continues_call: bool) -> bytes:
            self.transcript.append((request, exchange(request, continues_call)))
            return self.transcript[-1][1]

        super().__init__(WorkerConnection(record_exchange), course, case.copies_arguments)
        self.tracer = tracer
        self.transcript: list[tuple[bytes, bytes]] = []

    def apply_operation(
        self, exercise: Exercise, operation: str, args: Any, kwargs: Any, returns: str = ""
    ) -> Any:
        start, call_count, get_arguments = len(self.transcript), len(self.calls), None
        if tracing.has_symbols([args, kwargs]):
            get_arguments = self.tracer.build_getter([args, kwargs])
            args, kwargs = get_arguments(self.tracer.slots)
        try:
            answer = super().apply_operation(exercise, operation, args, kwargs, returns)
        except Exception:
            self.tracer.abort()
        if operation or len(self.calls) > call_count + 1:  # the latter are calls in a callback
            self.tracer.abort()
        requests, replies = zip(*self.transcript[start:], strict=True)
        call = msgspec.msgpack.decode(requests[0], type=messages.Call)
        callbacks = list(zip(replies, requests[1:], strict=False))
        return self.tracer.add_step(
            lambda structure: _CallStep(exercise, call, get_arguments, callbacks, structure), answer
        )


def record_trace(case: Case, course: Course, exchange: Exchange) -> CaseTrace | None:
    """Run `case` on replies that have passed it. Return None if it is untraceable."""
    tracer = Tracer()
    executor = _TracingExecutor(course, case, exchange, tracer)
    try:
        with _activate_tracer(tracer, course):
            run = run_with_executor(case, executor)
        plots = [(tracer.build_getter(plot[:2]), plot[2:]) for plot in run.comparisons]
    except UntraceableError:
        return None
    run.comparisons.clear()  # releases their symbols
    if run.status != "passed" or not tracer.is_complete():
        return None
    return CaseTrace(tracer.steps, plots, run.used_rng)


@contextmanager
def _activate_tracer(tracer: Tracer, course: Course) -> Iterator[None]:
    """Also abort if the course's code calls `type`, which a symbol cannot intercept."""
    directories = str(course.root / "tests"), str(course.root / "reference")
    previous_hook = sys.gettrace()

    def inspect_frame(frame: FrameType, *_: Any) -> None:
        code = frame.f_code
        tracer.is_aborted |= "type" in code.co_names and code.co_filename.startswith(directories)

    tracing.active = tracer
    sys.settrace(inspect_frame)
    try:
        yield
    finally:
        sys.settrace(previous_hook)
        tracing.active = None
