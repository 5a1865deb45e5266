"""Labels and formatting that every report shares."""

from collections import Counter
from collections.abc import Sequence

from grader.grading.result import CaseResult, ExerciseResult, ExerciseStatus, Line, Result
from grader.i18n import N_, tr
from grader.messages import Message, Text, build_message

STATUS_LABELS = {
    "passed": N_("passed"),
    "partial": N_("partly right"),
    "failed": N_("wrong"),
    "todo": N_("to do"),
    "error": N_("error"),
    "timeout": N_("too slow"),
    "grader_error": N_("grader error"),
}


def get_status_label(status: str) -> str:
    return tr(STATUS_LABELS[status])


def format_points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def format_score(score: float, max_score: float) -> str:
    return f"{format_points(score)}/{format_points(max_score)}"


def merge_notes(notes: Sequence[Text]) -> list[Text]:
    """Combine the notes that name the only attempt at an exercise into one for each file."""
    names_by_path: dict[str, list[str]] = {}
    others = []
    for note in notes:
        match note:
            case Message(code="submission.only_attempt", parameters={"path": path, "name": name}):
                names_by_path.setdefault(str(path), []).append(str(name))
            case _:
                others.append(note)
    merged = []
    for path, names in names_by_path.items():
        code = "submission.only_attempt" if len(names) == 1 else "submission.only_attempts"
        merged.append(build_message(code, path=path, name=", ".join(names)))
    return [*others, *merged]


def list_exercises_to_fix(result: Result) -> list[ExerciseResult]:
    """Return the attempted exercises that did not pass, in course order."""
    return [e for e in result.exercises if e.status in ("partial", "failed")]


def list_failed_cases(exercise: ExerciseResult) -> list[CaseResult]:
    """Return the public cases, smallest input first, and then the hidden ones."""
    failed = [case for case in exercise.cases if case.status != "passed"]
    return sorted(failed, key=lambda case: (case.hidden, not case.input_bytes, case.input_bytes))


def partition_cases(
    exercise: ExerciseResult, for_staff: bool
) -> tuple[list[CaseResult], list[CaseResult], list[CaseResult]]:
    """Return the cases that a page shows, then the failing and the passing ones that it folds."""
    failed = [case for case in list_failed_cases(exercise) if for_staff or not case.hidden]
    passed = [case for case in exercise.cases if case.status == "passed" and not case.hidden]
    illustrated = [case for case in failed or passed if case.detail and case.detail.figures]
    selected = failed if for_staff else failed[:1] + illustrated[:1]
    shown = [case for case in failed + passed if case in selected]
    return shown, [c for c in failed if c not in shown], [c for c in passed if c not in shown]


def describe_coverage(result: Result) -> str:
    """State the share of the public cases, so that passing them does not imply full marks."""
    if result.with_hidden:
        return ""
    total = sum(exercise.points for exercise in result.exercises if not exercise.optional)
    return tr(
        "Public cases cover {max_score} of {total} points. Hidden cases, on other data, "
        "decide the rest at marking.",
        max_score=format_points(result.max_score),
        total=format_points(total),
    )


def describe_counts(result: Result) -> str:
    return describe_status_counts(Counter(exercise.status for exercise in result.exercises))


def describe_status_counts(counts: Counter[ExerciseStatus]) -> str:
    passed, to_fix, todo = counts["passed"], counts["partial"] + counts["failed"], counts["todo"]
    return tr(
        "{passed} passed, {to_fix} to fix, {todo} to do", passed=passed, to_fix=to_fix, todo=todo
    )


def get_headline(exercise: ExerciseResult) -> str:
    """Return the diagnosis, or else the first failure. It contains no hidden data."""
    first = list_failed_cases(exercise)[0]
    message = (
        tr("A hidden case fails: {title}", title=first.title) if first.hidden else first.message
    )
    return str(exercise.diagnosis or message or "")


def list_suspect_code(exercise: ExerciseResult) -> dict[str, list[tuple[Line, Text | None]]]:
    """Map each file to its lines around the suspects, each with the reason if it is a suspect."""
    reasons = {suspect.line: suspect.reason for suspect in exercise.suspect_lines}
    lines = {line for s in exercise.suspect_lines for line in (s.line, *s.context)}
    files: dict[str, list[tuple[Line, Text | None]]] = {}
    for line in sorted(lines, key=lambda line: (line.path, line.number)):
        files.setdefault(line.path, []).append((line, reasons.get(line)))
    return files


def group_cases(cases: list[CaseResult]) -> list[tuple[tuple[str, str], int]]:
    """Count the cases with each distinct (title, status)."""
    return list(Counter((case.title, case.status) for case in cases).items())


def describe_timeouts(result: Result) -> str:
    """Return the notice for staff about the exercises that lost points to time, if any did."""
    timed_out = [e for e in result.exercises if e.timeout and e.score < e.max_score]
    if not timed_out:
        return ""
    text = f"Lost points to the time limit in {', '.join(e.id for e in timed_out)}."
    if doubtful := ", ".join(e.id for e in timed_out if e.timeout == "doubtful"):
        text += f" Close to the limit, so a faster machine may score higher: {doubtful}."
    return text
