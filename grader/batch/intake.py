"""What a run found and graded, stored so that decisions can be applied without another run."""

import os
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec

from grader.batch.matching import MatchedSubmission
from grader.batch.paths import BatchPaths
from grader.batch.store import GradebookRow
from grader.course.config import Course
from grader.errors import InputError
from grader.files import write_atomic
from grader.tables.io import Table
from grader.tables.notice import Notice


class Intake(msgspec.Struct):
    default_due: datetime | None  # the assignment's, from course.toml
    decision_revision: int = 0  # of the log when the uploads were matched
    matches: list[MatchedSubmission] = []  # without their code
    rows: list[GradebookRow] = []  # one per match, before any decision is applied
    notices: list[Notice] = []
    roster: Table | None = None
    sheet: Table | None = None
    sheet_columns: tuple[str | None, str | None] = (None, None)  # --column and --comment-column


def find_default_due(course: Course, names: list[str]) -> datetime | None:
    """Return the due time of the assignments among `names`, if they agree on one."""
    selected = {name.lower() for name in names}
    due_times = {a.due for name, a in course.assignments.items() if name.lower() in selected}
    return due_times.pop() if len(due_times) == 1 else None


def save_intake(paths: BatchPaths, intake: Intake) -> None:
    data = msgspec.json.encode(intake, enc_hook=lambda path: quote(os.fsencode(path)))
    write_atomic(paths.intake, data)


def load_intake(paths: BatchPaths) -> Intake:
    def decode_path(_: type, text: str) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(text)))

    try:
        return msgspec.json.decode(paths.intake.read_bytes(), type=Intake, dec_hook=decode_path)
    except (FileNotFoundError, msgspec.DecodeError):
        raise InputError(
            f"{paths.intake} is missing or from another version. Run `grader batch` again."
        ) from None
