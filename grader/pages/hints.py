"""Reveal an exercise's step hints one at a time, and remember how many were revealed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from grader.course.config import Course
from grader.course.hints import read_hints
from grader.course.manifest import Exercise
from grader.course.translation import load_translator
from grader.files import write_atomic
from grader.i18n import tr

_COUNTS_FILE = ".hints.json"  # not part of a release, so an update keeps it
_Counts = dict[str, Annotated[int, msgspec.Meta(ge=0)]]


class Hints(NamedTuple):
    revealed: list[str]  # in the active language
    total: int

    def get_label(self, number: int) -> str:
        return tr("Hint {number} of {total}", number=number, total=self.total)


def read_revealed_counts(root: Path) -> dict[str, int]:
    try:
        return msgspec.json.decode((root / _COUNTS_FILE).read_bytes(), type=_Counts)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def load_chapter_hints(
    course: Course, chapter_id: str, counts: Mapping[str, int]
) -> dict[str, Hints]:
    """Return the hints of each exercise in the chapter, with `counts` steps revealed."""
    steps, translate = read_hints(course, chapter_id), load_translator(chapter_id).translate
    hints = {}
    for exercise in course.get_chapter(chapter_id).exercises:
        texts = steps.get(exercise.name, [])
        revealed = texts[: counts.get(exercise.name, 0)]
        hints[exercise.name] = Hints(list(map(translate, revealed)), len(texts))
    return hints


def reveal_next_hint(course: Course, exercise: Exercise) -> Hints:
    counts = read_revealed_counts(course.root)
    counts[exercise.name] = counts.get(exercise.name, 0) + 1
    hints = load_chapter_hints(course, exercise.chapter, counts)[exercise.name]
    if hints.revealed:
        counts[exercise.name] = len(hints.revealed)
        write_atomic(course.root / _COUNTS_FILE, msgspec.json.encode(counts))
    return hints


def format_hints(name: str, hints: Hints, command: str) -> str:
    """Return the revealed steps as plain text. `command` reveals the next one."""
    if not hints.total:
        return tr("{name} has no step hints.", name=name)
    lines = [name]
    for number, step in enumerate(hints.revealed, 1):
        lines += ["", hints.get_label(number), f"  {step}"]
    if len(hints.revealed) < hints.total:
        return "\n".join([*lines, "", tr("For the next hint, run {command}", command=command)])
    return "\n".join([*lines, "", tr("There are no more hints.")])
