"""The trusted end of a worker's channel: requests under limits, and recovery from crashes."""

import os
import re
import signal
import time
from contextlib import suppress
from dataclasses import dataclass

from grader.course.config import Limits
from grader.messages import Message, build_message
from grader.protocol import messages
from grader.protocol.channel import Channel, build_frame
from grader.protocol.codec import CodecError
from grader.protocol.messages import SourceLocation, Trace, decode_reply, encode_message
from grader.protocol.redaction import sanitize_message
from grader.sandbox.launcher import WorkerLauncher
from grader.sandbox.monitor import POLL_SECONDS, LimitExceeded, ResourceMonitor
from grader.submission.find import SourceFile

GRACE_FACTOR = 1.25  # a call may run this far past its limit, to show whether it was close
_MAX_LOAD_RESTARTS = 6  # for one submission
_FRAME = re.compile(r'File "(.*)", line (\d{1,9})')
_START_CASE = build_frame(encode_message(messages.StartCase()))
_CHANNEL_ERRORS = (LimitExceeded, EOFError, CodecError)


@dataclass
class WorkerFailure(Exception):
    """The worker exceeded a limit or crashed, and has been stopped."""

    message: Message  # a predicate, such as "did not finish within 2 s"
    is_timeout: bool
    trace: Trace
    statement: SourceLocation | None  # the top-level statement that was running


class WorkerClient:
    """One submission's worker. After a failure, the next request starts a new process."""

    def __init__(
        self,
        launcher: WorkerLauncher,
        files: dict[str, SourceFile],
        allowed_imports: tuple[str, ...],
        limits: Limits,
        layout: messages.Layout | None = None,
    ) -> None:
        self.layout = layout or messages.Layout()
        self.launcher, self.files, self.limits = launcher, files, limits
        self.allowed_imports = allowed_imports
        self.skipped: dict[SourceLocation, Message] = {}  # top-level statements that did not run
        self.call_seconds = 0.0  # charged to the current call so far
        self.has_load_timeout = False
        self._retried: set[SourceLocation] = set()
        self._fatal: dict[SourceLocation, Message] = {}
        self._channel: Channel | None = None

    def start_exercise(self, module: str) -> None:
        """Make the next request start from a clean state, with `module` newly loaded."""
        self._module, self._is_loaded = module, False

    def exchange(self, request: bytes, continues_call: bool, starts_case: bool) -> bytes:
        """Send `request` and return the undecoded reply. With `continues_call`, share its timer."""
        while not self._is_loaded:
            self._load_module()
        assert self._channel
        if not continues_call:
            self._monitor.start_timer()
        try:
            self._channel.send(request, _START_CASE if starts_case else b"")
            reply = self._channel.receive()
            self._monitor.finish_call()
        except _CHANNEL_ERRORS as error:
            raise self._diagnose_worker_exit(error) from None
        self.call_seconds = self._monitor.charged_seconds
        return reply

    def close(self) -> int:
        """Stop the process, and return its exit status."""
        if self._channel is None:
            return 0
        channel, self._channel = self._channel, None
        self._is_loaded = False
        with channel.sock:
            return self.launcher.stop_worker()

    def _start_worker(self) -> Channel:
        limits = self.limits
        answer_limit = int(limits.answer_mb * 2**20)
        sock, pid = self.launcher.start_worker()
        self._monitor = ResourceMonitor(pid, limits, self.launcher.scratch_directory, GRACE_FACTOR)
        self._channel = Channel(sock, answer_limit, self._monitor.check_limits)
        self._channel.set_poll_interval(POLL_SECONDS)
        files = {module: (file.path, file.text) for module, file in self.files.items()}
        fatal = list(self._fatal.items())
        setup = messages.Setup(
            files, self.allowed_imports, fatal, limits.output_kb * 1000, answer_limit, self.layout
        )
        self._channel.send(encode_message(setup))
        return self._channel

    def _load_module(self) -> None:
        """Load the current module, or record the statement that prevents it."""
        try:
            channel = self._channel or self._start_worker()
            self._monitor.start_timer()
            channel.send(encode_message(messages.Load(self._module)))
            reply = decode_reply(channel.receive())
            if not isinstance(reply, messages.Loaded):
                raise CodecError(f"expected Loaded, received {type(reply).__name__}")
            for location, cause in reply.skipped:
                self.skipped[location] = sanitize_message(cause)
            self._monitor.charge_cpu_time()
            self._is_loaded = True
        except _CHANNEL_ERRORS as error:
            failure = self._diagnose_worker_exit(error)
            statement = failure.statement
            if statement is None or statement in self._fatal:
                raise failure from None
            if failure.is_timeout and statement not in self._retried:
                self._retried.add(statement)
                return
            self.has_load_timeout |= failure.is_timeout
            self._fatal[statement] = build_message("worker.fatal_statement", cause=failure.message)
            if len(self._fatal) >= _MAX_LOAD_RESTARTS:
                self._fatal[statement._replace(line=0)] = build_message("worker.fatal_file")

    def _diagnose_worker_exit(self, error: BaseException) -> WorkerFailure:
        if isinstance(error, LimitExceeded) and os.name != "nt":
            self._request_stack_dump()
        status = self.close()
        if isinstance(error, LimitExceeded):
            message = error.message
        elif isinstance(error, CodecError):
            message = build_message("worker.protocol_violation")
        elif status < 0:
            cause = signal.strsignal(-status) or f"signal {-status}"
            message = build_message("worker.killed", signal=cause.lower())
        else:
            message = build_message("worker.exited")
        heading, _, stack = self._read_trace_file().partition("\n")
        modules = {ascii(file.path)[1:-1]: module for module, file in self.files.items()}
        frames = [frame for frame in reversed(_FRAME.findall(stack)) if frame[0] in modules]
        trace = dict.fromkeys(SourceLocation(modules[path], int(line)) for path, line in frames)
        statement = None
        if (match := re.fullmatch(r"(.+):([0-9]{1,9})", heading.strip())) and match[
            1
        ] in self.files:
            statement = SourceLocation(match[1], int(match[2]))
        is_timeout = isinstance(error, LimitExceeded) and error.is_timeout
        return WorkerFailure(message, is_timeout, tuple(trace)[-20:], statement)

    def _request_stack_dump(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._monitor.pid, signal.SIGABRT)
        deadline = time.monotonic() + 2
        while " in run_server\n" not in self._read_trace_file() and time.monotonic() < deadline:
            if not self._monitor.is_alive():
                return
            time.sleep(0.005)

    def _read_trace_file(self) -> str:
        with open(self.launcher.runtime_directory / "trace", "rb") as file:
            return file.read(1 << 16).decode(errors="replace")
