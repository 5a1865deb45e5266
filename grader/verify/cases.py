"""Check that each exercise has enough cases, and that they are deterministic."""

from collections.abc import Iterator

from grader.cases.local import connect_reference
from grader.grading.grader import Grader
from grader.grading.runner import run_case
from grader.verify.mistakes import list_mistakes


def check_completeness(grader: Grader) -> Iterator[str]:
    for exercise in grader.selection.exercises:
        cases = grader.cases_by_exercise[exercise.name]
        hidden_count = sum(case.hidden for case in cases)
        mistake_count = sum(owner is exercise for owner, _ in list_mistakes(grader))
        settings = grader.course.verify
        is_homework = any(case.homework for case in cases)
        min_mistakes = settings.min_homework_mistakes if is_homework else settings.min_mistakes
        minimums = settings.min_public_cases, settings.min_hidden_cases, min_mistakes
        if exercise.has_fixed_answer:
            minimums = min(minimums[0], 1), min(minimums[1], 1), 0
        if not cases and not any(minimums[:2]):
            yield f"{exercise.name} has no case"
        counts = len(cases) - hidden_count, hidden_count, mistake_count
        labels = "public cases", "hidden cases", "known mistakes"
        for label, count, minimum in zip(labels, counts, minimums, strict=True):
            if count < minimum:
                yield f"{exercise.name} has {count} {label}, and needs {minimum}"
    for case in grader.cases:
        run = grader.references.get_run(case)
        if run.status == "passed" and case.exercise not in {c.exercise.name for c in run.calls}:
            yield f"{case.id} must call {case.exercise}"
        if run.used_rng and not case.hidden:
            yield f"{case.id} is public, so it cannot use case_rng()"
    for path in sorted(grader.course.root.glob("tests/public/**/*.py")):
        source = path.read_text(encoding="utf-8")
        for package in ("reference", "tests.hidden"):
            if f"from {package}" in source or f"import {package}" in source:
                yield f"{path} is public, so it cannot import {package}"


def check_cases_deterministic(grader: Grader) -> Iterator[str]:
    connection = connect_reference(grader.course)
    for case in reversed(grader.cases):
        first, second = grader.references.get_run(case), run_case(case, grader.course, connection)
        if [call.arguments for call in first.calls] != [call.arguments for call in second.calls]:
            yield f"{case.id} gave other arguments the second time"
