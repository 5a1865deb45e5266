"""The step hints of the exercises: reference/hints/ in a course, hints/ in a handout."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from grader.course.config import Course
from grader.errors import InputError

HINTS_DIRECTORY = "hints"
Steps = dict[str, list[str]]  # by exercise name


class _HintTable(msgspec.Struct, forbid_unknown_fields=True):
    steps: Annotated[list[Annotated[str, msgspec.Meta(pattern=r"\S")]], msgspec.Meta(min_length=1)]


def _get_hints_path(course: Course, chapter_id: str) -> Path:
    if course.has_reference:
        return course.root / "reference" / HINTS_DIRECTORY / f"{chapter_id}.toml"
    return course.root / HINTS_DIRECTORY / f"{chapter_id}.json"


def read_hints(course: Course, chapter_id: str) -> Steps:
    """Return the steps of the chapter's exercises, in the source language."""
    path = _get_hints_path(course, chapter_id)
    if not path.is_file():
        return {}
    try:
        if not course.has_reference:
            return msgspec.json.decode(path.read_bytes(), type=Steps)
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: {error}") from None
    names = {exercise.name for exercise in course.get_chapter(chapter_id).exercises}
    steps = {}
    for name, table in tables.items():
        if name not in names:
            raise InputError(f"{path}: [{name}] is not an exercise of {chapter_id}.")
        try:
            steps[name] = msgspec.convert(table, _HintTable).steps
        except msgspec.ValidationError as error:
            raise InputError(f'{path}: [{name}] must be steps = ["...", ...]: {error}') from None
    return steps
