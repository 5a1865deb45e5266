"""Keep the batch's output files up to date with its decisions, in a child process.

Grading needs a main thread, and a refresh in a server thread would delay every request.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from grader import ONE_THREAD
from grader.batch.decisions import open_decisions
from grader.batch.output import BatchLockedError
from grader.batch.policy_decisions import requires_regrade
from grader.errors import InputError, InternalError
from grader.review.snapshot import Snapshot

_POLL_SECONDS = 0.5
_DEBOUNCE_SECONDS = 2  # without a new decision; the previous refresh's duration is added
_MAX_DELAY_SECONDS = 120  # while decisions keep arriving
_LOCKED_STATUS = 75


class JobRunner:
    def __init__(
        self, course_root: Path, get_snapshot: Callable[[], Snapshot], unconfined: bool
    ) -> None:
        self.errors: dict[str, str] = {}  # of the last attempt, by job: "regrade" or "refresh"
        self.is_regrading = False
        self._course_root, self._get_snapshot = course_root, get_snapshot
        self._unconfined = unconfined
        self._failed_revisions: dict[str, int] = {}  # a job is retried after a newer decision
        self._scanned_revision = self._regrade_revision = 0
        self._refresh_seconds = 0.0
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        """Run any outstanding job. Return whether the output files are up to date."""
        self._stop_event.set()
        self._thread.join()
        self.retry_jobs()
        for _ in range(2):  # a refresh follows a regrade that fails
            if job := self._find_job():
                self._run_job(*job)
        return not self.errors and not self._find_job()

    def retry_jobs(self) -> None:
        self._failed_revisions.clear()
        self.errors = {}

    def _run_loop(self) -> None:
        previous_job, change_time, idle_time = None, 0.0, float("-inf")
        while not self._stop_event.wait(_POLL_SECONDS):
            try:
                job, now = self._find_job(), time.monotonic()
                if job != previous_job:
                    previous_job, change_time = job, now
                is_quiet = now - change_time >= _DEBOUNCE_SECONDS + self._refresh_seconds
                is_overdue = now - idle_time >= _MAX_DELAY_SECONDS
                if job and (job[0] == "regrade" or is_quiet or is_overdue):
                    self._run_job(*job)
                    change_time = idle_time = time.monotonic()
                elif not job:
                    idle_time = now
            except (InputError, OSError) as error:
                self.errors["refresh"] = str(error)

    def _find_job(self) -> tuple[str, int] | None:
        """Return the job that is due, and the revision of the latest decision that needs it."""
        snapshot = self._get_snapshot()
        with open_decisions(snapshot.batch) as store:
            for decision in store.list_log(self._scanned_revision):
                self._scanned_revision = decision.revision
                if requires_regrade(decision):
                    self._regrade_revision = decision.revision
        graded_revision = self._regrade_revision and snapshot.run.intake.decision_revision
        for name, revision, applied_revision in (
            ("regrade", self._regrade_revision, graded_revision),
            ("refresh", self._scanned_revision, snapshot.record.decision_revision),
        ):
            if revision <= applied_revision:
                self.errors.pop(name, None)
            elif revision > self._failed_revisions.get(name, 0):
                return name, revision
        return None

    def _run_job(self, name: str, revision: int) -> None:
        root, start_time = self._get_snapshot().batch.root, time.monotonic()
        arguments = [name, self._course_root, root, "unconfined" if self._unconfined else ""]
        self.is_regrading = name == "regrade"
        try:
            process = subprocess.run(
                [sys.executable, "-P", "-m", __name__, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=os.environ | ONE_THREAD | {"PYTHONIOENCODING": "utf-8"},
                start_new_session=True,  # Ctrl+C stops the server, but lets the job finish
            )
        finally:
            self.is_regrading = False
        if process.returncode not in (0, _LOCKED_STATUS):
            lines = process.stderr.strip().splitlines()
            self.errors[name] = lines[-1] if lines else f"exit status {process.returncode}"
            self._failed_revisions[name] = revision
        elif name == "refresh":
            self._refresh_seconds = time.monotonic() - start_time
        else:
            self._stop_event.wait(_DEBOUNCE_SECONDS if process.returncode else 0)


def main(name: str, course_root: str, batch_root: str, unconfined: str) -> int:
    from grader.batch.pipeline import rerun_batch
    from grader.batch.publish import refresh_batch
    from grader.course.config import load_course

    try:
        course = load_course(Path(course_root))
        if name == "regrade":
            rerun_batch(course, Path(batch_root), bool(unconfined))
        else:
            refresh_batch(course, Path(batch_root))
    except BatchLockedError:
        return _LOCKED_STATUS
    except (InputError, InternalError, OSError) as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
