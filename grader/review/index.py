"""The decision log in memory, updated incrementally so that no request reads the whole class."""

import threading
from collections import Counter
from dataclasses import dataclass

from grader.decisions.records import Decision, Kind
from grader.decisions.store import DecisionStore
from grader.marking.kinds import COMMENT, DEDUCTIVE, MARK, RUBRIC_ITEM, Mark
from grader.marking.rubrics import Question, Rubric, load_rubrics
from grader.tables.io import normalize_id


@dataclass(frozen=True)
class ScoredMark:
    mark: Mark
    score: float | None  # None if the question is still unmarked
    decision: Decision


class DecisionIndex:
    """Readers take no lock, so they must copy a collection before they iterate over it."""

    def __init__(self) -> None:
        self.log: list[Decision] = []
        self.revision = 0  # of the latest decision that every attribute reflects
        self.rubrics: dict[str, Rubric] = {}
        self.marks: dict[str, dict[str, ScoredMark]] = {}  # by question, then by student key
        self.comment_counts: Counter[str] = Counter()  # uses, by saved comment
        self.comment_origins: dict[str, str] = {}  # the first student key, by saved comment
        self.undone_revisions: set[int] = set()
        self._current: dict[str, dict[str, dict[str, Decision]]] = {}  # kind, student, subject
        self._questions: list[Question] | None = None
        self._lock = threading.Lock()

    def update(self, store: DecisionStore, questions: list[Question]) -> None:
        with self._lock:
            added = store.list_log(self.revision)
            for decision in added:
                self._add_decision(decision)
            has_rubric_edit = any(d.kind in (RUBRIC_ITEM.name, DEDUCTIVE.name) for d in added)
            if has_rubric_edit or questions != self._questions:
                rubrics = load_rubrics(store, questions)
                marks: dict[str, dict[str, ScoredMark]] = {name: {} for name in rubrics}
                _score_marks(marks, rubrics, self.list_current(MARK))
                self.rubrics, self.marks, self._questions = rubrics, marks, questions
            else:
                _score_marks(self.marks, self.rubrics, [d for d in added if d.kind == MARK.name])
            if added:
                self.revision = added[-1].revision

    def _add_decision(self, decision: Decision) -> None:
        student_key = normalize_id(decision.student)
        subjects = self._current.setdefault(decision.kind, {}).setdefault(student_key, {})
        if decision.kind == COMMENT.name:
            for item, step in ((subjects.get(decision.subject), -1), (decision, 1)):
                if item and item.value and (saved_id := item.value.get("saved_id")):
                    self.comment_counts[saved_id] += step
                    self.comment_origins.setdefault(saved_id, student_key)
        subjects[decision.subject] = decision
        self.log.append(decision)
        if decision.undone_revision:
            self.undone_revisions.add(decision.undone_revision)

    def get_current(self, kind: Kind, student_key: str = "", subject: str = "") -> Decision | None:
        """Return the decision in force, or None if there is none or it is lifted."""
        decision = self._current.get(kind.name, {}).get(student_key, {}).get(subject)
        return decision if decision and decision.value is not None else None

    def list_current(self, kind: Kind, student_key: str | None = None) -> list[Decision]:
        """Return the decisions in force, for one student or for all, in order of creation."""
        students = self._current.get(kind.name, {})
        groups = list(students.values()) if student_key is None else [students.get(student_key, {})]
        return [d for subjects in groups for d in list(subjects.values()) if d.value is not None]


def _score_marks(
    marks: dict[str, dict[str, ScoredMark]], rubrics: dict[str, Rubric], decisions: list[Decision]
) -> None:
    for decision in decisions:
        if rubric := rubrics.get(decision.subject):
            mark = decision.decode_value(MARK) or Mark()
            scored = ScoredMark(mark, rubric.compute_score(mark), decision)
            marks[decision.subject][normalize_id(decision.student)] = scored
