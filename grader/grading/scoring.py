"""Convert case statuses to points. No other module computes a score."""

from collections.abc import Collection, Sequence
from math import fsum

from msgspec.structs import replace

from grader.grading.result import ChapterResult, ExerciseResult, ExerciseStatus, Result

PUBLIC_SHARE = 0.25


def compute_scores(result: Result) -> Result:
    """Fill in every score and status of `result` from its case statuses."""
    for chapter in result.chapters:
        for exercise in chapter.exercises:
            _score_exercise(exercise, result.with_hidden)
        required = [exercise for exercise in chapter.exercises if not exercise.optional]
        chapter.score, chapter.max_score = _sum_scores(required)
    result.score, result.max_score = _sum_scores(result.chapters)
    return result


def drop_cases(result: Result, case_ids: Collection[str]) -> Result:
    """Return `result` without `case_ids`; the remaining cases share their points."""

    def filter_cases(exercise: ExerciseResult) -> ExerciseResult:
        cases = [replace(case) for case in exercise.cases if case.id not in case_ids]
        if any(case.status != "passed" for case in cases):
            return replace(exercise, cases=cases)
        return replace(exercise, cases=cases, diagnosis=None, suspect_lines=[])

    chapters = [replace(c, exercises=list(map(filter_cases, c.exercises))) for c in result.chapters]
    return compute_scores(replace(result, chapters=chapters))


def _score_exercise(exercise: ExerciseResult, with_hidden: bool) -> None:
    cases = exercise.cases
    public_weight = sum(case.weight for case in cases if not case.hidden)
    hidden_weight = sum(case.weight for case in cases if case.hidden)
    # If one kind of case has no weight, the other kind gets all the points.
    public_share = PUBLIC_SHARE if public_weight else 0
    if public_weight and with_hidden and not hidden_weight:
        public_share = 1
    points_per_weight = {
        False: exercise.points * public_share / (public_weight or 1),
        True: exercise.points * (1 - public_share) / (hidden_weight or 1),
    }
    case_points = [case.weight * points_per_weight[case.hidden] for case in cases]
    for case, points in zip(cases, case_points, strict=True):
        case.max_score = round(points, 6)
        case.score = case.max_score if case.status == "passed" else 0.0
    earned = (w for case, w in zip(cases, case_points, strict=True) if case.status == "passed")
    exercise.score, exercise.max_score = round(fsum(earned), 6), round(fsum(case_points), 6)
    exercise.status = _compute_status(exercise)


def _compute_status(exercise: ExerciseResult) -> ExerciseStatus:
    statuses = {case.status for case in exercise.cases}
    if "grader_error" in statuses:
        return "grader_error"
    if statuses <= {"passed"}:
        return "passed"
    if statuses == {"todo"}:
        return "todo"
    return "partial" if exercise.score else "failed"


def _sum_scores(parts: Sequence[ExerciseResult | ChapterResult]) -> tuple[float, float]:
    return round(fsum(p.score for p in parts), 6), round(fsum(p.max_score for p in parts), 6)
