"""Weighted term totals. An unknown score never counts as zero."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import fsum
from pathlib import Path

from grader.batch.output import write_with_history
from grader.errors import InputError
from grader.tables.io import normalize_id, read_table
from grader.tables.roster import Roster, Student
from grader.tables.scores import EXCUSED, MISSING, Score
from grader.tables.writing import get_table_encoder
from grader.term.components import NOT_LISTED, Component

_HEADER = ("student", "name", "total", "status", "so_far")
WeightedScore = tuple[float, float]  # fraction of the maximum score, weight


@dataclass(frozen=True)
class Total:
    student: Student
    scores: list[Score]  # one per component
    percent: float | None  # over the resolved components
    unresolved: dict[str, str]  # component name -> status
    notes: list[str]

    @property
    def is_final(self) -> bool:
        return self.percent is not None and not self.unresolved

    def find_grade(self, bands: dict[str, float]) -> str | None:
        """Return None until the total is final. `bands` has each minimum, highest first."""
        if self.percent is None or self.unresolved:
            return None
        return next((grade for grade, minimum in bands.items() if self.percent >= minimum), None)


def compute_totals(
    components: list[Component], roster: Path | None, drop_count: int
) -> list[Total]:
    """Return a total for each student in `roster`, then for the others in `components`."""
    gradebook_count = sum(c.is_gradebook and c.weight > 0 for c in components)
    if drop_count and not 0 < drop_count < gradebook_count:
        raise InputError(f"Cannot drop the lowest {drop_count} of {gradebook_count} gradebooks.")
    enrolled = Roster(read_table(roster)).students if roster else []
    students = {normalize_id(student.id): student for student in enrolled}
    enrolled_count = len(students)
    for component in components:
        for key, student in component.students.items():
            if key not in students or not students[key].name:
                students[key] = Student(students.get(key, student).id, student.name)
    totals = [_compute_total(student, components, drop_count) for student in students.values()]
    if roster:
        for total in totals[enrolled_count:]:
            total.notes.append("not on the roster")
    return totals


def _compute_total(student: Student, components: list[Component], drop_count: int) -> Total:
    scores = [c.scores.get(normalize_id(student.id), NOT_LISTED) for c in components]
    gradebooks: dict[str, WeightedScore] = {}
    weighted_scores, unresolved = [], {}
    for component, score in zip(components, scores, strict=True):
        if score == EXCUSED or not component.weight:
            continue
        fraction = 0.0 if isinstance(score, str) else score / component.max_score
        if isinstance(score, str) and score != MISSING:
            unresolved[component.name] = score
        elif component.is_gradebook:
            gradebooks[component.name] = fraction, component.weight
        else:
            weighted_scores.append((fraction, component.weight))
    dropped = []
    protected = [c.name for c in components if normalize_id(student.id) in c.misconduct_ids]
    if gradebooks:
        count = min(drop_count, len(gradebooks) - 1, len(gradebooks.keys() - protected))
        dropped = _choose_drops(gradebooks, count, protected)
        mean = _compute_mean([value for name, value in gradebooks.items() if name not in dropped])
        # The gradebooks keep their combined weight, so a drop does not increase an exam's.
        weighted_scores.append((mean, fsum(c.weight for c in components if c.is_gradebook)))
    percent = round(100 * _compute_mean(weighted_scores), 4) if weighted_scores else None
    notes = [f"{name} dropped" for name in dropped]
    notes += [f"{name}: zero for misconduct" for name in protected]
    return Total(student, scores, percent, unresolved, notes)


def _choose_drops(scores: dict[str, WeightedScore], count: int, protected: list[str]) -> list[str]:
    """Return the `count` names whose removal maximizes the weighted mean (Dinkelbach's method)."""
    best_mean = -1.0
    while True:
        gains = {name: weight * (value - best_mean) for name, (value, weight) in scores.items()}
        order = sorted(gains, key=lambda name: (name in protected, gains[name]))
        mean = _compute_mean([scores[name] for name in order[count:]])
        if mean <= best_mean + 1e-12:
            return [name for name in scores if name in order[:count]]
        best_mean = mean


def _compute_mean(scores: Collection[WeightedScore]) -> float:
    return fsum(value * weight for value, weight in scores) / fsum(weight for _, weight in scores)


def write_totals(
    path: Path, components: list[Component], totals: list[Total], bands: dict[str, float]
) -> None:
    encode = get_table_encoder(path)
    if path.exists() and not _has_totals_header(path):
        raise InputError(f"{path} was not written by `grader total`. Choose another --out.")
    grade_header = ["grade"] if bands else []
    rows: list[Sequence[Score | None]] = [
        (*_HEADER, *grade_header, *(c.name for c in components), "notes")
    ]
    for total in totals:
        student, percent = total.student, total.percent
        summary = (percent, "final", None) if total.is_final else (None, "unsettled", percent)
        grade = [total.find_grade(bands)] if bands else []
        notes = [f"{name}: {status}" for name, status in total.unresolved.items()] + total.notes
        rows.append((student.id, student.name, *summary, *grade, *total.scores, "; ".join(notes)))
    write_with_history(path.parent, path, encode(rows))


def _has_totals_header(path: Path) -> bool:
    with suppress(InputError):
        return tuple(read_table(path).header[: len(_HEADER)]) == _HEADER
    return False
