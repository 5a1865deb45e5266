"""Export written marks to a table that markers can edit."""

from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.mark_import import HEADERS, import_marks
from grader.batch.mark_revisions import format_revision
from grader.batch.store import Batch
from grader.decisions.records import Key
from grader.errors import InputError
from grader.files import write_atomic
from grader.marking.kinds import MARK
from grader.marking.marks import is_stale, load_marks
from grader.marking.rubrics import load_rubrics
from grader.tables.io import (
    normalize_id,
    read_table,
)
from grader.tables.writing import get_table_encoder

_STALE_FLAG = "upload replaced: delete this to confirm the mark"


def export_marks(batch: Batch, path: Path) -> int:
    """Write a row for each student and question. Return the number of rows."""
    encode = get_table_encoder(path)
    if path.exists():
        _check_replaceable(batch, path)
    header = "student name question points max_points comment files flag revision"
    table: list[list[str | float | None]] = [list(header.split())]
    with open_decisions(batch, dry_run=True) as store:
        marks = load_marks(store, load_rubrics(store, batch.record.questions))
        for question in batch.record.questions:
            for row in batch.record.rows:
                resolved = marks[normalize_id(row.student)].marks.get(question.name)
                score, comment = (resolved.score, resolved.mark.comment) if resolved else (None, "")
                directory = batch.paths.locate_student(row.student).attachments.resolve()
                files = [str(directory / a.file_name) for a in row.attachments if a.file_name]
                has_flag = resolved and is_stale(resolved.decision, row.upload_checksum)
                key = Key(MARK, row.student, question.name)
                revision = format_revision(
                    key, store.get_revision(key), score, comment, row.upload_checksum
                )
                table.append(
                    [row.student, row.name, question.name, score, question.points, comment]
                    + ["; ".join(files) or "(none)", _STALE_FLAG if has_flag else "", revision]
                )
    write_atomic(path, encode(table))
    return len(table) - 1


def _check_replaceable(batch: Batch, path: Path) -> None:
    try:
        is_export = read_table(path, HEADERS["student"]).find_column("revision") is not None
        is_replaceable = is_export and not import_marks(batch, path, "", True).recorded_count
    except InputError:
        is_replaceable = False
    if not is_replaceable:
        raise InputError(f"{path} exists, and may hold marks that are not imported. Name another.")
