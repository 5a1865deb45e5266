"""Grade one submission: schedule its cases, then assemble the result."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from grader.cases.collection import Case
from grader.course.config import Course, Limits
from grader.course.manifest import Exercise
from grader.course.names import Selection
from grader.errors import InternalError
from grader.grading.catalogue import MistakeCatalogue
from grader.grading.choice import choose_attempts
from grader.grading.debugger import DebugExecutor, Debugger
from grader.grading.diagnosis import Diagnoser
from grader.grading.digest import compute_answer_digest
from grader.grading.executors import WorkerExecutor
from grader.grading.feedback import FeedbackBuilder, build_line, resolve_trace
from grader.grading.reference import ReferenceRuns
from grader.grading.replay import ReplayCache
from grader.grading.result import ChapterResult, ExerciseResult, Line, Result
from grader.grading.runner import CaseRun
from grader.grading.scoring import compute_scores
from grader.grading.timing import TimedClient
from grader.messages import Message, Text, build_message
from grader.protocol.messages import SourceLocation
from grader.sandbox.factory import WorkerFactory
from grader.submission.find import SourceFile, Submission

_MAX_CACHED_ANALYSES = 4096
Runs = dict[str, dict[Case, CaseRun]]  # by exercise name
_Executor = WorkerExecutor | DebugExecutor


class _Options(NamedTuple):
    detail_bytes: int
    debugger: Debugger | None
    rejects_slow: bool


class Grader:
    def __init__(
        self,
        course: Course,
        selection: Selection,
        cases: list[Case],
        factory: WorkerFactory,
        hidden: bool,
        figures: bool,
    ) -> None:
        self.course, self.selection, self.cases = course, selection, cases
        self.factory, self.hidden = factory, hidden
        self.confinement = factory.verify_confinement()
        self.case_ids = [case.id for case in cases]
        self.cases_by_exercise: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self.cases_by_exercise[case.exercise].append(case)
        self.references = ReferenceRuns(course)
        self.catalogue = MistakeCatalogue(self.references, self.cases_by_exercise)
        self.diagnoser = Diagnoser(self.catalogue)
        self._feedback = FeedbackBuilder(self.catalogue, figures)
        self._replay_cache = ReplayCache(course)
        self._analyses: dict[tuple[int, ...], tuple[Text | None, str | None]] = {}
        self.map_parallel = factory.map_parallel

    def grade(
        self,
        submission: Submission,
        student: str,
        exercises: Sequence[Exercise] | None = None,
        *,
        detail_bytes: int = 4000,
        debug_directory: Path | None = None,
        rejects_slow: bool = False,
    ) -> Result:
        """Grade `exercises`, by default the whole selection. Each chapter gets a new worker.

        Arguments over `detail_bytes` are left out of the details. With `debug_directory`, which
        holds the submission's files, the code runs in this process. With `rejects_slow`, a call
        that takes half of its limit raises SlowSubmissionError, to be graded later.
        """
        exercises = exercises or self.selection.exercises
        untested = [e.name for e in exercises if not self.cases_by_exercise[e.name]]
        if untested and self.hidden:
            raise InternalError(f"The course has no case for {', '.join(untested)}.")
        chapters: dict[str, list[Exercise]] = defaultdict(list)
        for exercise in exercises:
            chapters[exercise.chapter].append(exercise)
        debugger = Debugger(debug_directory) if debug_directory else None
        options = _Options(detail_bytes, debugger, rejects_slow)

        def grade_chapter(chapter_id: str) -> ChapterResult:
            is_first = chapter_id == exercises[0].chapter
            return self._grade_chapter(submission, chapters[chapter_id], is_first, options)

        order = list(chapters)
        if self.factory.process_count > 1:
            order.reverse()  # later chapters tend to take longer, and should not finish alone
        results = dict(self.map_parallel(grade_chapter, order))
        ordered, checksum = [results[chapter_id] for chapter_id in chapters], submission.checksum
        return compute_scores(Result(student, ordered, checksum, self.hidden, self.confinement))

    def create_executor(
        self, submission: Submission, limits: Limits | None = None, rejects_slow: bool = False
    ) -> WorkerExecutor:
        """Return an executor that runs single cases on `submission`. The caller closes it."""
        limits = limits or self.course.limits
        if rejects_slow:
            limits = msgspec.structs.replace(limits, call_seconds=limits.call_seconds / 2)
        client = self.factory.create_client(submission, limits)
        return WorkerExecutor(submission, self.course, client, self._replay_cache, rejects_slow)

    def _grade_chapter(
        self, submission: Submission, exercises: list[Exercise], is_first: bool, options: _Options
    ) -> ChapterResult:
        clients: list[TimedClient] = []  # a timeout can also decide which attempt is chosen

        def create_executor(attempt: Submission) -> WorkerExecutor:
            created = self.create_executor(attempt, rejects_slow=options.rejects_slow)
            clients.append(created.client)
            return created

        submission = choose_attempts(submission, exercises, self.cases_by_exercise, create_executor)
        executor: _Executor = create_executor(submission)
        if options.debugger:
            executor = DebugExecutor(submission, self.course, options.debugger)
        runs: Runs = defaultdict(dict)
        with closing(executor):
            # Public cases and notes first, so that no data of a hidden case can appear in them.
            self._run_cases(executor, exercises, False, runs)
            skipped = executor.get_skipped_statements()
            self._run_cases(executor, exercises, True, runs)
        results = []
        for exercise in exercises:
            result = self._build_result(submission, exercise, runs[exercise.name], options)
            result.timeout = _classify_timeout(result, clients)
            results.append(result)
        chapter = self.course.get_chapter(exercises[0].chapter)
        notes = submission.list_notes(chapter.id, [result.id for result in results], is_first)
        notes += self._describe_skipped(submission, exercises, skipped)
        return ChapterResult(chapter.id, chapter.title, results, notes)

    def _build_result(
        self,
        submission: Submission,
        exercise: Exercise,
        runs: dict[Case, CaseRun],
        options: _Options,
    ) -> ExerciseResult:
        diagnosis, answer_digest = self._analyze_runs(exercise, runs)
        return ExerciseResult(
            exercise.name,
            exercise.points,
            exercise.name in self.selection.optional,
            self._feedback.build_results(runs, submission, options.detail_bytes),
            diagnosis,
            _find_definition(submission.files.get(submission.get_module(exercise)), exercise),
            module=submission.chosen.get(exercise.name, ""),
            answer_digest=answer_digest,
        )

    def _analyze_runs(
        self, exercise: Exercise, runs: dict[Case, CaseRun]
    ) -> tuple[Text | None, str | None]:
        """Return the diagnosis and the answer digest, which the same runs always share."""
        if all(run.status in ("passed", "todo") for run in runs.values()):
            return None, None
        key = tuple(run.serial_number for run in runs.values())
        if key not in self._analyses:
            if len(self._analyses) >= _MAX_CACHED_ANALYSES:
                self._analyses.clear()
            digest = compute_answer_digest(exercise, runs)
            self._analyses[key] = self.diagnoser.diagnose(exercise, runs), digest
        return self._analyses[key]

    def _run_cases(
        self, executor: _Executor, exercises: Sequence[Exercise], hidden: bool, runs: Runs
    ) -> None:
        for exercise in exercises:
            executor.start_exercise(exercise)
            for case in self.cases_by_exercise[exercise.name]:
                if case.hidden == hidden:
                    run = self.references.attribute_failure(case, executor.run_case(case))
                    if run.status != "skipped":
                        runs[exercise.name][case] = run

    def _describe_skipped(
        self,
        submission: Submission,
        exercises: list[Exercise],
        skipped: dict[SourceLocation, Message],
    ) -> list[Text]:
        """`exercises` are those of one chapter."""
        notes: list[Text] = []
        modules = submission.files.keys() & map(submission.get_module, exercises)
        chapter_ids = {chapter.id for chapter in self.course.chapters}
        for location, cause in sorted(skipped.items()):
            if location.module in modules or (modules and location.module not in chapter_ids):
                for line in resolve_trace((location,), submission.files):
                    path, number = line.path, line.number
                    notes.append(build_message("case.skipped", path=path, line=number, cause=cause))
        return list(dict.fromkeys(notes))


def _classify_timeout(
    result: ExerciseResult, clients: list[TimedClient]
) -> Literal["confirmed", "doubtful"] | None:
    statuses = {case.status for case in result.cases}
    if statuses <= {"passed", "todo"}:
        return None
    states = {client.get_timeout_state(result.id) for client in clients}
    if "doubtful" in states:
        return "doubtful"
    # A case's own code can time out too.
    return "confirmed" if "confirmed" in states or "timeout" in statuses else None


def _find_definition(file: SourceFile | None, exercise: Exercise) -> Line | None:
    code = {"function": "def ", "class": "class ", "variable": ""}[exercise.kind] + exercise.name
    matches = list(re.finditer(rf"\n{code} *[(:=]", f"\n{file.text}")) if file else []
    if file is None or not matches:
        return None
    return build_line(file, file.text.count("\n", 0, matches[-1].start()) + 1, code)
