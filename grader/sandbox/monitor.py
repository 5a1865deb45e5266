"""Enforce a worker's limits. Time is CPU time plus sleep, so machine load changes no score."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from grader.course.config import Limits
from grader.messages import Message, build_message
from grader.worker.scratch import exceeds_limit, measure_unlinked_files

POLL_SECONDS = 0.1
_MIN_WRITE_SECONDS = 0.005  # a shorter call cannot have written much


class LimitExceeded(BaseException):
    def __init__(self, message: Message, is_timeout: bool = False) -> None:
        self.message, self.is_timeout = message, is_timeout


class ResourceMonitor:
    def __init__(self, pid: int, limits: Limits, scratch_directory: str, grace: float) -> None:
        self.pid, self.limits, self.scratch_directory = pid, limits, scratch_directory
        self._cpu_seconds = self._read_cpu_seconds(0.0)
        self._polled_at = time.monotonic()
        # Linux refuses the allocation itself; elsewhere the monitor enforces the memory limit.
        self._baseline_bytes = None if sys.platform == "linux" else self._read_baseline_bytes()
        self.timeout = limits.call_seconds * grace
        self.start_timer()

    def start_timer(self) -> None:
        self.charged_seconds = 0.0
        self._started_at = time.monotonic()

    def charge_cpu_time(self) -> float:
        """Add the CPU time used since the last reading to `charged_seconds`, and return it."""
        previous, self._cpu_seconds = self._cpu_seconds, self._read_cpu_seconds(self._cpu_seconds)
        self.charged_seconds += self._cpu_seconds - previous
        return self._cpu_seconds - previous

    def finish_call(self) -> None:
        """Also check the scratch directory, so that no verdict depends on when a poll occurs."""
        if self.charge_cpu_time() > _MIN_WRITE_SECONDS:
            self._check_scratch(with_mappings=False)
        if time.monotonic() - self._polled_at >= POLL_SECONDS:
            self.check_limits(False)

    def check_limits(self, timed_out: bool) -> None:
        """`timed_out` means that the worker has sent nothing for POLL_SECONDS."""
        now, limits = time.monotonic(), self.limits
        if not timed_out and now - self._polled_at < POLL_SECONDS:
            return
        import psutil

        self._polled_at = now
        self._check_scratch()
        try:
            process = psutil.Process(self.pid)
            resident_bytes, status = process.memory_info().rss, process.status()
        except psutil.Error:
            return  # it has just exited, which the channel is about to report
        cpu_seconds = self.charge_cpu_time()
        # Only Linux distinguishes sleep from waiting for a core; elsewhere, idle counts as asleep.
        if sys.platform == "linux":
            is_asleep = status == psutil.STATUS_SLEEPING and not self._has_runnable_thread()
        else:
            is_asleep = cpu_seconds < POLL_SECONDS / 20
        if timed_out and is_asleep:
            self.charged_seconds += max(POLL_SECONDS - cpu_seconds, 0)
        if self.charged_seconds > self.timeout or now - self._started_at > 20 * self.timeout + 20:
            raise LimitExceeded(build_message("worker.timeout", limit=limits.call_seconds), True)
        if self._baseline_bytes and resident_bytes - self._baseline_bytes > limits.memory_mb << 20:
            raise LimitExceeded(build_message("worker.memory_limit", limit=limits.memory_mb))

    def is_alive(self) -> bool:
        import psutil

        try:
            return psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def _check_scratch(self, with_mappings: bool = True) -> None:
        limit, directory = self.limits.scratch_mb, self.scratch_directory
        remaining_bytes = limit * 2**20 - measure_unlinked_files(
            self.pid, directory if with_mappings else None
        )
        if remaining_bytes < 0 or exceeds_limit(directory, remaining_bytes):
            raise LimitExceeded(build_message("worker.scratch_limit", limit=limit))

    def _has_runnable_thread(self) -> bool:
        """A main thread that waits for such a thread is waiting for a core, not sleeping."""
        with suppress(OSError):  # a thread has just exited
            paths = Path(f"/proc/{self.pid}/task").glob("*/stat")
            return any(path.read_bytes().rpartition(b") ")[2].startswith(b"R") for path in paths)
        return True

    def _read_baseline_bytes(self) -> int | None:
        """The preloaded libraries are not charged. A fork's share of them grows as it runs."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            return max(p.memory_info().rss for p in (process, process.parent()) if p)
        return None

    def _read_cpu_seconds(self, default: float) -> float:
        try:
            if sys.platform == "linux":
                return time.clock_gettime(~self.pid << 3 | 2)  # clock_getcpuclockid(pid)
            import psutil

            return sum(psutil.Process(self.pid).cpu_times()[:2])
        except Exception:  # the process has exited
            return default
