"""Check that each known mistake loses points, and is told apart from the others."""

from collections.abc import Iterator
from functools import cache

from grader.course.manifest import Exercise
from grader.course.mistakes import Mistake, read_mistakes
from grader.errors import InternalError
from grader.grading.catalogue import connect_mistake
from grader.grading.detail import describe_failure
from grader.grading.diagnosis import Runs
from grader.grading.grader import Grader
from grader.grading.runner import run_case


@cache
def list_mistakes(grader: Grader) -> list[tuple[Exercise, Mistake]]:
    course, pairs = grader.course, []
    for chapter in grader.selection.chapters:
        exercises = {exercise.name: exercise for exercise in course.get_chapter(chapter).exercises}
        for mistake in read_mistakes(course, chapter):
            if mistake.exercise not in exercises:
                problem = f"{chapter} has no exercise {mistake.exercise}"
                raise InternalError(f"{mistake.location}: {problem}.")
            pairs.append((exercises[mistake.exercise], mistake))
    return [pair for pair in pairs if pair[0] in grader.selection.exercises]


def check_mistakes_diagnosed(grader: Grader) -> Iterator[str]:
    """If all are, also print what the public cases alone show of them."""
    checked: list[tuple[Exercise, Mistake, Runs]] = []  # with the runs of the public cases
    for exercise, mistake in list_mistakes(grader):
        try:
            runs = _run_mistake(grader, exercise, mistake)
        except (InternalError, SyntaxError) as error:
            yield f"{mistake.location}: {str(error).removeprefix(f'{mistake.location}: ')}"
            continue
        if problem := _find_problem(grader, exercise, mistake, runs):
            yield f"{mistake.location}: {problem}"
        else:
            checked.append((exercise, mistake, {c: r for c, r in runs.items() if not c.hidden}))
    if len(checked) == len(list_mistakes(grader)):
        _report_public_detection(grader, checked)


def _report_public_detection(grader: Grader, checked: list[tuple[Exercise, Mistake, Runs]]) -> None:
    detected_count = missed_count = 0
    for exercise, mistake, runs in checked:
        is_detected = any(run.status != "passed" for run in runs.values())
        if is_detected and grader.diagnoser.match_mistakes(exercise, runs) != {mistake.hint}:
            print(f"  gets no hint from the public cases: {mistake.location}")
        if exercise.has_fixed_answer:
            continue  # its public cases must not reveal the answer
        if is_detected:
            detected_count += 1
        else:
            missed_count += 1
            print(f"  passes the public cases: {mistake.location}")
    print_share(detected_count, detected_count + missed_count, "known mistakes fail a public case")


def print_share(count: int, total: int, claim: str) -> None:
    if total:
        print(f"  {count} of {total} {claim} ({count / total:.1%})", flush=True)


def _run_mistake(grader: Grader, exercise: Exercise, mistake: Mistake) -> Runs:
    connection = connect_mistake(grader.course, mistake, exercise.chapter)
    cases = grader.cases_by_exercise[exercise.name]
    runs = {case: run_case(case, grader.course, connection) for case in cases}
    return {case: run for case, run in runs.items() if run.status != "skipped"}


def _find_problem(grader: Grader, exercise: Exercise, mistake: Mistake, runs: Runs) -> str | None:
    hints = grader.diagnoser.match_mistakes(exercise, runs)
    failed = [run for run in runs.values() if run.status != "passed"]
    if not failed:
        return f"this mistake passes every case of {exercise.name}"
    if mistake.hint not in hints:
        failure = describe_failure(failed[0])
        if all(run.status == "error" for run in failed):
            return f"a mistake is known by its answers, and this only raises {failure}"
        return f"its answers are too few to recognise, or do not repeat ({failure})"
    if other_hints := hints - {mistake.hint}:
        return f"its answers are also those of {other_hints.pop()!r:.70}"
    return None
