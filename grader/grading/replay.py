"""Skip a case's own code where the outcome is certain to be the same.

A case is a function of the replies that it gets. Each case therefore has a trie of transcripts,
whose nodes are requests and whose edges are replies: equal replies get the earlier verdict. Other
replies are tried on the case's traces. The worker always receives the requests that the case
itself would send.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NoReturn

from grader.cases.clock import may_read_clock
from grader.cases.collection import Case
from grader.cases.outcomes import CaseAborted
from grader.course.config import Course
from grader.grading.answers import record_answers
from grader.grading.connection import Exchange, WorkerConnection
from grader.grading.runner import CaseRun, run_case
from grader.grading.traces import CaseTrace, record_trace

MAX_TRANSCRIPTS, MAX_TRACES = 32, 3  # for each case
_PASSES_PER_TRACE = 3  # recording takes about as long as two executions
_MAX_CASE_BYTES = 2 << 20  # so that a few cases with large data do not fill the cache
_MAX_CACHE_BYTES = 128 << 20
_NODE_BYTES = 500

_Request = tuple[bytes, bool]  # the arguments of an Exchange
_Step = tuple[_Request, bytes | CaseAborted]
_Transcript = list[tuple[_Request, bytes]]


class DivergenceError(BaseException):
    """A case sent another request after the same replies, so it is not deterministic."""


@dataclass(slots=True)
class _Node:
    request: _Request | None = None
    children: "dict[bytes | CaseAborted, _Node]" = field(default_factory=dict)
    run: CaseRun | None = None


@dataclass
class _History:
    is_deterministic: bool  # given the replies
    root: _Node = field(default_factory=_Node)
    traces: list[CaseTrace] = field(default_factory=list)
    transcript_count: int = 0
    trace_attempt_count: int = 0
    pass_count: int = 0  # of executions since the last attempt at a trace
    size_bytes: int = 0


class ReplayCache:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._histories: dict[Case, _History] = {}
        self._size_bytes = 0

    def run_case(self, case: Case, exchange: Exchange) -> CaseRun:
        """Return what `execute_case` would, after the same calls to `exchange`."""
        history = self._histories.get(case) or self._create_history(case)
        if not history.is_deterministic:
            return execute_case(case, self._course, exchange)
        steps: list[_Step] = []
        node: _Node | None = history.root
        while node and node.request:
            steps.append(_try_exchange(exchange, node.request))
            node = node.children.get(steps[-1][1])
        if node and node.run:
            return node.run
        try:
            run = self._run_from_start(case, history, steps, exchange)
        except DivergenceError:
            history.is_deterministic = False
            raise
        # All untouched stubs send equal replies, which other transcripts must not displace.
        if history.transcript_count < MAX_TRANSCRIPTS or run.status == "todo":
            self._store_transcript(history, steps, run)
        return run

    def _create_history(self, case: Case) -> _History:
        has_clock = may_read_clock(self._course.root, case.id.partition("::")[0])
        is_deterministic = case.is_direct and not has_clock  # a fixture can affect the verdict too
        history = self._histories[case] = _History(is_deterministic)
        return history

    def _run_from_start(
        self, case: Case, history: _History, steps: list[_Step], exchange: Exchange
    ) -> CaseRun:
        for trace in history.traces:
            if run := trace.replay(_resume_steps(steps, exchange)):
                return run
        run = execute_case(case, self._course, _resume_steps(steps, exchange))
        if run.status == "passed" and not run.output and history.trace_attempt_count < MAX_TRACES:
            history.pass_count += 1
            if history.pass_count == _PASSES_PER_TRACE:
                self._add_trace(case, history, steps, run)
        return run

    def _add_trace(self, case: Case, history: _History, steps: list[_Step], run: CaseRun) -> None:
        history.pass_count = 0
        history.trace_attempt_count += 1
        if not self._reserve_bytes(history, _list_replies(steps)):
            return
        with suppress(DivergenceError):
            trace = record_trace(case, self._course, _resume_steps(steps, _reject_request))
            replayed = trace and trace.replay(_resume_steps(steps, _reject_request))
            # The answers differ if the case changes one, as by sorting a list.
            if trace and replayed and record_answers(replayed) == record_answers(run):
                history.traces.append(trace)
                return
        history.trace_attempt_count = MAX_TRACES

    def _store_transcript(self, history: _History, steps: list[_Step], run: CaseRun) -> None:
        # A verdict that depends on a limit or a crash does not follow from the replies.
        transcript = _list_replies(steps)
        if run.status in ("timeout", "grader_error") or len(transcript) < len(steps):
            return
        if not self._reserve_bytes(history, transcript):
            return
        history.transcript_count += 1
        node = history.root
        for request, reply in transcript:
            node.request = request
            node = node.children.setdefault(reply, _Node())
        node.run = run

    def _reserve_bytes(self, history: _History, transcript: _Transcript) -> bool:
        size = sum(2 * (len(sent[0]) + len(reply)) + _NODE_BYTES for sent, reply in transcript)
        if history.size_bytes > _MAX_CASE_BYTES or self._size_bytes + size > _MAX_CACHE_BYTES:
            return False
        self._size_bytes += size
        history.size_bytes += size
        return True


def execute_case(case: Case, course: Course, exchange: Exchange) -> CaseRun:
    connection = WorkerConnection(exchange)
    run = run_case(case, course, connection)
    return replace(run, needs_restart=True) if connection.is_out_of_sync else run


def _resume_steps(steps: list[_Step], exchange: Exchange) -> Exchange:
    """Return an exchange that repeats `steps` without the worker, and then extends them."""
    index = 0

    def resume_exchange(request: bytes, continues_call: bool) -> bytes:
        nonlocal index
        if index == len(steps):
            steps.append(_try_exchange(exchange, (request, continues_call)))
        recorded_request, result = steps[index]
        if recorded_request != (request, continues_call):
            raise DivergenceError
        index += 1
        if isinstance(result, CaseAborted):
            raise result
        return result

    return resume_exchange


def _reject_request(request: bytes, continues_call: bool) -> NoReturn:
    raise DivergenceError


def _try_exchange(exchange: Exchange, request: _Request) -> _Step:
    try:
        return request, exchange(*request)
    except CaseAborted as error:
        return request, error


def _list_replies(steps: list[_Step]) -> _Transcript:
    return [(request, reply) for request, reply in steps if isinstance(reply, bytes)]
