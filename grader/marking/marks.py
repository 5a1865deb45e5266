"""Resolve the decisions in force into each student's marks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.decisions.records import Decision
from grader.decisions.store import DecisionStore
from grader.marking.kinds import (
    APPEAL,
    COMMENT,
    CREDIT,
    MARK,
    MISCONDUCT,
    SAVED_COMMENT,
    Appeal,
    Comment,
    Credit,
    Mark,
    RubricItem,
)
from grader.marking.rubrics import Rubric
from grader.tables.io import normalize_id


@dataclass(frozen=True)
class ResolvedMark:
    mark: Mark
    score: float | None  # None if the question is still unmarked
    items: list[RubricItem]
    decision: Decision


@dataclass
class StudentMarks:
    marks: dict[str, ResolvedMark] = field(default_factory=dict)  # by question
    credits: dict[str, tuple[Credit, Decision]] = field(default_factory=dict)  # by exercise
    comments: list[tuple[Comment, Decision]] = field(default_factory=list)  # with current text
    appeals: list[tuple[Appeal, Decision]] = field(default_factory=list)
    misconduct: Decision | None = None


def load_marks(
    store: DecisionStore, rubrics: Mapping[str, Rubric], student: str | None = None
) -> defaultdict[str, StudentMarks]:
    """Return the marks of `student`, or of everyone, by normalized ID."""
    students: defaultdict[str, StudentMarks] = defaultdict(StudentMarks)

    def get_marks(decision: Decision) -> StudentMarks:
        return students[normalize_id(decision.student)]

    for decision in store.list_current(MARK, student):
        if rubric := rubrics.get(decision.subject):
            mark = decision.decode_value(MARK)
            score, items = rubric.compute_score(mark), rubric.list_items(mark)
            get_marks(decision).marks[decision.subject] = ResolvedMark(mark, score, items, decision)
    for decision in store.list_current(CREDIT, student):
        get_marks(decision).credits[decision.subject] = decision.decode_value(CREDIT), decision
    saved = {d.subject: d.decode_value(SAVED_COMMENT) for d in store.list_current(SAVED_COMMENT)}
    for decision in store.list_current(COMMENT, student):
        comment = decision.decode_value(COMMENT)
        if comment.saved_id in saved:
            comment = replace(comment, text=saved[comment.saved_id].text)
        get_marks(decision).comments.append((comment, decision))
    for decision in store.list_current(APPEAL, student):
        get_marks(decision).appeals.append((decision.decode_value(APPEAL), decision))
    for decision in store.list_current(MISCONDUCT, student):
        if decision.value:
            get_marks(decision).misconduct = decision
    return students


def is_stale(decision: Decision, upload_checksum: str) -> bool:
    """Whether `decision` was made on another upload than the one with `upload_checksum`."""
    return decision.basis != upload_checksum


def compute_credit(credit: Credit, score: float, max_score: float) -> float:
    """Return what `credit` adds to an exercise with `score` out of `max_score`."""
    return round(min(max(score + credit.points, 0.0), max_score) - score, 6) + 0.0
