"""The stored record of a batch."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from grader.batch.paths import BatchPaths, get_batch_paths, get_directory_name
from grader.errors import InputError
from grader.grading.result import Result
from grader.marking.rubrics import Question
from grader.messages import Message
from grader.submission.find import SourceFile, Submission
from grader.tables.notice import Notice

FORMAT_VERSION = 2

Status = Literal["graded", "pending", "missing", "excused", "unreadable", "grader_error", "grading"]


class ScoreAdjustment(msgspec.Struct, frozen=True, omit_defaults=True):
    points: float
    reason: str  # for staff only
    label: Message | None = None  # for the student's page
    new_score: float | None = None  # if it replaces the score, rather than adding to it

    def __str__(self) -> str:
        return f"{self.reason} ({self.points:+g})"


class Attachment(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str  # in the upload; the student chose it
    size: int
    file_name: str = ""  # of the copy in `StudentPaths.attachments`; empty if there is `error`
    checksum: str = ""
    error: str = ""  # why it was not copied


class GradebookRow(msgspec.Struct, omit_defaults=True):
    """One student's outcome. `score` is None unless `status` is "graded"."""

    student: str
    name: str
    status: Status
    cause: str = ""  # why the row is not graded
    origin: str = ""  # label of the graded upload
    received: datetime | None = None
    checksum: str = ""
    files: dict[str, str] = {}  # module name to path in the submission
    raw_score: float | None = None  # with dropped cases and written marks, before adjustments
    changes: list[ScoreAdjustment] = []
    score: float | None = None
    exercises: dict[str, float] = {}  # excluding dropped cases
    comment: str = ""  # a short diagnosis that the student may see
    has_unmatched_upload: bool = False  # an unmatched upload may be this missing student's
    attachments: list[Attachment] = []
    written: dict[str, float] = {}  # by question; an unmarked one is absent
    has_misconduct: bool = False

    @property
    def upload_checksum(self) -> str:
        """Identify the code and the attachments. It is the `basis` of a marker's decision."""
        if not self.attachments:
            return self.checksum
        checksums = sorted({attachment.checksum for attachment in self.attachments})
        return hashlib.sha256(ascii((self.checksum, checksums)).encode()).hexdigest()[:16]

    @property
    def directory_name(self) -> str:
        return get_directory_name(self.student)

    @property
    def has_result(self) -> bool:
        return bool(self.files or self.exercises)  # written work alone has no files


class GradeChange(msgspec.Struct, frozen=True):
    """A score that a regrade changed. `old` or `new` is a status if there is no score."""

    run: int
    student: str
    old: float | str
    new: float | str
    cause: str


class BatchInputs(msgspec.Struct, frozen=True):
    """The options that a later run remembers. Paths are absolute, or empty if not given."""

    path: str = ""
    roster: str = ""
    sheet: str = ""
    column: str | None = None
    comment_column: str | None = None
    earlier: list[str] = []
    scores_only: bool = False
    language: str | None = None


class BatchRecord(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    course: str  # the course title
    course_directory: str = ""
    names: list[str]  # the values of --only
    exercises: list[str]
    questions: list[Question] = []
    max_score: float = 0.0  # including the written questions
    max_bonus: float = 0.0  # the points of the optional exercises
    versions: dict[str, str] = {}  # of the course, the grader, numpy and Python
    seed: str = ""  # of the hidden data; version 1 stored none
    confinement: str = ""
    dropped: list[str] = []  # IDs of the dropped cases
    # Only format 1 has these. `open_decisions` migrates them.
    manual_scores: dict[str, float | str] = msgspec.field(name="typed", default_factory=dict)
    rows: list[GradebookRow] = []
    notices: list[Notice] = msgspec.field(name="attention", default_factory=list)
    grade_changes: list[GradeChange] = msgspec.field(name="moves", default_factory=list)
    run: int = 0  # number of finished runs
    policy: str = ""  # path of the policy file, unless it is the default
    sheet: str = ""  # file name of the filled grade sheet in upload/
    inputs: BatchInputs | None = None  # None in format 1
    decision_revision: int = 0  # of the latest decision that `rows` reflect
    finished: bool = False

    @property
    def question_names(self) -> list[str]:
        return [question.name for question in self.questions]

    @property
    def is_version_1(self) -> bool:
        return self.versions.get("grader", "").startswith("1.")


@dataclass(frozen=True)
class Batch:
    """A batch directory. Results and source code are read on demand to limit memory use."""

    root: Path
    record: BatchRecord

    @property
    def paths(self) -> BatchPaths:
        return get_batch_paths(self.root)

    @property
    def policy_path(self) -> Path:
        return Path(self.record.policy or self.paths.default_policy)

    def read_result(self, row: GradebookRow) -> Result:
        """Read the result, which excludes dropped cases and figures. Requires `row.has_result`."""
        path = self.paths.locate_student(row.student).result
        return msgspec.json.decode(path.read_bytes(), type=Result)

    def get_source_path(self, row: GradebookRow, module: str) -> Path:
        return self.paths.locate_student(row.student).source / f"{module}.py"

    def read_source(self, row: GradebookRow) -> Submission:
        """Read the code that was graded."""
        if (path := self.paths.locate_student(row.student).submission).exists():
            return msgspec.msgpack.decode(path.read_bytes(), type=Submission)
        files = {
            module: SourceFile(path, self.get_source_path(row, module).read_bytes().decode())
            for module, path in row.files.items()
        }
        return Submission(files)


def read_record(root: Path) -> BatchRecord:
    path = BatchPaths(root).record
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict)
        if (version := fields.get("format")) not in range(1, FORMAT_VERSION + 1):
            raise InputError(f"{root} has format {version}. Upgrade the grader to read it.")
        record = msgspec.convert(fields, BatchRecord)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{root} is not a directory that `grader batch` wrote.") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is corrupt: {error}") from None
    if record.is_version_1:  # which stored this flag only as text
        for row in record.rows:
            row.has_unmatched_upload = " may be theirs. " in row.cause
    return record


def load_batch(root: Path) -> Batch:
    """Load the batch in `root`. Raise InputError if its last run did not finish."""
    record = read_record(root)
    if not record.finished:
        raise InputError(f"The batch in {root} was interrupted. Run `grader batch` again.")
    return Batch(root, record)


def get_batch_root(path: Path) -> Path:
    return path.parent if path.name == "gradebook.csv" else path


def load_course_batch(path: Path, title: str) -> Batch:
    """Load a batch from its directory or its gradebook.csv, and check its course `title`."""
    batch = load_batch(get_batch_root(path))
    if (actual := batch.record.course) != title:
        raise InputError(f"{path} is from {actual}, not {title}. Select its course with --course.")
    return batch
