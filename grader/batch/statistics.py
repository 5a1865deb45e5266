"""How the class did on each exercise and each case."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial

import msgspec

from grader.batch.memo import MemoFile, get_file_identity
from grader.batch.store import Batch, GradebookRow
from grader.batch.versions import hash_values
from grader.catalogs import compute_language_digest
from grader.reports.summary import get_headline
from grader.reports.translation import translate_result

_MIN_FAILURE_RATE, _MIN_FAILURE_COUNT = 0.8, 3  # a case that reaches both may be unfair
_MAX_COLUMNS = 14  # with more exercises, the table has one column per chapter


class ExerciseOutcome(msgspec.Struct, array_like=True, gc=False):
    """An exercise's result without the details of its cases, in the active language."""

    name: str
    chapter: str
    optional: bool
    status: str
    score: float
    max_score: float
    diagnosis: str
    answer_digest: str | None
    headline: str = ""  # one line on the first failure; empty unless a case failed
    failed_cases: tuple[tuple[str, str], ...] = ()  # (ID, title)


def _read_outcomes(batch: Batch, row: GradebookRow) -> list[ExerciseOutcome]:
    outcomes = []
    for chapter in translate_result(batch.read_result(row)).chapters:
        for result in chapter.exercises:
            outcome = ExerciseOutcome(
                name=result.id,
                chapter=chapter.id,
                optional=result.optional,
                status=result.status,
                score=result.score,
                max_score=result.max_score,
                diagnosis=str(result.diagnosis or ""),
                answer_digest=result.answer_digest,
            )
            if result.status in ("partial", "failed"):
                failed = [case for case in result.cases if case.status != "passed"]
                outcome.failed_cases = tuple((case.id, case.title) for case in failed)
                if result.answer_digest:
                    outcome.headline = get_headline(result).partition("\n")[0]
            outcomes.append(outcome)
    return outcomes


def _load_class_outcomes(batch: Batch, process_count: int) -> dict[int, list[ExerciseOutcome]]:
    """Return the outcomes by row index. A row with only a typed score has none."""
    rows = {
        index: row
        for index, row in enumerate(batch.record.rows)
        if row.status in ("graded", "pending") and row.exercises
    }
    version = hash_values(batch.record.versions, compute_language_digest())
    memo: MemoFile[list[ExerciseOutcome]] = MemoFile(
        batch.paths.outcome_memo, version, list[ExerciseOutcome]
    )
    keys = [
        f"{row.directory_name}/{get_file_identity(batch.paths.locate_student(row.student).result)}"
        for row in rows.values()
    ]
    read_row = partial(_read_outcomes, batch)
    outcomes = memo.map_items(read_row, list(rows.values()), keys, process_count)
    memo.save_entries()
    return dict(zip(rows, outcomes, strict=True))


@dataclass
class ExerciseStatistics:
    name: str
    chapter: str
    optional: bool
    statuses: Counter[str] = field(default_factory=Counter)
    score: float = 0.0
    max_score: float = 0.0

    @property
    def score_fraction(self) -> float:
        return self.score / self.max_score if self.max_score else 1.0

    @property
    def attempt_count(self) -> int:
        return self.statuses.total() - self.statuses["todo"]


@dataclass
class AnswerGroup:
    """Students who give the same wrong answers to an exercise, and get no diagnosis."""

    exercise: str
    headline: str  # the first failure of the first student
    row_indices: list[int] = field(default_factory=list)


class ClassStatistics:
    def __init__(self, batch: Batch, process_count: int) -> None:
        self.exercises: dict[str, ExerciseStatistics] = {}
        self._mistakes: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._answer_groups: dict[tuple[str, str], AnswerGroup] = {}  # by exercise and digest
        self._failures: Counter[tuple[str, str, str]] = Counter()
        for row_index, outcomes in _load_class_outcomes(batch, process_count).items():
            for outcome in outcomes:
                self._add_outcome(row_index, outcome)
        self.columns: dict[str, list[str]] = defaultdict(list)  # header -> exercise names
        for name, statistics in self.exercises.items():
            header = name if len(self.exercises) <= _MAX_COLUMNS else statistics.chapter
            self.columns[header].append(name)

    def _add_outcome(self, row_index: int, outcome: ExerciseOutcome) -> None:
        name = outcome.name
        if name not in self.exercises:
            self.exercises[name] = ExerciseStatistics(name, outcome.chapter, outcome.optional)
        statistics = self.exercises[name]
        statistics.statuses[outcome.status] += 1
        statistics.score += outcome.score
        statistics.max_score += outcome.max_score
        if outcome.diagnosis:
            self._mistakes[name, outcome.diagnosis].append(row_index)
        elif outcome.answer_digest and outcome.failed_cases:
            group = AnswerGroup(name, outcome.headline)
            group = self._answer_groups.setdefault((name, outcome.answer_digest), group)
            group.row_indices.append(row_index)
        for case_id, title in outcome.failed_cases:
            self._failures[name, case_id, title] += 1

    def list_mistakes(self) -> list[tuple[tuple[str, str], list[int]]]:
        """Return ((exercise, diagnosis), row indices), most frequent first."""
        return sorted(self._mistakes.items(), key=lambda item: -len(item[1]))

    def list_answer_groups(self) -> list[AnswerGroup]:
        """Return the groups of at least two students, largest first."""
        groups = [group for group in self._answer_groups.values() if len(group.row_indices) > 1]
        return sorted(groups, key=lambda group: -len(group.row_indices))

    def list_suspect_cases(self) -> list[tuple[tuple[str, str, str], int]]:
        """Return ((exercise, case ID, title), failure count) for cases that most attempts fail."""
        return [
            (case, count)
            for case, count in self._failures.most_common()
            if count >= _MIN_FAILURE_COUNT
            and count >= _MIN_FAILURE_RATE * self.exercises[case[0]].attempt_count
        ]

    def sum_column(self, row: GradebookRow, header: str) -> float:
        return sum(row.exercises[name] for name in self.columns[header])
