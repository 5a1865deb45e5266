"""Print a result: a line for each failing exercise, with details of the first ones."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from grader.grading.result import CaseResult, ChapterResult, Detail, ExerciseResult, Line, Result
from grader.i18n import tr
from grader.reports import summary
from grader.reports.console import apply_style, indent_text, print_text, shorten_lines
from grader.reports.summary import (
    describe_counts,
    format_points,
    get_status_label,
    list_failed_cases,
)
from grader.reports.translation import translate_result
from grader.text import pad_text

_COLOURS = {"passed": "32", "partial": "33", "failed": "31", "todo": "2", "grader_error": "35"}
_STATUS_WIDTH = 12
_MAX_DETAILED_EXERCISES = 3  # if more fail, only the first is detailed
_MAX_UNFOLDED_ROWS = 3  # of a chapter's passed exercises, and of its untouched ones
_MAX_FOLDED_WIDTH = 72
_MAX_CALL_LENGTH = 500
_MAX_SINGLE_CALL_LENGTH = 1700  # when one exercise was checked
_MAX_PRINTED_LINES = 12
_Details = dict[str, list[str]]  # the lines below each exercise's row, by name


def print_result(result: Result, changed: Sequence[ExerciseResult] = ()) -> None:
    """If `changed` is not empty, only those exercises get details, which are printed last."""
    result, changed_ids = translate_result(result), {exercise.id for exercise in changed}
    changed = [exercise for exercise in result.exercises if exercise.id in changed_ids]
    failing = _list_failing(changed or result.exercises)
    detailed = _select_detailed(failing)
    is_single = len(result.exercises) == 1
    details = {exercise.id: [_format_headline(exercise)] for exercise in failing}
    details |= {exercise.id: list(_format_failures(exercise, is_single)) for exercise in detailed}
    lines = list(_format_chapters(result, {} if changed else details))
    if changed:
        lines += ["", apply_style(tr("Changed by this save:"), "1")]
        lines += _format_exercises(changed, details)
    lines.append("")
    if len(detailed) < len(failing) and not result.with_hidden:
        lines.append(tr("To see an exercise's failing cases, check it by name, or open its page."))
    print_text("\n".join([*lines, *_format_summary(result, changed)]))


def print_suspect_lines(exercises: Sequence[ExerciseResult]) -> None:
    """The search runs after the verdict is printed, so its findings are a separate block."""
    failing = _list_failing(exercises)
    detailed = _select_detailed(failing)
    lines = []
    for exercise in detailed:
        if exercise.suspect_lines:
            heading = tr("Where to look in {name}, likeliest first:", name=exercise.id)
            lines += ["", apply_style(heading, "1")]
        for suspect in exercise.suspect_lines:
            lines.append(_format_line(suspect.line, 2))
            lines.append(apply_style(indent_text(str(suspect.reason), 6), "36"))
    if others := [e for e in failing[len(detailed) :] if e.suspect_lines]:
        lines += ["", apply_style(tr("The likeliest line in each other exercise:"), "1")]
        lines += [_format_line(exercise.suspect_lines[0].line, 2) for exercise in others]
    if lines:
        print_text("\n".join([*lines, ""]))


def _list_failing(exercises: Sequence[ExerciseResult]) -> list[ExerciseResult]:
    return [exercise for exercise in exercises if exercise.status not in ("passed", "todo")]


def _select_detailed(failing: list[ExerciseResult]) -> list[ExerciseResult]:
    return failing if len(failing) <= _MAX_DETAILED_EXERCISES else failing[:1]


def _format_line(line: Line, depth: int) -> str:
    return indent_text(shorten_lines(f"{line.path}:{line.number}: {line.code.strip()}"), depth)


def _format_score(part: Result | ChapterResult | ExerciseResult) -> str:
    return summary.format_score(part.score, part.max_score)


def _format_chapters(result: Result, details: _Details) -> Iterator[str]:
    for chapter in result.chapters:
        exercises = chapter.exercises
        if len(result.chapters) > 1 and all(exercise.status == "todo" for exercise in exercises):
            row = tr("{chapter}: {count} to do", chapter=chapter.id, count=len(exercises))
            yield apply_style(row, _COLOURS["todo"])
            continue
        yield apply_style(f"{chapter.id}: {_format_score(chapter)}", "1")
        for note in summary.merge_notes(chapter.notes):
            yield indent_text(tr("note: {note}", note=note), 2)
        yield from _format_exercises(exercises, details)


def _format_exercises(exercises: Sequence[ExerciseResult], details: _Details) -> Iterator[str]:
    groups = {s: [e.id for e in exercises if e.status == s] for s in ("passed", "todo")}
    folded = {status: ids for status, ids in groups.items() if len(ids) > _MAX_UNFOLDED_ROWS}
    unfolded = [exercise for exercise in exercises if exercise.status not in folded]
    width = max((len(exercise.id) for exercise in unfolded), default=0)
    if "passed" in folded:
        yield _format_row("passed", _join_names(folded["passed"]))
    for exercise in unfolded:
        optional = tr(" (optional)") if exercise.optional else ""
        text = f"{exercise.id:<{width}}  {_format_score(exercise)}{optional}"
        yield _format_row(exercise.status, text)
        yield from details.get(exercise.id, ())
    if "todo" in folded:
        yield _format_row("todo", _join_names(folded["todo"]))


def _format_row(status: str, text: str) -> str:
    label = pad_text(get_status_label(status), _STATUS_WIDTH)
    return f"  {apply_style(label, _COLOURS[status])}  {text}"


def _join_names(names: list[str]) -> str:
    """List as many of `names` as fit on one line, and count the others."""
    text, count = ", ".join(names), len(names)
    while count > 1 and len(text) > _MAX_FOLDED_WIDTH:
        count -= 1
        listed = ", ".join(names[:count])
        text = tr("{names} and {count} more", names=listed, count=len(names) - count)
    return text


def _format_headline(exercise: ExerciseResult) -> str:
    if exercise.diagnosis:
        return apply_style(indent_text(tr("Hint: {hint}", hint=exercise.diagnosis), 6), "36")
    return indent_text(shorten_lines(summary.get_headline(exercise).partition("\n")[0]), 6)


def _format_failures(exercise: ExerciseResult, is_single: bool) -> Iterator[str]:
    if exercise.diagnosis:
        yield _format_headline(exercise)
    public = [case for case in list_failed_cases(exercise) if not case.hidden]
    distinct = [next(group) for _, group in groupby(public, lambda case: case.message)]
    for case in distinct[:3]:
        yield indent_text(case.title, 6)
        yield from _format_case(case)
        if case is public[0] and case.detail and case.status != "grader_error":
            max_length = _MAX_SINGLE_CALL_LENGTH if is_single else _MAX_CALL_LENGTH
            yield from _format_call(case.detail, max_length, _describe_interpreter(exercise))
    if hidden := len(list_failed_cases(exercise)) - len(public):
        total = sum(case.hidden for case in exercise.cases)
        yield indent_text(
            tr("{hidden} of {total} hidden cases fail.", hidden=hidden, total=total), 6
        )


def _format_case(case: CaseResult) -> Iterator[str]:
    yield indent_text(shorten_lines(str(case.message or "")), 8)
    if case.detail and case.status != "grader_error":
        yield from (_format_line(line, 10) for line in case.detail.trace)


def _describe_interpreter(exercise: ExerciseResult) -> str:
    """Name an interpreter that has the course's libraries, and can run the student's code."""
    if exercise.line and ".ipynb" in exercise.line.path.lower():
        return "Jupyter"
    is_local = Path(sys.executable).is_relative_to(Path.cwd())
    return os.path.relpath(sys.executable) if is_local else "Python"


def _format_call(detail: Detail, max_length: int, interpreter: str) -> Iterator[str]:
    if detail.output:
        yield indent_text(tr("Your code printed:"), 8)
        printed = "\n".join(detail.output.splitlines()[-_MAX_PRINTED_LINES:])
        yield indent_text(shorten_lines(printed), 10)
    if 0 < len(detail.call) <= max_length:
        yield indent_text(
            tr("To repeat it, paste this into {interpreter}:", interpreter=interpreter), 8
        )
        yield apply_style(indent_text(detail.call, 0), "2")  # unindented, to paste
    elif detail.call:
        yield indent_text(tr("feedback.html has lines that repeat it."), 8)


def _format_summary(result: Result, changed: Sequence[ExerciseResult]) -> Iterator[str]:
    failed = sorted(summary.list_exercises_to_fix(result), key=lambda e: e not in changed)
    score, counts = _format_score(result), describe_counts(result)
    yield apply_style(tr("Score {score}: {counts}.", score=score, counts=counts), "1")
    if note := summary.describe_coverage(result):
        yield note
    if result.has_grader_error:
        yield tr("Some cases are broken. That is the course's fault: please tell the staff.")
    upcoming = failed or [exercise for exercise in result.exercises if exercise.status == "todo"]
    if upcoming and not result.with_hidden:
        line = upcoming[0].line
        location = tr(" at {path}:{line}", path=line.path, line=line.number) if line else ""
        template = (
            tr("Next: fix {name}{location}.") if failed else tr("Next: write {name}{location}.")
        )
        yield indent_text(template.format(name=upcoming[0].id, location=location), 0)


def print_exercise_list(result: Result) -> None:
    width = max(len(exercise.id) for exercise in result.exercises)
    for chapter in translate_result(result).chapters:
        print(apply_style(f"{chapter.id}: {chapter.title}", "1"))
        for exercise in chapter.exercises:
            status = apply_style(get_status_label(exercise.status), _COLOURS[exercise.status])
            points = tr("{points:>3} pt", points=format_points(exercise.points))
            print(f"  {exercise.id:<{width}}  {points}  {status}")
    print("\n" + tr("On the public cases: {counts}.", counts=describe_counts(result)))
