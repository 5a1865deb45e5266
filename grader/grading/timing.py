"""Apply the time limits to a worker's calls, and repeat a call before its timeout costs points."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from grader.cases.outcomes import TimedOut
from grader.course.manifest import Exercise
from grader.messages import build_message
from grader.sandbox.client import WorkerClient, WorkerFailure

_MAX_ATTEMPTS = 3


@dataclass(slots=True)
class _Step:
    request: bytes
    continues_call: bool
    starts_case: bool
    seconds: float = 0.0


@dataclass
class _Usage:
    seconds: float = 0.0
    timeout_count: int = 0
    is_remeasured: bool = False
    is_doubtful: bool = False
    steps: list[_Step] = field(default_factory=list)  # since the worker's state was last clean


class TimedClient:
    def __init__(self, client: WorkerClient, retries: bool = True) -> None:
        self.client, self.limits = client, client.limits
        self._max_attempts = _MAX_ATTEMPTS if retries else 1
        self._usages: dict[str, _Usage] = defaultdict(_Usage)

    def start_exercise(self, exercise: Exercise, module: str) -> None:
        self._name, self._usage = exercise.name, self._usages[exercise.name]
        self._usage.steps = []
        self.client.start_exercise(module)

    def start_case(self) -> None:
        self._starts_case = True

    def stop_worker(self) -> None:
        self.client.close()
        for usage in self._usages.values():
            usage.steps = []

    def count_timeout(self) -> None:
        self._usage.timeout_count += 1

    def get_timeout_state(self, name: str) -> Literal["confirmed", "doubtful"] | None:
        """Whether time affected exercise `name`, and whether a faster machine might differ."""
        usage = self._usages[name]
        if usage.is_doubtful:
            return "doubtful"
        return "confirmed" if usage.timeout_count or self.client.has_load_timeout else None

    def exchange(self, request: bytes, continues_call: bool) -> bytes:
        usage, limits = self._usage, self.limits
        if not continues_call and (usage.timeout_count or usage.seconds > limits.exercise_seconds):
            self._check_exercise_limits()
        step = _Step(request, continues_call, self._starts_case)
        self._starts_case = False
        try:
            reply = self._send_with_retries(step)
        except WorkerFailure as failure:
            self.stop_worker()
            if failure.is_timeout:
                usage.timeout_count += 1
                usage.seconds += limits.call_seconds
            raise
        usage.seconds += step.seconds
        usage.steps.append(step)
        return reply

    def _check_exercise_limits(self) -> None:
        usage, limit = self._usage, self.limits.exercise_seconds
        if usage.timeout_count >= self.limits.timeouts:
            raise TimedOut(build_message("case.earlier_timeouts", name=self._name))
        if usage.seconds > limit and not usage.is_remeasured:
            usage.is_remeasured = True
            try:
                self._repeat_steps()
            except WorkerFailure:
                self.stop_worker()
        if usage.seconds > limit:
            usage.is_doubtful = True
            raise TimedOut(build_message("case.exercise_timeout", name=self._name, limit=limit))

    def _send_with_retries(self, step: _Step) -> bytes:
        usage, limit, is_near_limit = self._usage, self.limits.call_seconds, False
        failure = None
        for attempt_index in range(self._max_attempts):
            try:
                if attempt_index:
                    self._repeat_steps()
                reply, step.seconds = self._send_step(step)
            except WorkerFailure as error:
                if not error.is_timeout:
                    raise
                failure = error
                if attempt_index or usage.timeout_count:  # twice in this exercise
                    break
            else:
                if self.client.call_seconds <= limit:
                    return reply
                is_near_limit = True
        usage.is_doubtful |= is_near_limit
        raise failure or WorkerFailure(build_message("worker.timeout", limit=limit), True, (), None)

    def _repeat_steps(self) -> None:
        """Bring a new worker to the present state, and charge each step its shorter time."""
        self.client.close()
        for step in self._usage.steps:
            saved_seconds = max(step.seconds - self._send_step(step)[1], 0)
            step.seconds -= saved_seconds
            self._usage.seconds -= saved_seconds

    def _send_step(self, step: _Step) -> tuple[bytes, float]:
        earlier_seconds = self.client.call_seconds if step.continues_call else 0
        reply = self.client.exchange(step.request, step.continues_call, step.starts_case)
        return reply, self.client.call_seconds - earlier_seconds
