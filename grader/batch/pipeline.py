"""One run of `grader batch`: import the policy and the uploads, grade, and publish the result."""

import dataclasses
import errno
import shutil
import tempfile
from math import fsum
from pathlib import Path

from msgspec.structs import replace

from grader.batch import checks, gradebook, output
from grader.batch.attachments import AttachmentCollector, remove_stale_attachments
from grader.batch.decisions import open_decisions, queue_notices
from grader.batch.gradebook_edits import import_edits, read_gradebooks
from grader.batch.grading import BatchGrader
from grader.batch.intake import Intake, find_default_due, save_intake
from grader.batch.matching import MatchedSubmission, UploadMatcher
from grader.batch.memo import MemoFile
from grader.batch.options import BatchOptions
from grader.batch.paths import BatchPaths
from grader.batch.policy import Policy, read_policy
from grader.batch.policy_decisions import build_policy, import_policy
from grader.batch.publish import Publisher
from grader.batch.seed import apply_batch_seed
from grader.batch.store import FORMAT_VERSION, Batch, BatchRecord, read_record
from grader.batch.summaries import GradeSummary
from grader.batch.uploads import UploadReader
from grader.batch.versions import collect_versions, hash_values
from grader.catalogs import use_language
from grader.course.config import Course
from grader.course.names import select
from grader.errors import InputError
from grader.lms.export import LmsExport
from grader.marking.rubrics import build_question
from grader.submission.model import Submission
from grader.tables.grade_sheet import GradeSheet, is_grade_sheet
from grader.tables.io import Table, read_table
from grader.tables.notice import Notice
from grader.tables.roster import Roster


def rerun_batch(course: Course, root: Path, unconfined: bool = False) -> tuple[Batch, int]:
    """Run the batch in `root` again, with the export and options of its last run."""
    record = read_record(root)
    if record.inputs is None:
        raise InputError(f"{root} is from version 1, which stored no options. Run `grader batch`.")
    options = BatchOptions(
        path=Path(record.inputs.path),
        output_directory=root,
        only=record.names,
        scores_only=record.inputs.scores_only,
        unconfined=unconfined,
    )
    return run_batch(course, options)


def run_batch(course: Course, options: BatchOptions) -> tuple[Batch, int]:
    """Grade a class. Return the batch and the number of submissions that were not cached."""
    paths, source = BatchPaths(options.output_directory.resolve()), options.path.resolve()
    if source == paths.root or source.is_relative_to(paths.staff):
        raise InputError(f"The results would be written into {source}. Choose another --out.")
    for path in (options.path, *options.earlier):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    try:
        with output.lock_directory(paths, create=True):
            pipeline = _Pipeline(course, options, paths.root)
            with (
                use_language(course.root, pipeline.options.language),
                tempfile.TemporaryDirectory() as staging_directory,
            ):
                return pipeline.run(Path(staging_directory))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"The disk is full, at {error.filename or paths.root}. Finished results are kept: "
            "free some space and run the same command again."
        ) from None


class _Pipeline:
    def __init__(self, course: Course, options: BatchOptions, root: Path) -> None:
        if not options.only and BatchPaths(root).record.exists():
            options = replace(options, only=read_record(root).names)
        self.course, self.root, self.selection = course, root, select(course, options.only)
        exercises, optional = self.selection.exercises, self.selection.optional
        points = {exercise.name: exercise.points for exercise in exercises}
        points |= {name: course.written[name].points for name in self.selection.written}
        self.record = record = BatchRecord(
            course=course.title,
            course_directory=str(course.root),
            names=options.only,
            exercises=[exercise.name for exercise in exercises],
            max_score=round(
                fsum(value for name, value in points.items() if name not in optional), 6
            ),
            max_bonus=round(fsum(value for name, value in points.items() if name in optional), 6),
        )
        self.batch = Batch(root, record)
        previous = output.read_previous_record(self.batch, self.selection.written)
        old_questions = previous.questions if previous else []
        record.questions = [
            build_question(name, course.written[name], name in optional, old_questions)
            for name in self.selection.written
        ]
        self.course = apply_batch_seed(course, previous)
        self.old = old = previous or replace(record, rows=[])
        record.seed = old.seed = self.course.seed or ""
        self.options = options.apply_previous_inputs(old)
        record.policy = str(options.policy.resolve()) if options.policy else old.policy
        record.inputs, record.decision_revision = self.options.build_inputs(), old.decision_revision
        self.intake = Intake(find_default_due(course, options.only))
        self.intake.sheet_columns = self.options.column, self.options.comment_column
        self.notices = self.intake.notices
        self.sheet: GradeSheet | None = None

    def run(self, staging_directory: Path) -> tuple[Batch, int]:
        options, record, batch, old = self.options, self.record, self.batch, self.old
        if record.policy and not batch.policy_path.is_file():
            raise InputError(f"The policy {record.policy} does not exist. Name one with --policy.")
        file_policy = read_policy(batch.policy_path, bool(self.intake.default_due))
        # Until this run finishes, the stored record keeps the old scores for comparison.
        settings = {"format": FORMAT_VERSION, "policy": record.policy, "inputs": record.inputs}
        checkpoint = Batch(self.root, replace(old, finished=False, **settings))
        # Invalid input must be refused before any decision is recorded or any code is graded.
        with open_decisions(checkpoint, dry_run=True) as store:
            revision_before_import = store.get_log_revision()
            import_policy(store, file_policy)
            import_edits(store, batch, read_gradebooks(batch))
            policy = build_policy(store, self.intake.default_due)
        inputs = [options.path, self.root, options.roster, options.sheet, batch.policy_path]
        staff_paths = [p.resolve() for p in (*inputs, *options.earlier) if p and p.exists()]
        collector = AttachmentCollector(staging_directory, requires_code=bool(record.exercises))
        record.versions = collect_versions(self.course, staff_paths)
        if options.no_cache and old.run:
            shutil.rmtree(batch.paths.memos, ignore_errors=True)
        memo: MemoFile[Submission | str] = MemoFile(
            batch.paths.upload_memo, hash_values(record.versions), Submission | str
        )
        matches = self._import_submissions(
            policy, staff_paths, collector if record.questions else None, memo
        )
        checks.check_overrides(batch, file_policy, policy, matches)
        checks.check_version_1_inputs(Batch(self.root, old), options, self.intake)
        checks.check_same_class(Batch(self.root, old), options, matches)
        with open_decisions(checkpoint) as store, store.transaction():
            is_current = store.get_log_revision() == revision_before_import
            queue_notices(store, import_policy(store, file_policy), old.run + 1)
            revision = store.get_log_revision() if is_current else revision_before_import
        self.intake.decision_revision = revision
        memo.save_entries()
        record.run = old.run + 1

        def write_partial_gradebook(summaries: dict[str, GradeSummary]) -> None:
            intake = self._record_grades(matches, summaries)
            Publisher(batch, old, intake).update_gradebook()

        grader = BatchGrader(
            self.course,
            self.selection,
            options,
            checkpoint,
            record.versions,
            policy.drop,
            write_partial_gradebook,
        )
        submissions = {m.student.id: m.submission for m in matches if m.submission}
        grader.grade_submissions(submissions, staff_paths)
        intake = self._record_grades(matches, grader.summaries)
        collector.install_files(batch.paths, intake.rows)
        save_intake(batch.paths, intake)
        Publisher(batch, old, intake).write_output(self.course, options.jobs)
        remove_stale_attachments(batch.paths, record.rows)
        return batch, grader.graded_count

    def _import_submissions(
        self,
        policy: Policy,
        excluded: list[Path],
        collector: AttachmentCollector | None,
        memo: MemoFile[Submission | str],
    ) -> list[MatchedSubmission]:
        options = self.options
        sheet_table = read_table(options.sheet) if options.sheet else None
        roster_table = read_table(options.roster) if options.roster else sheet_table
        self.intake.roster = roster_table
        roster = Roster(roster_table) if roster_table else None
        if sheet_table and roster:
            self._load_sheet(sheet_table, roster)
        with tempfile.TemporaryDirectory() as scratch_directory:
            export = LmsExport(
                self.course,
                roster,
                Path(scratch_directory),
                excluded,
                with_attachments=bool(collector),
            )
            export.scan_uploads(options.path)
            if not export.uploads:
                raise InputError(f"{options.path} contains no submission.")
            if not sheet_table:
                self._detect_sheet(export, roster_table)
            matcher = UploadMatcher(UploadReader(export, collector, memo, options.jobs), policy)
            matches = matcher.match_submissions()
        self.notices += matcher.notices + (export.roster.notices if export.roster else [])
        return matches

    def _load_sheet(self, table: Table, roster: Roster) -> None:
        options = self.options
        self.sheet = GradeSheet(table, roster, options.only, *self.intake.sheet_columns)
        self.intake.sheet, self.intake.roster = table, self.intake.roster or table

    def _detect_sheet(self, export: LmsExport, table: Table | None) -> None:
        """Use the grade sheet in a Sakai export, or else the roster `table` if it is one."""
        try:
            if export.sheet_path:
                table = read_table(export.sheet_path)
                export.roster = export.roster or Roster(table)
                self._load_sheet(table, export.roster)
            elif table and export.roster and (self.options.column or is_grade_sheet(table)):
                self._load_sheet(table, export.roster)
        except InputError as error:
            if self.options.column:
                raise
            self.notices.append(Notice("sheet", "not filled in", str(error)))

    def _record_grades(
        self, matches: list[MatchedSubmission], grades: dict[str, GradeSummary]
    ) -> Intake:
        """Return a copy of the intake, with a row for each match."""
        intake = replace(self.intake, rows=[], matches=[], notices=list(self.notices))
        record, times = self.record, self.sheet.read_submission_times() if self.sheet else {}
        emails = self.sheet.read_emails() if self.sheet else {}
        for match in matches:
            grade = grades.get(match.student.id)
            row = gradebook.build_row(match, grade, times.get(match.student.id))
            intake.rows.append(row)
            email = match.student.email or emails.get(match.student.id, "")
            student = dataclasses.replace(match.student, email=email)
            intake.matches.append(dataclasses.replace(match, student=student, submission=None))
            intake.notices += gradebook.find_notices(row, match, grade)
        if grade := next((grade for grade in grades.values() if grade.exercises), None):
            written = fsum(q.points for q in record.questions if not q.is_optional)
            record.max_score, record.dropped = round(grade.max_score + written, 6), grade.dropped
            record.confinement = grade.confinement
        return intake
