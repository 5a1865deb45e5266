"""Check that correct solutions earn every point: the references, and the second solutions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from grader.course.config import Course
from grader.grading.grader import Grader
from grader.grading.result import ExerciseResult
from grader.submission.find import SourceFile, Submission, read_submission


def build_submission(sources: dict[str, str]) -> Submission:
    return Submission({name: SourceFile(f"{name}.py", text) for name, text in sources.items()})


def read_references(grader: Grader) -> dict[str, str]:
    return {chapter: grader.course.read_reference(chapter) for chapter in grader.selection.chapters}


def get_second_solutions_path(course: Course) -> Path:
    return course.root / "tests" / "course" / "second"


def grade_exercises(grader: Grader, submission: Submission) -> list[ExerciseResult]:
    """Return nothing if an exercise has no cases, which `check_completeness` reports."""
    exercises = [e for e in grader.selection.exercises if e.chapter in submission.files]
    if not exercises or not all(grader.cases_by_exercise[e.name] for e in exercises):
        return []
    return grader.grade(submission, "verify", exercises).exercises


@cache
def grade_references(grader: Grader) -> list[ExerciseResult]:
    return grade_exercises(grader, build_submission(read_references(grader)))


def check_references_pass(grader: Grader) -> Iterator[str]:
    yield from _list_failures(grade_references(grader))


def check_second_solutions_pass(grader: Grader) -> Iterator[str]:
    submission = read_submission(get_second_solutions_path(grader.course), grader.course)
    for failure in _list_failures(grade_exercises(grader, submission)):
        yield f"second solution: {failure}"


def _list_failures(exercises: list[ExerciseResult]) -> Iterator[str]:
    for exercise in exercises:
        for case in exercise.cases:
            if case.status != "passed":
                yield f"{case.id}: {case.detail.message if case.detail else case.message}"


def check_other_seeds(grader: Grader, seed_count: int) -> Iterator[str]:
    course, directory = grader.course, get_second_solutions_path(grader.course)
    solutions = {"reference": build_submission(read_references(grader))}
    if directory.is_dir():
        solutions["second solution"] = read_submission(directory, course)
    for index in range(seed_count):
        reseeded = replace(course, seed=f"{course.seed}-{index}")
        other = Grader(reseeded, grader.selection, grader.cases, grader.factory, True, False)
        for name, submission in solutions.items():
            for failure in _list_failures(grade_exercises(other, submission)):
                yield f"seed {reseeded.seed}, {name}: {failure}"
