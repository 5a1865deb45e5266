"""Build and write the gradebook, and compare it with that of the previous run."""

import re
from collections.abc import Iterator
from datetime import datetime
from math import fsum
from pathlib import Path

from grader.batch.matching import MatchedSubmission
from grader.batch.output import back_up_file, replace_if_unchanged, write_with_history
from grader.batch.policy import CAP_REASON, Policy, format_lateness
from grader.batch.row_revisions import Cell
from grader.batch.store import Batch, BatchRecord, GradebookRow, GradeChange, ScoreAdjustment
from grader.batch.summaries import GradeSummary
from grader.messages import Message
from grader.tables.io import Table, encode_csv, format_cell
from grader.tables.notice import Notice
from grader.tables.scores import EXCUSED, Score
from grader.tables.writing import encode_workbook

DROPPED_REASON = "dropped cases"
# Excel reads 007 in a CSV file as 7, and displays a long ID as 2.02E+14.
_EXCEL_UNSAFE_ID = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+")


def build_row(
    match: MatchedSubmission, grade: GradeSummary | None, time: datetime | None
) -> GradebookRow:
    """Build the row before any decision. `time`, from the grade sheet, is used if no other is."""
    student, upload, submission = match.student, match.upload, match.submission
    row = GradebookRow(student.id, student.name, "unreadable" if upload else "missing", match.cause)
    row.has_unmatched_upload, row.attachments = match.has_unmatched_upload, match.attachments
    if upload:
        row.origin, row.received = upload.label, upload.received or time
    if not grade or not submission:
        row.comment = match.cause if upload else "No submission was found."
        return row
    row.checksum = submission.checksum
    if grade.exercises:
        row.files = {module: file.path for module, file in submission.files.items()}
    if grade.is_deferred:
        row.status, row.cause = (
            "grading",
            "Slow code is graded last. If `batch` ended, run it again.",
        )
        return row
    if grade.error:
        row.status, row.cause, row.comment = "grader_error", grade.error, "Not marked yet."
        return row
    row.status, row.raw_score, row.exercises = "graded", grade.raw_score, grade.exercises
    row.score, row.comment = grade.score, grade.comment
    if difference := grade.score - grade.raw_score:
        row.changes.append(ScoreAdjustment(round(difference, 6), DROPPED_REASON))
    return row


def apply_policy(row: GradebookRow, policy: Policy, max_score: float) -> None:
    """Resolve the submission time of `row`, and add its late penalty and adjustments."""
    if row.origin and (received := policy.get_override(row.student).received or row.received):
        zone = received.tzinfo or policy.zone
        row.received = received.replace(tzinfo=zone) if zone else None
    if row.score is None:
        return
    steps = policy.compute_adjustments(row.student, row.score, row.received, max_score)
    for adjustment, reason in steps:
        row.changes.append(adjustment)
        row.comment += f" {round(adjustment.points, 2):+g} {reason}."
    row.score = round(row.score + fsum(adjustment.points for adjustment, _ in steps), 6) + 0.0


def override_score(
    row: GradebookRow, score: Score, reason: str, label: Message | None = None
) -> None:
    """Replace the computed score in `row` with a score or status that staff entered."""
    row.has_unmatched_upload = False
    if isinstance(score, str):
        row.status = "excused" if score == EXCUSED else "missing"
        row.score, row.changes, row.cause = None, [], reason
        row.comment = f"Recorded as {row.status} by staff."
    else:
        row.changes.append(
            ScoreAdjustment(round(score - (row.score or 0), 6), reason, label, score)
        )
        row.comment = f"{row.comment if row.score is not None else ''} Score set by staff.".strip()
        row.status, row.score, row.cause = "graded", score, ""


def find_notices(
    row: GradebookRow, match: MatchedSubmission, grade: GradeSummary | None
) -> Iterator[Notice]:
    """Yield the notices about the graded code, which no decision changes."""
    if row.status != "graded" or not match.upload or not match.submission:
        return
    for cause in match.submission.refused.values():
        yield Notice("unreadable", row.student, str(cause))
    if grade and grade.timeout_notice:
        yield Notice("timeout", row.student, grade.timeout_notice)
    if grade and grade.file_notes:
        yield Notice("files", row.student, " ".join(grade.file_notes))
    if grade and not grade.attempted and not match.submission.files:
        yield Notice("empty", row.student, f"{row.origin} has written work, but no code.")
    elif grade and not grade.attempted:
        yield Notice("empty", row.student, f"{row.origin} attempts no exercise of this assignment.")


def find_policy_notices(
    row: GradebookRow, match: MatchedSubmission, policy: Policy
) -> Iterator[Notice]:
    """Yield the notices about `row` after the decisions are applied."""
    if row.status in ("unreadable", "grader_error"):
        yield Notice(row.status, row.student, row.cause)
    is_gradable = row.status in ("graded", "pending")
    if not is_gradable and policy.get_override(row.student).adjust:
        text = "There is an adjustment, but no score to adjust. Enter one in gradebook.csv."
        yield Notice("policy", row.student, text)
    if not is_gradable or not match.upload:
        return
    if row.changes and row.changes[-1].reason == CAP_REASON:
        text = (
            f"{-row.changes[-1].points:g} of the adjustment is above the maximum, and not applied."
        )
        yield Notice("policy", row.student, f"{text} To apply it, add `bonus = true`.")
    if match.upload.late and not row.received:
        text = "Flagged late without a time, so no penalty applies. Set `received` in the policy."
        yield Notice("time", row.student, text)
    elif not policy.late and (days := policy.count_late_days(row.student, row.received)):
        text = f"The upload is {format_lateness(days)}, and the policy sets no late penalty."
        yield Notice("late", row.student, text)
    elif match.upload.late and not (policy.due or policy.get_override(row.student).due):
        yield Notice("late", row.student, "Flagged late, and the policy sets no due time.")


def write_gradebook(batch: Batch, rows: list[list[Cell]], imported: dict[Path, Table]) -> bool:
    """Write `rows`. Return False, without replacing it, if a file differs from its `imported`."""
    paths, files = batch.paths, {}
    if workbook := imported.get(paths.workbook):
        needs_workbook = workbook.rows != [list(map(format_cell, row)) for row in rows]
    else:
        needs_workbook = any(_EXCEL_UNSAFE_ID.fullmatch(row.student) for row in batch.record.rows)
    if needs_workbook:
        files[paths.workbook] = encode_workbook(rows)
    files[paths.gradebook] = encode_csv(rows)
    for path, data in files.items():
        old_data = imported[path].data if path in imported else None
        if data == old_data:
            continue
        if old_data is not None:
            back_up_file(batch.root, path, old_data)
        if not replace_if_unchanged(batch.root, path, old_data, data):
            return False
    return True


def write_grade_changes(batch: Batch) -> None:
    if changes := [(c.run, c.student, c.old, c.new, c.cause) for c in batch.record.grade_changes]:
        header = ("run", "student", "old", "new", "cause")
        write_with_history(batch.root, batch.paths.grade_changes, encode_csv([header, *changes]))


def find_grade_changes(old: BatchRecord, new: BatchRecord) -> Iterator[GradeChange]:
    if not old.run:
        return
    old_rows, new_rows = ({row.student: row for row in record.rows} for record in (old, new))
    for student in new_rows | old_rows:
        before, after = old_rows.get(student), new_rows.get(student)
        old_score, new_score = get_score_or_status(before), get_score_or_status(after)
        if not before or not after:
            yield GradeChange(new.run, student, old_score, new_score, "the class changed")
        elif old_score != new_score or before.exercises != after.exercises:
            cause = after.cause if after.score is None else ""
            cause = cause or "; ".join(_explain_change(before, after, old, new))
            yield GradeChange(new.run, student, old_score, new_score, cause)


def get_score_or_status(row: GradebookRow | None) -> Score:
    if row is None:
        return "not listed"
    return row.status if row.score is None else row.score


def _explain_change(
    before: GradebookRow, after: GradebookRow, old: BatchRecord, new: BatchRecord
) -> list[str]:
    causes = ["no longer excused"] if before.status == "excused" else []
    if before.checksum != after.checksum:
        kind = "other" if before.checksum else "new"
        causes.append(f"{kind} code is graded, from {after.origin}")
    elif (
        before.raw_score != after.raw_score and before.written == after.written
    ) or before.exercises != after.exercises:
        for name, version in new.versions.items():
            if old.versions.get(name, version) != version:
                causes.append(f"{name} changed from {old.versions.get(name)} to {version}")
        if old.dropped != new.dropped:
            causes.append("other cases are dropped")
        causes = causes or ["the same code gave another result"]
    if before.status == after.status == "graded":
        for name, score in after.exercises.items():
            if before.exercises.get(name) != score:
                causes.append(f"{name} {before.exercises.get(name, 0):g} -> {score:g}")
    if after.status == "graded":
        for name, score in after.written.items():
            if name not in before.written:
                causes.append(f"{name} marked {score:g}")
            elif before.written[name] != score:
                causes.append(f"{name} {before.written[name]:g} -> {score:g}")
        previous = {change.reason: change for change in before.changes}
        reasons = {change.reason for change in after.changes}
        causes += [f"lifted: {change}" for change in before.changes if change.reason not in reasons]
        for change in after.changes:
            if change.reason not in previous:
                causes.append(str(change))
            elif change.points != previous[change.reason].points:
                causes.append(f"{change}, previously {previous[change.reason].points:+g}")
    return causes or ["an adjustment was lifted"]
