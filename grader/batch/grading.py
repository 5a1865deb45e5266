"""Grade a class in parallel. Identical and unchanged submissions reuse cached results."""

import dataclasses
import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from grader.batch.options import BatchOptions
from grader.batch.output import remove_student_files, save_batch
from grader.batch.policy import resolve_dropped_cases
from grader.batch.store import Batch
from grader.batch.summaries import GradeSummary, summarize_result
from grader.batch.versions import hash_values
from grader.catalogs import compute_language_digest
from grader.course.config import Course
from grader.course.names import Selection
from grader.errors import InternalError
from grader.files import write_atomic
from grader.grading.result import ChapterResult, Result
from grader.grading.scoring import drop_cases
from grader.reports.html import PageCache
from grader.reports.writer import write_reports
from grader.submission.model import Submission
from grader.text import sanitize_text, truncate_text

if TYPE_CHECKING:
    from grader.grading.grader import Grader
    from grader.localization.locator import FaultLocator

# Deferral wastes the work done so far, so it stops in a class where most code is slow.
_MAX_DEFERRAL_EXCESS = 4  # of deferred over finished submissions
_Group = dict[str, Submission]  # submissions with identical code, by student ID


@dataclass
class BatchGrader:
    course: Course
    selection: Selection
    options: BatchOptions
    checkpoint: Batch  # saved after the input is validated and before any result is written
    versions: dict[str, str]
    dropped_names: Sequence[str]
    on_deferral: Callable[[dict[str, GradeSummary]], None]  # gets the summaries so far
    summaries: dict[str, GradeSummary] = field(default_factory=dict)  # by student ID
    # Only the reports depend on it, so a new translation rewrites them from cached results.
    language_digest: str = field(default_factory=compute_language_digest)
    graded_count: int = 0  # distinct submissions that were not in the cache
    _locator: "FaultLocator | None" = None
    _page_cache: PageCache | None = None
    _dropped_ids: list[str] = field(default_factory=list)
    _deferral_budget: int = _MAX_DEFERRAL_EXCESS  # each forked process has its own

    def grade_submissions(self, submissions: dict[str, Submission], denied: list[Path]) -> None:
        """Write the reports for `submissions`, keyed by student ID, and fill in `summaries`."""
        if not self.selection.exercises:  # the assignment has only written questions
            self.summaries = dict.fromkeys(submissions, GradeSummary(""))
            save_batch(self.checkpoint)
            return
        exercises = [(e.name, e.name in self.selection.optional) for e in self.selection.exercises]
        confined, pages = not self.options.unconfined, not self.options.scores_only
        switches = confined, pages, self.options.locate_faults
        settings = hash_values(self.versions, exercises, switches, self.course.title)
        pending: dict[str, _Group] = defaultdict(dict)
        keys = set()
        for student, submission in submissions.items():
            keys.add(key := hash_values(settings, _hash_submission(submission)))
            if summary := self._load_cached_grade(key, student, submission):
                self.summaries[student] = summary
            else:
                pending[key][student] = submission
        if pending:
            from grader.grading.session import count_chapter_processes, open_grader

            process_count = min(self.options.jobs, len(pending))
            if len(pending) == 1:
                process_count = count_chapter_processes(self.selection, self.options.jobs)
            with open_grader(
                self.course,
                self.selection,
                confined=confined,
                denied_paths=denied,
                figures=pages,
                process_count=process_count,
            ) as grader:
                self._grade_pending(grader, pending)
        else:
            save_batch(self.checkpoint)
        for path in self.checkpoint.paths.cache.glob("*"):
            if path.stem not in keys:
                path.unlink()

    def _build_summary_key(self, key: str, student: str, submission: Submission) -> str:
        settings = self.dropped_names, self.language_digest, bool(self.selection.written)
        return hash_values(key, student, submission.notes, settings)

    def _load_cached_grade(self, key: str, student: str, code: Submission) -> GradeSummary | None:
        paths = self.checkpoint.paths.locate_student(student)
        required = [paths.scores, paths.result, paths.source]
        if not self.options.scores_only:
            required.append(paths.feedback)
        if not self.options.no_cache and all(map(Path.exists, required)):
            with suppress(FileNotFoundError, msgspec.DecodeError):
                summary = msgspec.json.decode(paths.summary.read_bytes(), type=GradeSummary)
                is_final = not summary.error and not summary.is_provisional
                if is_final and summary.key == self._build_summary_key(key, student, code):
                    return summary
        return None

    def _grade_pending(self, grader: "Grader", pending: dict[str, _Group]) -> None:
        """Grade slow submissions last, so that they delay no other result."""
        from tqdm import tqdm

        if self.options.locate_faults:
            from grader.localization.locator import FaultLocator

            self._locator = FaultLocator(grader)
        self._dropped_ids = resolve_dropped_cases(self.dropped_names, grader.case_ids)
        save_batch(self.checkpoint)
        self._page_cache = PageCache(self.checkpoint.paths.figures)
        tqdm.monitor_interval = 0  # a monitor thread is unsafe with fork
        with tqdm(total=sum(map(len, pending.values())), unit=" students", disable=None) as bar:
            if deferred := self._grade_groups(grader, pending, len(pending) > 1, bar.update):
                students = [student for group in deferred.values() for student in group]
                placeholders = dict.fromkeys(students, GradeSummary("", is_deferred=True))
                self.on_deferral(self.summaries | placeholders)
                names = truncate_text(sanitize_text(", ".join(students)), 200)
                bar.write(f"The gradebook is ready, except for slow code: {names}", sys.stderr)
                self._grade_groups(grader, deferred, False, bar.update)

    def _grade_groups(
        self,
        grader: "Grader",
        groups: dict[str, _Group],
        may_defer: bool,
        report_progress: Callable[[int], object],
    ) -> dict[str, _Group]:
        """Grade `groups` in parallel, and return those that were deferred."""
        outputs = grader.map_parallel(
            lambda key: self._grade_group(grader, key, groups[key], may_defer), list(groups)
        )
        for _, (summaries, was_graded) in outputs:
            self.summaries |= summaries
            self.graded_count += was_graded
            report_progress(len(summaries))
        return {key: group for key, group in groups.items() if group.keys() - self.summaries.keys()}

    def _grade_group(
        self, grader: "Grader", key: str, group: _Group, may_defer: bool
    ) -> tuple[dict[str, GradeSummary], bool]:
        """Return the summaries, which are empty after a deferral, and whether the code was run."""
        from grader.grading.executors import SlowSubmissionError

        rejects_slow = may_defer and self._deferral_budget > 0
        try:
            code = next(iter(group.values()))
            result, was_graded = self._load_or_grade(grader, key, code, rejects_slow)
        except SlowSubmissionError:
            self._deferral_budget -= 1
            return {}, False
        except InternalError as error:
            for student in group:
                remove_student_files(self.checkpoint.paths.locate_student(student))
            return dict.fromkeys(group, GradeSummary("", str(error))), True
        if rejects_slow:
            self._deferral_budget += 1
        write = partial(self._write_student_files, key, result)
        return {student: write(student, code) for student, code in group.items()}, was_graded

    def _load_or_grade(
        self, grader: "Grader", key: str, code: Submission, rejects_slow: bool
    ) -> tuple[Result, bool]:
        """Return the result, and whether it was graded rather than loaded from the cache."""
        path = self.checkpoint.paths.cache / key
        if not self.options.no_cache:
            with suppress(FileNotFoundError, msgspec.DecodeError):
                return msgspec.msgpack.decode(path.read_bytes(), type=Result), False
        code = _anonymize_submission(code)
        result = grader.grade(code, "", rejects_slow=rejects_slow)
        if self._locator:
            self._locator.locate_faults(result, code)
        if not result.has_grader_error and _is_reproducible(result, path.with_suffix(".timeout")):
            write_atomic(path, msgspec.msgpack.encode(result))
        else:
            path.unlink(missing_ok=True)
        return result, True

    def _write_student_files(
        self, key: str, raw: Result, student: str, submission: Submission
    ) -> GradeSummary:
        chapters: list[ChapterResult] = []
        for chapter in raw.chapters:  # notes hold paths, so they are not in the shared result
            names = [exercise.id for exercise in chapter.exercises]
            notes = submission.list_notes(chapter.id, names, is_first=not chapters)
            chapters.append(replace(chapter, notes=notes + chapter.notes))
        result = replace(raw, student=student, chapters=chapters)
        if self._dropped_ids:
            result = drop_cases(result, set(self._dropped_ids))
        summary = replace(
            summarize_result(
                self._build_summary_key(key, student, submission),
                result,
                has_questions=bool(self.selection.written),
            ),
            raw_score=raw.score,
            dropped=self._dropped_ids,
            is_provisional=not (self.checkpoint.paths.cache / key).exists(),
        )
        paths = self.checkpoint.paths.locate_student(student)
        remove_student_files(paths)
        paths.source.mkdir(parents=True, exist_ok=True)
        paths.summary.touch()  # an empty summary marks the directory as ours, but incomplete
        for module, file in submission.files.items():
            (paths.source / f"{module}.py").write_bytes(file.text.encode(errors="replace"))
        if not submission.is_plain or any(file.cells for file in submission.files.values()):
            chosen = {e.id: e.module for e in result.exercises if e.module}
            graded = dataclasses.replace(submission, chosen=chosen)
            paths.submission.write_bytes(msgspec.msgpack.encode(graded))
        write_reports(
            result,
            paths.directory,
            self.course,
            pages=not self.options.scores_only,
            staff_directory=paths.staff_directory,
            page_cache=self._page_cache,
        )
        paths.summary.write_bytes(msgspec.json.encode(summary))
        return summary


def _is_reproducible(result: Result, timeout_path: Path) -> bool:
    """Whether `result` has no timeout, or only confirmed ones that the previous run also had."""
    states = {exercise.timeout for exercise in result.exercises} - {None}
    if states != {"confirmed"}:
        timeout_path.unlink(missing_ok=True)
        return not states
    statuses = hash_values([case.status for e in result.exercises for case in e.cases])
    is_reproduced = timeout_path.exists() and timeout_path.read_text() == statuses
    write_atomic(timeout_path, statuses)
    return is_reproduced


def _anonymize_submission(submission: Submission) -> Submission:
    """Remove the paths, which may contain a name: students with identical code share a result."""
    return dataclasses.replace(submission.anonymize_paths(), notes={})


def _hash_submission(submission: Submission) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(_anonymize_submission(submission))).hexdigest()
