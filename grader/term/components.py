"""Load the components of a term total: gradebooks, external score columns and the plan."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec

from grader.batch.decisions import open_decisions
from grader.batch.gradebook_edits import import_edits, read_gradebooks
from grader.batch.manual_scores import SCORE, parse_manual_score
from grader.batch.row_revisions import NOTE
from grader.batch.store import Batch
from grader.course.config import Course, Positive
from grader.errors import InputError, suggest_names
from grader.files import load_toml
from grader.tables.io import normalize_id, read_table
from grader.tables.roster import Roster, Student
from grader.tables.scores import MISSING, UNGRADED, Score
from grader.text import sanitize_text

Weight = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
GRADER_ERROR, UNMATCHED, NOT_LISTED = "grader error", "unmatched upload", "not listed"  # statuses


class Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    max_score: Positive = msgspec.field(name="out_of")
    weight: Weight
    header: str | None = None


class Plan(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    weights: dict[str, Weight] = {}
    columns: dict[str, Column] = {}
    students: dict[str, dict[str, Score]] = {}
    bands: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1000)]] = {}  # minimum percentages


@dataclass
class Component:
    name: str
    weight: float
    max_score: float
    is_gradebook: bool
    students: dict[str, Student] = field(default_factory=dict)  # by normalized ID
    scores: dict[str, Score] = field(default_factory=dict)  # by normalized ID
    warnings: list[str] = field(default_factory=list)
    misconduct_ids: set[str] = field(default_factory=set)  # normalized


def read_plan(path: Path | None) -> Plan:
    return load_toml(path, Plan) if path else Plan()


def read_components(batches: Sequence[Batch], course: Course, path: Path | None) -> list[Component]:
    """Read the gradebooks of `batches`, and apply the plan in `path`."""
    plan, directory = read_plan(path), path.parent if path else Path()
    components = [_read_gradebook(batch, course) for batch in batches]
    components += [_read_column(name, column, directory) for name, column in plan.columns.items()]
    for name, count in Counter(component.name.lower() for component in components).items():
        if count > 1:
            raise InputError(f"The component {name} is given {count} times; it may count once.")

    def get_component(name: str) -> Component:
        if component := next((c for c in components if c.name.lower() == name.lower()), None):
            return component
        hint = suggest_names(name, (component.name for component in components))
        raise InputError(f"{path} names {name}, which is not a gradebook or column.{hint}")

    for name, weight in plan.weights.items():
        get_component(name).weight = weight
    if not any(component.weight for component in components):
        raise InputError("Every weight is 0; at least one must be positive.")
    known_ids, seen_ids = {key for c in components for key in c.students}, set()
    for student_id, scores in plan.students.items():
        if (key := normalize_id(student_id)) not in known_ids:
            raise InputError(
                f"{path} names student {student_id}, who is in no gradebook or column."
            )
        if key in seen_ids:
            raise InputError(f"{path} names student {student_id} twice.")
        seen_ids.add(key)
        for name, score in scores.items():
            component, location = get_component(name), f"{path}, student {student_id}"
            component.scores[key] = parse_manual_score(str(score), component.max_score, location)
            if key in component.misconduct_ids:
                raise InputError(
                    f"{location}: {name} is a zero for misconduct. "
                    "Lift that decision, or remove this entry."
                )
    return components


def _read_gradebook(batch: Batch, course: Course) -> Component:
    """Read the recorded scores, and the edits since. The batch directory is not modified."""
    record = batch.record
    weights = {name.lower(): assignment.weight for name, assignment in course.assignments.items()}
    weight = sum(weights.get(name.lower(), 1) for name in record.names) if record.names else 1
    name = "+".join(record.names) or batch.root.resolve().name
    if not record.max_score:
        raise InputError(f"{batch.root} has a max_score of 0, so it cannot count in a total.")
    component = Component(name, weight, record.max_score, is_gradebook=True)
    for row in record.rows:
        key = normalize_id(row.student)
        component.students[key] = Student(row.student, row.name)
        component.scores[key] = row.status.replace("_", " ") if row.score is None else row.score
    _apply_new_decisions(component, batch)
    for row in record.rows:
        key = normalize_id(row.student)
        if row.has_misconduct:  # it overrides a score that was typed since
            component.scores[key] = 0.0
            component.misconduct_ids.add(key)
        if row.has_unmatched_upload and component.scores.get(key) == MISSING:
            component.scores[key] = UNMATCHED
    labels = [n.subject for n in record.notices if n.kind in ("unmatched", "ambiguous")]
    # Students choose these labels; repr escapes any control characters.
    component.warnings += [f"Unmatched upload; assign it in the policy: {s!r}" for s in labels]
    return component


def _apply_new_decisions(component: Component, batch: Batch) -> None:
    """Apply the scores that were entered since the last run."""
    with open_decisions(batch, dry_run=True) as store:
        notices = import_edits(store, batch, read_gradebooks(batch))
        decisions = store.list_log(batch.record.decision_revision)
    component.warnings += [sanitize_text(notice.text, " ") for notice in notices]
    for decision in decisions:
        if decision.kind == SCORE.name and decision.source != "migration":
            key, score = normalize_id(decision.student), decision.decode_value(SCORE)
            component.students.setdefault(key, Student(decision.student))
            component.scores[key] = UNGRADED if score is None else score
        elif decision.kind != NOTE.name and decision.source not in ("migration", "policy"):
            raise InputError(
                f"The gradebook in {batch.root} is older than a decision by "
                f"{decision.format_attribution()}. Run `grader batch` again."
            )


def _read_column(name: str, column: Column, directory: Path) -> Component:
    table, max_score = read_table(directory / column.file), column.max_score
    index, roster = table.require_column(column.header or name), Roster(table)
    component = Component(name, column.weight, max_score, is_gradebook=False)
    students = roster.match_rows(table)
    component.warnings = [f"{notice.subject}: {notice.text}" for notice in roster.notices]
    for number, cells in table.iter_records():
        if student := students.get(number):
            key, location = normalize_id(student.id), f"{table.path}, row {number}"
            score = parse_manual_score(cells[index], max_score, location)
            component.students[key], component.scores[key] = student, score
    highest = max((s for s in component.scores.values() if isinstance(s, float)), default=0)
    if 0 < highest <= 1 and max_score >= 10:  # a workbook stores 85% as 0.85
        raise InputError(f"{table.path} has no {name} score above 1. For percentages, out_of is 1.")
    return component
