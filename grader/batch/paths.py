"""The layout of a batch directory."""

import hashlib
import re
from functools import cache
from pathlib import Path


class BatchPaths:
    """The files and directories of the batch directory `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.record = root / "batch.json"
        self.decisions = root / "decisions.sqlite"
        self.decision_log = root / "decisions.csv"
        self.intake = root / ".intake.json"
        self.page_states = root / ".pages.json"
        self.page_update_marker = root / ".pages.updating"
        self.lock = root / ".lock"
        self.cache = root / ".cache"  # results, by a digest of the submission
        self.memos = root / ".memo"
        self.upload_memo = self.memos / "uploads"
        self.outcome_memo = self.memos / "outcomes"
        self.figures = self.memos / "figures"
        self.default_policy = root / "policy.toml"
        self.gradebook = root / "gradebook.csv"
        self.workbook = root / "gradebook.xlsx"
        self.grade_changes = root / "changes.csv"
        self.notices = root / "attention.csv"
        self.overview = root / "index.html"
        self.students = root / "students"
        self.staff = root / "staff"
        self.attachments = root / "attachments"
        self.history = root / "history"
        self.similarity = root / "similar"
        self.leads = self.similarity / ".leads.json"
        self.disputes = root / "disputes"
        self.released = root / "released"
        self.upload = root / "upload"
        self.mail_merge = self.upload / "mail-merge.csv"
        self.release_mail_merge = self.upload / "mail-merge-released.csv"
        self.feedback_zip = self.upload / "feedback.zip"
        self._student_paths: dict[str, StudentPaths] = {}

    def locate_student(self, student_id: str) -> "StudentPaths":
        if student_id not in self._student_paths:
            self._student_paths[student_id] = StudentPaths(self, get_directory_name(student_id))
        return self._student_paths[student_id]


class StudentPaths:
    """One student's files. Only those in `directory` are returned to the student."""

    def __init__(self, batch: BatchPaths, directory_name: str) -> None:
        self.directory = batch.students / directory_name
        self.scores = self.directory / "scores.json"
        self.feedback = self.directory / "feedback.html"
        self.attachments = batch.attachments / directory_name
        self.disputes = batch.disputes / directory_name
        self.released_page = batch.released / f"{directory_name}.html"
        self.staff_directory = batch.staff / directory_name
        self.staff_feedback = self.staff_directory / "feedback.html"
        self.result = self.staff_directory / "result.json"
        self.summary = self.staff_directory / ".mark"
        self.source = self.staff_directory / "source"
        self.submission = self.source / ".submission"  # absent if the modules alone describe it


@cache
def get_batch_paths(root: Path) -> BatchPaths:
    """Return one shared instance, since building every student's paths is slow."""
    return BatchPaths(root)


@cache
def get_directory_name(student_id: str) -> str:
    """Return `student_id` if it is a portable file name, or else a unique sanitized name."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$', "_", student_id[:60])
    if name == student_id and not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name):
        return name
    return f"{hashlib.sha256(ascii(student_id).encode()).hexdigest()[:8]}-{name}"
