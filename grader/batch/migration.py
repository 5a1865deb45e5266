"""Rebuild the intake of a version 1 batch directory, so that it can be reviewed without a run."""

import re
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.gradebook import DROPPED_REASON, build_row
from grader.batch.intake import Intake, find_default_due
from grader.batch.matching import MatchedSubmission
from grader.batch.store import Batch, GradebookRow, ScoreAdjustment
from grader.batch.summaries import summarize_result
from grader.course.config import Course
from grader.errors import InputError
from grader.lms.formats import Upload
from grader.tables.grade_sheet import GradeSheet
from grader.tables.io import Table, encode_csv, normalize_id, read_table
from grader.tables.notice import Notice
from grader.tables.roster import Roster, Student
from grader.tables.writing import Cells

_RECOMPUTED_KINDS = ("typed", "sheet", "time", "grader_error")  # of notices
_FEEDBACK_ENTRY = re.compile(
    r"(?P<moodle>.*)_assignsubmission_file/feedback\.html"
    r"|(?P<title>[^/]*/)(?P<sakai>[^/]*)/(?P<directory>[^/]*)/feedback\.html"
)


def rebuild_intake(batch: Batch, course: Course) -> Intake:
    """Version 1 stored only its output, so undo the decisions in that."""
    record, emails = batch.record, _read_emails(batch)
    with open_decisions(batch) as store:
        intake = Intake(find_default_due(course, record.names), store.get_log_revision())
    platform_uploads = _find_platform_uploads(batch)
    late_ids = {notice.subject for notice in record.notices if notice.kind == "time"}
    for row in record.rows:
        student = Student(row.student, row.name, emails.get(normalize_id(row.student), ""))
        match = MatchedSubmission(student, has_unmatched_upload=row.has_unmatched_upload)
        if row.origin:
            match.upload = platform_uploads.get(row.student) or Upload(row.origin)
            match.upload.late = True if row.student in late_ids else None
        intake.matches.append(match)
        intake.rows.append(_restore_row(batch, row, match))
    unreadable = {("unreadable", r.student) for r in intake.rows if r.status == "unreadable"}
    intake.notices = [
        notice
        for notice in record.notices
        if notice.kind not in _RECOMPUTED_KINDS and (notice.kind, notice.subject) not in unreadable
    ]
    roster = [["student id", "name", "email"]]
    roster += [[m.student.id, m.student.name, m.student.email] for m in intake.matches]
    intake.roster = Table(batch.paths.mail_merge, roster, 0, encode_csv(roster), ",")
    if record.sheet and not _restore_sheet(batch, intake, intake.roster):
        text = "It is moved to history/, because it cannot be updated. Run `grader batch --sheet`."
        intake.notices.append(Notice("sheet", record.sheet, text))
    return intake


def _restore_row(batch: Batch, old: GradebookRow, match: MatchedSubmission) -> GradebookRow:
    """Return `old` without its late penalty, adjustments and typed score."""
    row = build_row(match, None, old.received)
    row.checksum, row.files, row.exercises = old.checksum, old.files, old.exercises
    if old.raw_score is not None:
        row.status, row.raw_score = "graded", old.raw_score
        summary = summarize_result("", batch.read_result(old), has_questions=False)
        row.score, row.comment = summary.score, summary.comment
        if difference := round(summary.score - old.raw_score, 6):
            row.changes.append(ScoreAdjustment(difference, DROPPED_REASON))
    elif old.checksum:
        row.status, row.comment = "grader_error", "Not marked yet."
    if row.status == old.status:
        row.cause = old.cause
        row.comment = row.comment or old.comment
    return row


def _read_emails(batch: Batch) -> dict[str, str]:
    """Return the e-mail addresses by normalized student ID."""
    try:
        table = read_table(batch.paths.mail_merge, ["student"])
        student, email = table.require_column("student"), table.require_column("email")
    except InputError:
        return {}
    return {normalize_id(cells[student]): cells[email] for _, cells in table.iter_records()}


def _find_platform_uploads(batch: Batch) -> dict[str, Upload]:
    """Return, by student ID, the upload whose entry in feedback.zip is that student's page."""
    if not batch.paths.feedback_zip.exists():
        return {}
    entries = {}  # by the upload's label
    with zipfile.ZipFile(batch.paths.feedback_zip) as archive:
        for match in filter(None, map(_FEEDBACK_ENTRY.fullmatch, archive.namelist())):
            entries[match["moodle"] or match["sakai"]] = match
        uploads = {}
        for row in batch.record.rows:
            page = batch.paths.locate_student(row.student).feedback
            if not (entry := entries.get(row.origin)) or not page.exists():
                continue
            if archive.read(entry.string) == page.read_bytes():
                uploads[row.student] = Upload(
                    row.origin,
                    "Moodle" if entry["moodle"] else "Sakai",
                    prefix=entry["title"] or "",
                    feedback_directory=entry["directory"] or "",
                )
    return uploads


def _restore_sheet(batch: Batch, intake: Intake, roster: Table) -> bool:
    """Make a blank grade sheet from the filled one. Return False unless its column is certain."""
    record, path = batch.record, batch.paths.upload / batch.record.sheet
    try:
        table = read_table(path)
        Roster(roster).match_rows(table)
    except InputError:
        return False
    grades = {row.student: (row.score, "") for row in record.rows if row.score is not None}
    comment_header = next(
        (
            header
            for index, header in enumerate(table.header)
            if any("Autograder: " in cells[index] for _, cells in table.iter_records())
        ),
        None,
    )
    sheets = {}  # by header; None is the column that the grader chooses by default
    for header in (None, *filter(None, table.header)):
        with suppress(InputError):
            sheet = GradeSheet(table, Roster(roster), record.names, header, comment_header)
            if sheet.has_grades(grades, record.max_score):
                sheets[header] = sheet
    if None not in sheets and len(sheets) != 1:
        return False
    header, sheet = next(iter(sheets.items()))
    cells: Cells = {}
    for number, row in table.iter_records():
        if number in sheet.students and sheet.students[number].id in grades:
            cells[number, sheet.grade_column] = ""
            if (column := sheet.comment_column) is not None:
                cells[number, column] = re.sub(r"\s*Autograder: .*", "", row[column])
    with tempfile.TemporaryDirectory() as directory:
        blank_path = Path(directory, path.name)
        blank_path.write_bytes(sheet.replace_cells(cells)[1])
        intake.sheet = replace(read_table(blank_path), path=path)
    intake.sheet_columns = header, comment_header
    return True
