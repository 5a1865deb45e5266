"""The answers of known mistakes and of the reference: computed, or read from a handout."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import msgspec

from grader.cases.collection import Case
from grader.cases.local import LocalConnection, connect_reference
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.course.mistakes import Mistake, Solution, build_solution, read_mistakes
from grader.grading.answers import Answers, AnswerSource, record_answers
from grader.grading.reference import ReferenceRuns
from grader.grading.runner import CaseRun, run_case
from grader.grading.variants import build_variant, combine_mistakes, list_substitutions
from grader.pool import count_cores, map_parallel

MISTAKE_RECORDS = "mistakes.json"  # replaces reference/mistakes/ in a handout
_DERIVED, _REFERENCE = ":derived", ":reference"  # suffixes of an exercise's keys in that file
_DERIVED_SECONDS = 1  # no author has checked that a derived mistake terminates
_Builder = Callable[[], Solution | None]


class MistakeRecord(msgspec.Struct, omit_defaults=True):
    hint: str
    cases: dict[str, Answers]
    other_hints: tuple[str, ...] = ()

    def get_answers(self, case: Case) -> Answers | None:
        return self.cases.get(case.id)


class Candidate(NamedTuple):
    """A wrong solution to compare with. A pair of mistakes has two hints."""

    hints: tuple[str, ...]
    get_answers: AnswerSource


class MistakeCatalogue:
    """Nothing is loaded or run before it is needed, and nothing twice."""

    def __init__(self, references: ReferenceRuns, cases: dict[str, list[Case]]) -> None:
        self.course, self.references, self.cases = references.course, references, cases
        self.list_mistakes = cache(self._load_mistakes)
        self.list_derived = cache(self._load_derived)
        self.get_reference = cache(self._load_reference)
        self._get_chapter_mistakes = cache(partial(read_mistakes, self.course))
        self._get_records = cache(self._read_records)

    def encode_records(self) -> bytes:
        """Return the answers to `self.cases`, as the contents of MISTAKE_RECORDS."""
        exercises = [e for e in self.course.exercises if self.cases.get(e.name)]
        # Later exercises tend to be slower, so they start first.
        outputs = map_parallel(self._record_exercise, exercises[::-1], count_cores())
        by_name = {exercise.name: records for exercise, records in outputs}
        ordered = (item for exercise in exercises for item in by_name[exercise.name].items())
        return msgspec.json.encode(dict(ordered))

    def _record_exercise(self, exercise: Exercise) -> dict[str, list[MistakeRecord]]:
        cases = self.cases[exercise.name]
        # A hint that no public case can give would reveal a hidden one.
        mistakes = list(_record_failing(self.list_mistakes(exercise), cases))
        hints = {mistake.hint for mistake in mistakes}
        derived = [c for c in self.list_derived(exercise) if hints.issuperset(c.hints)]
        reference = Candidate(("",), self.get_reference(exercise))
        return {
            exercise.name: mistakes,
            exercise.name + _DERIVED: list(_record_failing(derived, cases)),
            exercise.name + _REFERENCE: [_build_record(reference, cases)],
        }

    def _read_records(self) -> dict[str, msgspec.Raw]:
        path = self.course.root / MISTAKE_RECORDS
        if not path.exists():
            return {}
        return msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])

    def _decode_records(self, key: str) -> list[Candidate]:
        records = msgspec.json.decode(self._get_records().get(key, b"[]"), type=list[MistakeRecord])
        return [Candidate((r.hint, *r.other_hints), r.get_answers) for r in records]

    def _select_mistakes(self, exercise: Exercise) -> list[Mistake]:
        mistakes = self._get_chapter_mistakes(exercise.chapter)
        return [mistake for mistake in mistakes if mistake.exercise == exercise.name]

    def _load_reference(self, exercise: Exercise) -> AnswerSource:
        if self.course.has_reference:
            return cache(lambda case: _record_safely(self.references.get_run(case), "", True))
        records = self._decode_records(exercise.name + _REFERENCE)
        return records[0].get_answers if records else lambda case: None

    def _load_mistakes(self, exercise: Exercise) -> list[Candidate]:
        if not self.course.has_reference:
            return self._decode_records(exercise.name)
        return [
            Candidate((mistake.hint,), self._create_runner(mistake, exercise.chapter))
            for mistake in self._select_mistakes(exercise)
        ]

    def _load_derived(self, exercise: Exercise) -> list[Candidate]:
        """Return each mistake under each equivalent library call, and each pair of mistakes."""
        if not self.course.has_reference:
            return self._decode_records(exercise.name + _DERIVED)
        if exercise.has_fixed_answer:
            return []
        source = self.course.read_reference(exercise.chapter)
        mistakes = self._select_mistakes(exercise)
        derived: list[tuple[tuple[str, ...], _Builder]] = []
        for substitution in list_substitutions(source, exercise.name):
            build = partial(build_variant, source, substitution)
            run_correct = self._create_derived_runner(
                exercise, partial(build, Mistake(exercise.name, "", ""))
            )
            # A substitution that the cases reject is a mistake of its own.
            answers = map(run_correct, self.cases[exercise.name])
            if all(answer and answer.passed for answer in answers):
                derived += [
                    ((m.hint,), partial(build, m)) for m in mistakes if not m.has_replacement
                ]
        derived += [
            ((first.hint, second.hint), partial(combine_mistakes, source, first, second))
            for first, second in combinations(mistakes, 2)
            if first.hint != second.hint
        ]
        return [
            Candidate(hints, self._create_derived_runner(exercise, build))
            for hints, build in derived
        ]

    def _create_runner(self, mistake: Mistake, chapter: str) -> AnswerSource:
        connect = cache(lambda: connect_mistake(self.course, mistake, chapter))
        return cache(
            lambda case: _record_safely(run_case(case, self.course, connect()), mistake.exercise)
        )

    def _create_derived_runner(self, exercise: Exercise, build: _Builder) -> AnswerSource:
        get_solution = cache(build)
        limits = msgspec.structs.replace(self.course.limits, exercise_seconds=_DERIVED_SECONDS)
        course = replace(self.course, limits=limits)

        @cache
        def get_answers(case: Case) -> Answers | None:
            if (solution := get_solution()) is None:
                return None
            run = run_case(case, course, connect_reference(course, **solution))
            if run.status == "timeout":
                return None
            # A right answer is no evidence for a derived mistake, and would enlarge a handout.
            return Answers(True, []) if run.status == "passed" else _record_safely(run)

        return get_answers


def connect_mistake(course: Course, mistake: Mistake, chapter: str) -> LocalConnection:
    return connect_reference(course, **build_solution(mistake, course.read_reference(chapter)))


def _record_safely(run: CaseRun, mistaken: str = "", with_arguments: bool = False) -> Answers:
    """Keep only the verdict if `run` got a fixed answer of any exercise other than `mistaken`."""
    if any(call.exercise.has_fixed_answer and call.exercise.name != mistaken for call in run.calls):
        return Answers(run.status == "passed", [])
    return record_answers(run, with_arguments)


def _build_record(candidate: Candidate, cases: list[Case]) -> MistakeRecord:
    """Stop at the first case without answers, since the candidate can then never match."""
    answers = {}
    for case in cases:
        if (answer := candidate.get_answers(case)) is None:
            return MistakeRecord(candidate.hints[0], {})
        answers[case.id] = answer
    return MistakeRecord(candidate.hints[0], answers, candidate.hints[1:])


def _record_failing(candidates: list[Candidate], cases: list[Case]) -> Iterator[MistakeRecord]:
    for candidate in candidates:
        record = _build_record(candidate, cases)
        if not all(answer.passed for answer in record.cases.values()):
            yield record
