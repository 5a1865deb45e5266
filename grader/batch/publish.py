"""Apply the staff decisions to the stored results, and write every view of them."""

from copy import deepcopy
from pathlib import Path

from msgspec.structs import replace

from grader.batch import decisions, feedback, gradebook, output
from grader.batch.gradebook_edits import import_edits, read_gradebooks
from grader.batch.intake import Intake, load_intake, save_intake
from grader.batch.manual_scores import SCORE, list_manual_scores
from grader.batch.marked_rows import (
    apply_marks,
    apply_misconduct,
    build_step_label,
    find_marking_notices,
    list_stale_subjects,
)
from grader.batch.migration import rebuild_intake
from grader.batch.paths import BatchPaths
from grader.batch.policy_decisions import build_policy, requires_regrade
from grader.batch.row_revisions import build_table
from grader.batch.store import FORMAT_VERSION, Batch, BatchInputs, BatchRecord, load_batch
from grader.batch.student_pages import write_student_pages
from grader.catalogs import use_language
from grader.course.config import Course
from grader.decisions.store import DecisionStore
from grader.marking.marks import StudentMarks, load_marks
from grader.marking.rubrics import load_rubrics
from grader.tables.grade_sheet import GradeSheet
from grader.tables.io import encode_csv, format_cell, normalize_id
from grader.tables.notice import Notice
from grader.tables.roster import Roster
from grader.tables.scores import EXCUSED

_NOTICE_KINDS = (
    "grader_error",
    "conflict",
    "edit",
    "stale",
    "ambiguous",
    "unmatched",
    "unreadable",
)


def refresh_batch(course: Course, root: Path, process_count: int = 1) -> Batch:
    """Rewrite the gradebook, grade sheet and pages of `root` from its results and decisions.

    No student code runs, and the export, roster and sheet are not read again.
    Raise BatchLockedError during a run.
    """
    with output.lock_directory(BatchPaths(root.resolve()), create=False, is_brief=True):
        old = load_batch(root.resolve())
        batch = Batch(old.root, replace(old.record, format=FORMAT_VERSION))
        with use_language(course.root, (old.record.inputs or BatchInputs()).language):
            if old.record.is_version_1 and not batch.paths.intake.exists():
                save_intake(batch.paths, rebuild_intake(old, course))
            Publisher(batch, old.record, load_intake(batch.paths)).write_output(
                course, process_count
            )
    return batch


class Publisher:
    """Completes `batch.record` from `intake`. The caller holds the directory lock."""

    def __init__(self, batch: Batch, old: BatchRecord, intake: Intake) -> None:
        self.batch, self.record, self.old, self.intake = batch, batch.record, old, intake
        self.inputs = batch.record.inputs or BatchInputs()
        self.sheet = None
        self.marks: dict[str, StudentMarks] = {}  # by normalized student ID
        if intake.sheet and intake.roster:
            roster = Roster(intake.roster)
            self.sheet = GradeSheet(intake.sheet, roster, self.record.names, *intake.sheet_columns)

    def write_output(self, course: Course, process_count: int) -> None:
        batch, record, paths, old = self.batch, self.record, self.batch.paths, self.old
        self.update_gradebook()
        output.remove_stale_students(batch)
        write_student_pages(batch, self.marks, has_pages=not self.inputs.scores_only)
        record.grade_changes = [*old.grade_changes, *gradebook.find_grade_changes(old, record)]
        gradebook.write_grade_changes(batch)
        record.sheet, sheet_file = "", None
        if self.sheet:
            grades = {r.student: (r.score, r.comment) for r in record.rows if r.score is not None}
            record.sheet, data = sheet_file = self.sheet.fill_grades(grades, record.max_score)
            output.write_with_history(batch.root, paths.upload / record.sheet, data)
            record.notices += self.sheet.notices
        if old.sheet not in ("", record.sheet):  # its scores may be out of date
            output.write_with_history(batch.root, paths.upload / old.sheet, None)
        feedback.write_mail_merge(batch, self.intake.matches)
        feedback.write_feedback_zip(batch, self.intake.matches, sheet_file, process_count)
        record.notices += feedback.prune_release_mail_merge(batch)
        ranks = {kind: rank for rank, kind in enumerate(_NOTICE_KINDS)}
        record.notices.sort(key=lambda notice: ranks.get(notice.kind, len(ranks)))
        if self.inputs.scores_only:
            output.remove_pages([paths.overview, *paths.similarity.glob("*.html")])  # out of date
            paths.leads.unlink(missing_ok=True)
        else:
            from grader.batch.overview import write_overview

            earlier = list(filter(Path.exists, map(Path, self.inputs.earlier)))
            write_overview(batch, course, earlier, process_count)
        rows = [("kind", "subject", "text"), *((n.kind, n.subject, n.text) for n in record.notices)]
        output.write_with_history(batch.root, paths.notices, encode_csv(rows))
        record.finished = True
        output.save_batch(batch)

    def update_gradebook(self) -> None:
        """Commit the edits and the new row revisions, and only then replace the gradebook."""
        is_written = False
        while not is_written:  # repeats if staff save the gradebook meanwhile
            tables = read_gradebooks(self.batch)
            with decisions.open_decisions(self.batch) as store:
                with store.transaction():
                    notices = import_edits(store, self.batch, tables)
                    decisions.queue_notices(store, notices, self.old.run + 1)
                    self._apply_decisions(store)
                    table = build_table(store, self.record)
                is_written = gradebook.write_gradebook(self.batch, table, tables)
                if is_written:
                    decisions.write_log(self.batch, store)

    def _apply_decisions(self, store: DecisionStore) -> None:
        record, intake = self.record, self.intake
        policy, unused_scores = build_policy(store, intake.default_due), list_manual_scores(store)
        record.decision_revision, record.rows = store.get_log_revision(), deepcopy(intake.rows)
        record.notices = notices = decisions.list_queued_notices(store, record.run) + intake.notices
        excused_ids = self.sheet.find_excused_ids() if self.sheet else set()
        rubrics = load_rubrics(store, record.questions)
        self.marks, untimed_count = load_marks(store, rubrics), 0
        marking_notices: list[Notice] = []
        for row, match in zip(record.rows, intake.matches, strict=True):
            marks = self.marks[normalize_id(row.student)]
            apply_marks(self.batch, row, marks)
            gradebook.apply_policy(row, policy, record.max_score + record.max_bonus)
            typed = unused_scores.pop(normalize_id(row.student), None)
            manual = typed.decode_value(SCORE) if typed else None
            if marks.misconduct:
                apply_misconduct(row, marks.misconduct)
                if typed or row.student in excused_ids:
                    text = "The zero for misconduct overrides the score or status that was entered."
                    notices.append(Notice("typed", row.student, text))
            elif row.student in excused_ids:
                gradebook.override_score(row, EXCUSED, "EX in the platform's sheet")
                if manual not in (None, EXCUSED):
                    text = f"{format_cell(manual)} is not applied while the grade sheet has EX."
                    notices.append(Notice("typed", row.student, text))
            elif typed and manual is not None:
                computed = format_cell(gradebook.get_score_or_status(row))
                text = f"{format_cell(manual)} overrides {computed}. Replace it with - to undo."
                notices.append(Notice("typed", row.student, text))
                label = build_step_label("step.typed", typed)
                gradebook.override_score(row, manual, "typed into the gradebook", label)
            if row.status == "graded" and (stale := list_stale_subjects(row, marks)):
                row.cause = f"Marked on a replaced upload: {', '.join(stale)}."
            marking_notices.extend(find_marking_notices(row, marks, rubrics))
            notices += gradebook.find_policy_notices(row, match, policy)
            if match.upload and match.upload.late is None and not row.received:
                untimed_count += 1
        notices += {ascii(notice): notice for notice in marking_notices}.values()
        text = "The score entered for this ID applies once the ID is on the roster."
        notices += [Notice("typed", key, text) for key in sorted(unused_scores)]
        if policy.late and untimed_count:
            text = f"No penalty applies to uploads without a submission time ({untimed_count})."
            notices.append(Notice("time", "late penalty", text))
        for decision in filter(requires_regrade, store.list_log(intake.decision_revision)):
            text = f"The new `{decision.kind}` takes effect when `grader batch` runs again."
            notices.append(Notice("pending", decision.student or decision.subject, text))
