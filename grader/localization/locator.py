"""Add suspect lines to a result. Scores and verdicts are never changed."""

import ast
import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from grader import __version__
from grader.course.manifest import Exercise
from grader.files import write_atomic
from grader.grading.feedback import build_line
from grader.grading.grader import Grader
from grader.grading.result import ExerciseResult, Line, Result, SuspectLine
from grader.localization.client import HarnessClient, SearchAbandoned
from grader.localization.evaluator import MAX_COST, MAX_STEPS, SPARE_STEPS, Evaluator
from grader.localization.evidence import collect_evidence
from grader.localization.program import (
    MAX_PROGRAM_ROWS,
    DefinitionNode,
    build_definition,
    find_definitions,
)
from grader.localization.progress import PASSED
from grader.localization.ranking import MAX_LINES, Suspect, rank_evidence, rank_repairs
from grader.localization.search import Search
from grader.messages import Message, load_templates
from grader.source import get_first_line, split_lines
from grader.submission.find import SourceFile, Submission

_CONTEXT_LINES = 4
_MAX_CACHE_ENTRIES = 2000
_MAX_PROGRAM_CHARACTERS = 40_000
_MIN_PARALLEL_SEARCHES = 4  # starting a process costs about as much as a search
_Definitions = list[tuple[str, DefinitionNode]]


class FaultLocator:
    def __init__(
        self,
        grader: Grader,
        cache_path: Path | None = None,
        is_cancelled: Callable[[], bool] = lambda: False,
        process_count: int | None = None,
    ) -> None:
        """`cache_path` keeps the findings between runs. `is_cancelled` is polled in a search.

        Up to `process_count` exercises are searched at once; the default is the grader's count.
        """
        self._process_count = process_count
        self.grader, self.cache_path, self.is_cancelled = grader, cache_path, is_cancelled
        self._exercises = {exercise.name: exercise for exercise in grader.course.exercises}
        self._course_digest = b""
        # Each line is relative to its definition, so that edits above it keep the entry valid.
        self._cache: dict[str, list[Suspect]] = {}
        if cache_path:
            with suppress(OSError, msgspec.DecodeError):
                self._cache = msgspec.json.decode(
                    cache_path.read_bytes(), type=dict[str, list[Suspect]]
                )

    def locate_faults(
        self, result: Result, submission: Submission, only: Sequence[ExerciseResult] = ()
    ) -> None:
        """Set `suspect_lines` of each exercise in `result`, or of those in `only`."""

        def search_exercise(outcome: ExerciseResult) -> list[SuspectLine]:
            # Code that is nested too deeply to rewrite gets no lines.
            with suppress(SearchAbandoned, RecursionError, SyntaxError):
                return self._locate_fault(self._exercises[outcome.id], outcome, submission)
            return []

        known_keys = list(self._cache)
        outcomes = list(filter(self._is_searchable, only or result.exercises))
        # What another process finds would not reach the cache.
        if self.cache_path or len(outcomes) < _MIN_PARALLEL_SEARCHES:
            searches = [(outcome, search_exercise(outcome)) for outcome in outcomes]
        else:
            searches = list(
                self.grader.map_parallel(search_exercise, outcomes, self._process_count)
            )
        for outcome, suspect_lines in searches:
            outcome.suspect_lines = suspect_lines
        if self.cache_path and list(self._cache) != known_keys:
            recent = dict(list(self._cache.items())[-_MAX_CACHE_ENTRIES:])
            write_atomic(self.cache_path, msgspec.json.encode(recent))

    def _is_searchable(self, outcome: ExerciseResult) -> bool:
        # To say which line of a multiple-choice answer is wrong would give the answer away.
        if outcome.status not in ("partial", "failed") or self._exercises[outcome.id].choice:
            return False
        open_ended = {c.id for c in self.grader.cases_by_exercise[outcome.id] if c.open_ended}
        return any(case.status != "passed" and case.id not in open_ended for case in outcome.cases)

    def _locate_fault(
        self, exercise: Exercise, outcome: ExerciseResult, submission: Submission
    ) -> list[SuspectLine]:
        module = outcome.module or submission.get_module(exercise)
        definitions, others = find_definitions(submission, module, exercise.name)
        if not definitions:
            details = [case.detail for case in outcome.cases if case.status == "failed"]
            lines = [detail.trace[-1] for detail in details if detail and detail.trace]
            return [SuspectLine(line, Message("fault.definition")) for line in lines[:1]]
        listings = [_list_lines(submission.files[name], node) for name, node in definitions]
        code = ["\n".join(line.code for line in listing) for listing in listings]
        if sum(map(len, code)) > _MAX_PROGRAM_CHARACTERS:
            return []
        key = self._compute_key(outcome, [*code, *map(ast.dump, others)])
        if key not in self._cache:
            first_lines = [get_first_line(node) for _, node in definitions]
            self._cache[key] = [
                suspect._replace(line=suspect.line - first_lines[suspect.definition])
                for suspect in self._search(outcome, submission, module, definitions)
            ]
        suspects = []
        for index, offset, kind in self._cache[key]:
            # The cache file may have been edited.
            if index in range(len(listings)) and offset in range(len(listings[index])):
                listing, reason = listings[index], Message(f"fault.{kind}")
                context = listing[max(offset - _CONTEXT_LINES, 0) : offset + _CONTEXT_LINES + 1]
                if reason.code in load_templates():
                    suspects.append(SuspectLine(listing[offset], reason, tuple(context)))
        return suspects[:MAX_LINES]

    def _search(
        self,
        outcome: ExerciseResult,
        submission: Submission,
        module: str,
        definitions: _Definitions,
    ) -> list[Suspect]:
        program = tuple(build_definition(name, node) for name, node in definitions)
        if sum(len(definition.rows) for definition in program) > MAX_PROGRAM_ROWS:
            return []
        statuses = {case.id: case.status for case in outcome.cases}
        client = HarnessClient(self.grader, submission, module, self.is_cancelled)
        with closing(client):
            client.program, evaluator = program, Evaluator(client)
            baselines = [
                evaluator.run_baseline(
                    case, SPARE_STEPS if statuses[case.id] == "timeout" else MAX_STEPS
                )
                for case in self.grader.cases_by_exercise[outcome.id]
                if case.id in statuses
            ]
            # A case that the search cannot reproduce is no evidence.
            baselines = [
                baseline
                for baseline in baselines
                if (baseline.progress.stage == PASSED) == (statuses[baseline.case.id] == "passed")
            ]
            if all(baseline.progress.stage == PASSED for baseline in baselines):
                return []
            search = Search(evaluator, program, baselines)
            if repairs := search.find_repairs().repairs:
                return rank_repairs(repairs)
            is_complete = evaluator.cost < MAX_COST
            return rank_evidence(collect_evidence(search), is_complete)

    def _compute_key(self, outcome: ExerciseResult, code: list[str]) -> str:
        if self.cache_path and not self._course_digest:
            paths = sorted((self.grader.course.root / "tests" / "public").rglob("*.py"))
            contents = [__version__.encode(), *(path.read_bytes() for path in paths)]
            self._course_digest = hashlib.sha256(b"\0".join(contents)).digest()
        # The answers cover any code that a case reaches, but the exercise does not name.
        runs = [(c.id, c.status, c.detail and c.detail.answer) for c in outcome.cases]
        return hashlib.sha256(self._course_digest + ascii([runs, code]).encode()).hexdigest()[:32]


def _list_lines(file: SourceFile, node: DefinitionNode) -> list[Line]:
    first = get_first_line(node)
    texts = split_lines(file.text)[first - 1 : node.end_lineno]
    return [build_line(file, number, text.rstrip()) for number, text in enumerate(texts, first)]
