"""The rubric of a written question: course.toml's entries, overlaid with markers' edits."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import fsum

import msgspec

from grader.course.written import WrittenQuestion
from grader.decisions.store import DecisionStore
from grader.marking.kinds import DEDUCTIVE, RUBRIC_ITEM, Mark, RubricItem


class Question(msgspec.Struct, frozen=True, omit_defaults=True):
    """A written question as a batch stores it."""

    name: str
    title: str
    points: float
    is_optional: bool = False
    items: dict[str, RubricItem] = {}  # course.toml's, by ID
    retired_items: dict[str, RubricItem] = {}  # no longer in course.toml, but marks may use them


@dataclass(frozen=True)
class Rubric:
    question: Question
    items: dict[str, RubricItem]  # by ID, in display order, without deleted ones
    is_deductive: bool

    def get_item(self, item_id: str) -> RubricItem | None:
        return self.items.get(item_id) or self.question.retired_items.get(item_id)

    def list_items(self, mark: Mark) -> list[RubricItem]:
        """Return the items that count in `mark`."""
        return [item for key in dict.fromkeys(mark.items) if (item := self.get_item(key))]

    def compute_score(self, mark: Mark) -> float | None:
        """Return the points of `mark`, from 0 to the maximum, or None if it is unmarked."""
        max_score = self.question.points
        if mark.points is not None:  # it exceeds the maximum only if that was lowered since
            return mark.points if mark.points <= max_score else None
        if not (items := self.list_items(mark)):
            return None
        start = max_score if self.is_deductive else 0.0
        return round(min(max(start + fsum(item.points for item in items), 0.0), max_score), 6)


def build_question(
    name: str, written: WrittenQuestion, is_optional: bool, previous: Iterable[Question] = ()
) -> Question:
    """Convert `written`. Items that it no longer has are kept from its `previous` version."""
    items = {entry.key: RubricItem(entry.text, entry.points) for entry in written.rubric}
    old_items: dict[str, RubricItem] = {}
    for question in previous:
        if question.name == name:
            old_items = question.retired_items | question.items
    retired = {key: item for key, item in old_items.items() if key not in items}
    return Question(name, written.title, written.points, is_optional, items, retired)


def load_rubrics(store: DecisionStore, questions: Iterable[Question]) -> dict[str, Rubric]:
    """Return the rubric in force for each of `questions`, by name."""
    edits = store.list_current(RUBRIC_ITEM, student="")
    edits.sort(key=lambda edit: _get_first_revision(store, edit.revision))
    modes = {d.subject: d.value for d in store.list_current(DEDUCTIVE, student="")}
    rubrics = {}
    for question in questions:
        items, retired = dict(question.items), dict(question.retired_items)
        for edit in edits:
            name, _, item_id = edit.subject.partition("/")
            if name == question.name:
                items[item_id] = edit.decode_value(RUBRIC_ITEM)
                retired.pop(item_id, None)
        items = {key: item for key, item in items.items() if not item.is_deleted}
        default_mode = has_only_deductions((question.items or retired or items).values())
        current = msgspec.structs.replace(question, retired_items=retired)
        rubrics[question.name] = Rubric(current, items, modes.get(question.name, default_mode))
    return rubrics


def has_only_deductions(items: Collection[RubricItem]) -> bool:
    """A single item of 0 points, such as "Blank", does not make a rubric deductive."""
    return any(item.points < 0 for item in items) and all(item.points <= 0 for item in items)


def _get_first_revision(store: DecisionStore, revision: int) -> int:
    """Return the revision that created an item, so that editing it does not move it."""
    while (decision := store.get_decision(revision)) and decision.previous_revision:
        revision = decision.previous_revision
    return revision
