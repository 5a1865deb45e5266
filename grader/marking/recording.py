"""Validate and record marks. Each function raises InputError or ConflictError."""

from grader.decisions.records import Attribution, Decision, Key
from grader.decisions.store import DecisionStore
from grader.errors import InputError
from grader.marking.kinds import DEDUCTIVE, MARK, Mark, RubricItem, build_item_key
from grader.marking.rubrics import Rubric, has_only_deductions


def record_mark(
    store: DecisionStore,
    rubric: Rubric,
    student: str,
    mark: Mark | None,
    attribution: Attribution,
    expected_revision: int,
) -> Decision:
    """Record `mark`, or lift it if None. `attribution.basis` is the upload's checksum."""
    question = rubric.question
    if mark and mark.points is not None and not 0 <= mark.points <= question.points:
        raise InputError(
            f"{mark.points:g} is out of range: {question.name} has 0 to {question.points:g} points."
        )
    if mark and (unknown := [key for key in mark.items if not rubric.get_item(key)]):
        raise InputError(f"The rubric of {question.name} has no item {unknown[0]!r}.")
    key = Key(MARK, student, question.name)
    return store.record_decision(key, mark, attribution, expected_revision)


def record_rubric_item(
    store: DecisionStore,
    rubric: Rubric,
    item_id: str,
    item: RubricItem,
    attribution: Attribution,
    expected_revision: int,
) -> Decision:
    """Add, edit or delete an item. The first one with points sets whether the rubric deducts."""
    question = rubric.question
    if not abs(item.points) <= question.points:
        raise InputError(
            f"{item.points:g} is out of range: {question.name} has {question.points:g} points."
        )
    with store.transaction():
        mode_key = Key(DEDUCTIVE, "", question.name)
        is_first = not any(other.points for other in rubric.items.values())
        if item.points and is_first and not store.get_latest(mode_key):
            # Stored, so that a later item of the other sign cannot invert every mark.
            store.record_decision(mode_key, has_only_deductions([item]), attribution, 0)
        key = build_item_key(question.name, item_id)
        return store.record_decision(key, item, attribution, expected_revision)
