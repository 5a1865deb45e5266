"""Resolve chapter, exercise and assignment names to exercises."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.errors import InputError, suggest_names
from grader.i18n import tr


@dataclass(frozen=True)
class Selection:
    exercises: tuple[Exercise, ...]
    optional: frozenset[str] = frozenset()  # graded and reported, but excluded from the total
    written: tuple[str, ...] = ()  # names of written questions, which may be optional too

    @property
    def chapters(self) -> list[str]:
        return list(dict.fromkeys(exercise.chapter for exercise in self.exercises))


def select(course: Course, names: Sequence[str] = ()) -> Selection:
    """Return the union of `names`, in course order. Empty `names` selects every exercise.

    A written question is selected only by its own name or by an assignment.
    """
    if not names:
        return Selection(course.exercises)
    assignments = {name.lower(): value for name, value in course.assignments.items()}
    required: set[str] = set()
    optional: set[str] = set()
    for name in names:
        if assignment := assignments.get(name.lower()):
            optional_names = _resolve_names(course, assignment.optional)
            optional |= optional_names
            required |= _resolve_names(course, assignment.exercises) - optional_names
        else:
            required |= _resolve_names(course, [name])
    selected = required | optional
    exercises = tuple(exercise for exercise in course.exercises if exercise.name in selected)
    written = tuple(name for name in course.written if name in selected)
    return Selection(exercises, frozenset(optional - required), written)


def _resolve_names(course: Course, names: Iterable[str]) -> set[str]:
    resolved = set()
    for name in names:
        alias = name.lower().removeprefix("exercises/").removesuffix(".py")
        matches = [e.name for e in course.exercises if alias in _list_aliases(e)]
        matches += [question for question in course.written if question.lower() == alias]
        if not matches:
            known = [c.id for c in course.chapters] + [e.name for e in course.exercises]
            hint = suggest_names(name, [*known, *course.written, *course.assignments])
            hint = hint or tr(
                " The chapters are {names}.", names=", ".join(c.id for c in course.chapters)
            )
            raise InputError(
                tr(
                    "No chapter, exercise or assignment is called {name!r}.{hint}",
                    name=name,
                    hint=hint,
                )
            )
        resolved.update(matches)
    return resolved


def _list_aliases(exercise: Exercise) -> set[str]:
    aliases = {exercise.name.lower(), exercise.chapter.lower()}
    if numbered := re.match(r"([a-z]*)(\d+)", exercise.chapter.lower()):
        numbers = (numbered[2], str(int(numbered[2])))
        aliases |= {prefix + number for prefix in ("", numbered[1]) for number in numbers}
    return aliases
