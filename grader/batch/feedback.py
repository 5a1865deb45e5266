"""Return feedback to students: a zip to upload to the LMS, and a mail merge table."""

from html import escape
from pathlib import Path, PurePosixPath

from grader.batch.archive import write_zip
from grader.batch.matching import MatchedSubmission
from grader.batch.output import write_with_history
from grader.batch.store import Batch
from grader.tables.comments import merge_comment
from grader.tables.io import encode_csv, read_table
from grader.tables.notice import Notice

_RETURNED_STATUSES = ("graded", "pending", "unreadable")


def write_mail_merge(batch: Batch, matches: list[MatchedSubmission]) -> None:
    table: list[tuple[object, ...]] = [
        ("student", "name", "email", "score", "max_score", "status", "comment", "attachment")
    ]
    for row, match in zip(batch.record.rows, matches, strict=True):
        page = batch.paths.locate_student(row.student).feedback
        attachment = str(page) if row.status in _RETURNED_STATUSES and page.exists() else ""
        grade = row.score, batch.record.max_score, row.status
        table.append((row.student, row.name, match.student.email, *grade, row.comment, attachment))
    write_with_history(batch.root, batch.paths.mail_merge, encode_csv(table))


def prune_release_mail_merge(batch: Batch) -> list[Notice]:
    """Remove the recipients whose released page a regrade deleted."""
    path = batch.paths.release_mail_merge
    if not path.exists():
        return []
    table = read_table(path, ["student"])
    rows, column = [cells for _, cells in table.iter_records()], table.require_column("attachment")
    kept = [cells for cells in rows if (batch.paths.released / Path(cells[column]).name).is_file()]
    if kept == rows:
        return []
    write_with_history(batch.root, path, encode_csv([table.header, *kept]) if kept else None)
    text = (
        f"The pages of regraded students were removed ({len(rows) - len(kept)}). "
        "Run `grader dispute --release` again."
    )
    return [Notice("released", path.name, text)]


def write_feedback_zip(
    batch: Batch,
    matches: list[MatchedSubmission],
    sheet: tuple[str, bytes] | None,
    thread_count: int,
) -> None:
    """Write the zip of feedback pages. `sheet` is the grade sheet's name and data."""
    entries: dict[str, bytes | Path] = {}
    for row, match in zip(batch.record.rows, matches, strict=True):
        # The LMS delivers each entry to the uploading account, so skip reassigned uploads.
        if (
            not (upload := match.upload)
            or not match.is_own_upload
            or row.status not in _RETURNED_STATUSES
        ):
            continue
        page = batch.paths.locate_student(row.student).feedback
        if upload.platform == "Moodle" and page.exists():
            entries[f"{upload.label}_assignsubmission_file/feedback.html"] = page
        elif upload.platform == "Sakai":
            # Sakai renders the comment as HTML, and localizes the directory names.
            title = PurePosixPath(upload.prefix).name or "assignment"
            comment = merge_comment(upload.staff_comment, escape(row.comment))
            entries[f"{title}/{upload.label}/comments.txt"] = comment.encode()
            if page.exists():
                entries[f"{title}/{upload.label}/{upload.feedback_directory}/feedback.html"] = page
            if sheet:
                entries[f"{title}/{sheet[0]}"] = sheet[1]
    if entries:
        batch.record.notices += _report_omitted_pages(batch, entries)
    else:  # other platforms import no archive, so name each page by its student ID
        for row in batch.record.rows:
            page = batch.paths.locate_student(row.student).feedback
            if row.status in _RETURNED_STATUSES and page.exists():
                entries[f"{row.directory_name}.html"] = page
    if entries:
        write_zip(batch.paths.feedback_zip, entries, thread_count)
    else:
        batch.paths.feedback_zip.unlink(missing_ok=True)


def _report_omitted_pages(batch: Batch, entries: dict[str, bytes | Path]) -> list[Notice]:
    """Name the students whose page the platform will not deliver."""
    included, notices = set(entries.values()), []
    for row in batch.record.rows:
        page = batch.paths.locate_student(row.student).feedback
        if row.status in _RETURNED_STATUSES and page not in included and page.exists():
            text = (
                "The graded upload is not from the student's LMS account, so feedback.zip lacks "
                f"their page. Send them {page.relative_to(batch.root).as_posix()}."
            )
            notices.append(Notice("feedback", row.student, text))
    return notices
