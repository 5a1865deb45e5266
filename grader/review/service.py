"""The state that all requests of one server share."""

import threading
from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.publish import refresh_batch
from grader.batch.store import FORMAT_VERSION, Batch, load_course_batch, read_record
from grader.course.config import Course
from grader.review.claims import ClaimTable
from grader.review.index import DecisionIndex
from grader.review.jobs import JobRunner
from grader.review.markers import load_secret
from grader.review.snapshot import Snapshot
from grader.review.viewer.cache import PreviewCache


class ReviewService:
    def __init__(self, course: Course, root: Path, hides_names: bool, unconfined: bool) -> None:
        self.course, self.hides_names = course, hides_names
        batch = load_course_batch(root.resolve(), course.title)
        if batch.record.format < FORMAT_VERSION:
            batch = refresh_batch(course, batch.root)
        self.index, self.claims = DecisionIndex(), ClaimTable()
        with open_decisions(batch) as store:
            self.secret = load_secret(store)
            self.index.update(store, batch.record.questions)
        self.previews = PreviewCache(batch.root / ".previews")
        self.jobs = JobRunner(course.root, self.get_snapshot, unconfined)
        self._snapshot = Snapshot(batch, self.secret, None)
        self._record_identity: tuple[int, int] | None = None
        self._lock = threading.Lock()
        self.is_batch_running = False

    def get_snapshot(self) -> Snapshot:
        """Return the batch as of its last finished run or refresh."""
        with self._lock:
            batch = self._snapshot.batch
            stat = batch.paths.record.stat()
            if (identity := (stat.st_ino, stat.st_mtime_ns)) != self._record_identity:
                record = read_record(batch.root)
                self._record_identity, self.is_batch_running = identity, not record.finished
                if record.finished:
                    batch = Batch(batch.root, record)
                    self._snapshot = Snapshot(batch, self.secret, self._snapshot)
            return self._snapshot
