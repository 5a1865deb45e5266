"""Dispute pages, which show students the hidden cases that they failed."""

from datetime import UTC, datetime
from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.output import remove_pages, write_with_history
from grader.batch.policy import read_policy
from grader.batch.policy_decisions import build_policy, import_policy
from grader.batch.seed import apply_batch_seed
from grader.batch.store import Batch, GradebookRow
from grader.course.config import Course
from grader.course.names import select
from grader.course.translation import Translator, load_translator
from grader.errors import InputError, suggest_names
from grader.files import write_atomic
from grader.grading.result import ExerciseResult
from grader.grading.session import open_grader
from grader.pool import count_cores
from grader.reports.html import get_environment
from grader.reports.translation import translate_exercise
from grader.reports.writer import is_generated_file
from grader.similarity import pairs
from grader.similarity.fingerprints import find_definitions
from grader.source import split_lines
from grader.tables.io import encode_csv, normalize_id, read_table

_MAX_DETAIL_BYTES = 2 << 20
_MIN_SEED_LENGTH = 12


class DisputeWriter:
    def __init__(self, batch: Batch, course: Course, confined: bool) -> None:
        self.batch, self.confined = batch, confined
        self.course = apply_batch_seed(course, batch.record)
        self.record, self.now = batch.record, datetime.now(UTC)
        selected = {name.lower() for name in self.record.names}
        self.assignments = [name for name in course.assignments if name.lower() in selected]

    def write_dispute_page(self, student_id: str, exercise: str) -> Path:
        root, names, key = self.batch.root, self.record.exercises, normalize_id(student_id)
        row = next((row for row in self.record.rows if normalize_id(row.student) == key), None)
        if row is None:
            raise InputError(f"No student in {root} has the id {student_id}.")
        if not row.has_result:
            cause = row.cause or "the score was entered manually."
            raise InputError(f"No code was graded for {row.student}: {cause}")
        name = next((name for name in names if name.lower() == exercise.lower()), None)
        if name is None:
            hint = suggest_names(exercise, names) or f" It has {', '.join(names)}."
            raise InputError(f"{root} has no exercise named {exercise}.{hint}")
        path = self.batch.paths.locate_student(row.student).disputes / f"{name}.html"
        self._write_pages({path: row}, [name], [])
        return path

    def release_pages(self, closed: bool) -> Path:
        """Write a page for every student, without reused exercises. Return the directory."""
        if reason := self.explain_open_status(closed):
            raise InputError(f"Cannot release: {reason}")
        if len(self.course.seed or "") < _MIN_SEED_LENGTH:
            raise InputError(
                "Cannot release: students could recover a short seed from the data. "
                f"Set a seed of at least {_MIN_SEED_LENGTH} characters, and grade into a new --out."
            )
        reused, directory = self.find_reused_exercises(), self.batch.paths.released
        names = [name for name in self.record.exercises if name not in reused]
        if not names:
            assignments = " and ".join(sorted(set(reused.values())))
            raise InputError(f"Cannot release: every exercise is reused in {assignments}.")
        rows = {directory / f"{r.directory_name}.html": r for r in self.record.rows if r.has_result}
        self._write_pages(rows, names, list(reused))
        remove_pages(path for path in directory.glob("*.html") if path not in rows)
        self._write_mail_merge(rows)
        return directory

    def explain_open_status(self, closed: bool) -> str | None:
        """Return why submissions may still arrive, or None. `closed` is the --closed flag."""
        due_times = [self.course.assignments[name].due for name in self.assignments]
        default_due = max(filter(None, due_times), default=None)
        with open_decisions(self.batch, dry_run=True) as store:
            import_policy(store, read_policy(self.batch.policy_path, bool(default_due)))
            policy = build_policy(store, default_due)
        if policy.due and policy.due > self.now:
            return f"the assignment is not due until {policy.due}."
        for student_id, override in policy.students.items():
            if override.due and override.due > self.now:
                return f"{student_id} has an extension until {override.due}."
        if not closed and (policy.late or not policy.due):
            cause = "late work is accepted" if policy.late else "the assignment has no due time"
            return f"{cause}. Add --closed if no more submissions will be accepted."
        return None

    def find_reused_exercises(self) -> dict[str, str]:
        """Map each exercise of the batch to an open assignment that uses the same hidden data."""
        reused: dict[str, str] = {}
        order = list(self.course.assignments)
        for name, assignment in self.course.assignments.items():
            exercises = {exercise.name for exercise in select(self.course, [name]).exercises}
            if assignment.due:
                is_open = assignment.due > self.now
            elif exercises == set(self.record.exercises) and self._is_variant(name):
                is_open = False
            elif self.assignments:
                is_open = order.index(name) > order.index(self.assignments[0])
            else:
                is_open = not exercises <= set(self.record.exercises)
            if is_open and name not in self.assignments:
                reused |= {e: name for e in self.record.exercises if e in exercises}
        return reused

    def _is_variant(self, name: str) -> bool:
        """Whether `name` is the batch's assignment with or without its written questions."""
        return any(f"{name}_full" == own or name == f"{own}_full" for own in self.assignments)

    def _write_pages(
        self, rows: dict[Path, GradebookRow], names: list[str], withheld: list[str]
    ) -> None:
        """Render the stored results. Rerun a submission only to restore truncated details."""
        for path in rows:
            if path.exists() and not is_generated_file(path):
                raise InputError(f"{path} was not written by the grader. Move or delete it.")
        # A changed course may generate data that were not graded and are still secret.
        can_rerun = self.course.compute_digest() == self.record.versions.get("course")
        rerun_paths, rerun_names = [], set()
        for path, row in rows.items():
            results = self._read_results(row, names)
            if can_rerun and (truncated := {r.id for r in results if self._is_truncated(r)}):
                rerun_paths.append(path)
                rerun_names |= truncated
            else:
                write_atomic(path, self._render_page(row, results, withheld))
        if not rerun_paths:
            return

        def rerun_submission(path: Path) -> None:
            row = rows[path]
            results, submission = self._read_results(row, names), self.batch.read_source(row)
            rerun = grader.grade(submission, row.student, detail_bytes=_MAX_DETAIL_BYTES)
            details = {case.id: case.detail for result in rerun.exercises for case in result.cases}
            for case in (case for result in results for case in result.cases):
                old, new = case.detail, details.get(case.id)
                if old and new and str(old.message) == str(new.message):  # the rerun reproduced it
                    old.call, old.answer, old.expected = new.call, new.answer, new.expected
            write_atomic(path, self._render_page(row, results, withheld))

        selection, denied = select(self.course, sorted(rerun_names)), [self.batch.root]
        with open_grader(
            self.course,
            selection,
            confined=self.confined,
            denied_paths=denied,
            figures=False,
            process_count=min(count_cores(), len(rerun_paths)),
        ) as grader:
            list(grader.map_parallel(rerun_submission, rerun_paths))

    def _read_results(self, row: GradebookRow, names: list[str]) -> list[ExerciseResult]:
        return [result for result in self.batch.read_result(row).exercises if result.id in names]

    def _is_truncated(self, result: ExerciseResult) -> bool:
        # Version 1 did not store `is_truncated`, so any of its details may be truncated.
        details = [c.detail for c in result.cases if c.status not in ("passed", "todo")]
        return any(self.record.is_version_1 or d.is_truncated or not d.call for d in details if d)

    def _render_page(
        self, row: GradebookRow, results: list[ExerciseResult], withheld: list[str]
    ) -> str:
        code, functions = self.batch.read_source(row), {}
        listed = {r.id for r in results if r.status != "passed" or len(results) == 1}
        for exercise in self.course.exercises:
            if (name := exercise.name) in listed:
                parts = find_definitions(code, [exercise], ())[name]
                functions[name] = [
                    (code.files[p.module].path, pairs.build_listing(code, p, ())) for p in parts
                ]
        files = {
            file.path: [
                (n, line.rstrip(), False) for n, line in enumerate(split_lines(file.text), 1)
            ]
            for file in code.files.values()
        }
        environment = get_environment(Path(__file__).parent / "templates", pairs.TEMPLATES)
        context = {"functions": functions, "files": files, "withheld": withheld}
        template = environment.get_template("dispute.html")
        translators = {e.name: load_translator(e.chapter) for e in self.course.exercises}
        exercises = [translate_exercise(r, translators.get(r.id, Translator({}))) for r in results]
        title = load_translator().translate(self.record.course)
        return template.render(
            context, title=title, record=self.record, row=row, exercises=exercises
        )

    def _write_mail_merge(self, rows: dict[Path, GradebookRow]) -> None:
        emails = {}
        if self.batch.paths.mail_merge.exists():
            table = read_table(self.batch.paths.mail_merge)
            if (column := table.find_column("email")) is not None:
                emails = {key: cells[column] for key, (_, cells) in table.index_by_id(0).items()}
        records = [
            (row.student, row.name, emails.get(normalize_id(row.student)), str(path.resolve()))
            for path, row in rows.items()
        ]
        data = encode_csv([("student", "name", "email", "attachment"), *records])
        write_with_history(self.batch.root, self.batch.paths.release_mail_merge, data)
