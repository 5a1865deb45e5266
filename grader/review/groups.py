"""Group the students by how they did on an exercise."""

import hashlib
from dataclasses import dataclass, field

from grader.grading.result import ExerciseResult
from grader.reports.summary import get_headline, get_status_label
from grader.reports.translation import translate_result
from grader.review.snapshot import Entry, Snapshot


@dataclass
class Group:
    kind: str  # "diagnosis", "answers", or the exercise's status
    headline: str
    max_score: float
    members: list[Entry] = field(default_factory=list)

    def compute_id(self, exercise: str) -> str:
        """Return an ID that changes with the members, their uploads or their scores."""
        members = [(e.handle, e.basis, e.row.exercises.get(exercise)) for e in self.members]
        return hashlib.sha256(ascii(members).encode()).hexdigest()[:16]


def read_exercises(snapshot: Snapshot, entry: Entry) -> dict[str, ExerciseResult]:
    if not entry.row.exercises or not entry.row.has_result:
        return {}
    result = translate_result(snapshot.batch.read_result(entry.row))
    return {exercise.id: exercise for exercise in result.exercises}


def load_groups(snapshot: Snapshot) -> dict[str, list[Group]]:
    """Return each exercise's groups: the failing ones by size, then unattempted and correct."""
    if snapshot.run.groups is None:
        groups: dict[str, dict[tuple[str, str], Group]] = {e: {} for e in snapshot.record.exercises}
        for entry in sorted(snapshot.entries, key=lambda entry: entry.handle):
            for name, result in read_exercises(snapshot, entry).items():
                key, headline = _classify_result(result, entry)
                group = Group(key[0], headline, result.max_score)
                groups[name].setdefault(key, group).members.append(entry)
        snapshot.run.groups = {
            name: sorted(by_key.values(), key=_rank_group) for name, by_key in groups.items()
        }
    return snapshot.run.groups


def _classify_result(result: ExerciseResult, entry: Entry) -> tuple[tuple[str, str], str]:
    """Return the key of the result's group, and its headline."""
    if result.status not in ("partial", "failed"):
        return (result.status, ""), get_status_label(result.status)
    if result.diagnosis:
        return ("diagnosis", str(result.diagnosis)), str(result.diagnosis)
    return ("answers", result.answer_digest or entry.handle), get_headline(result).split("\n")[0]


def _rank_group(group: Group) -> tuple[bool, bool, int]:
    return group.kind == "passed", group.kind == "todo", -len(group.members)
