"""The students' commands: check, watch and list."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import Commands, add_command, add_names
from grader.errors import InputError
from grader.i18n import tr

if TYPE_CHECKING:
    from grader.course.config import Course
    from grader.grading.grader import Grader
    from grader.grading.result import ExerciseResult, Result
    from grader.submission.find import Submission

_MAX_SEARCHED_EXERCISES = 10  # by `check` and `watch`, where a student is waiting


def register_commands(commands: Commands) -> None:
    check = add_command(commands, "check", _run_check, tr("run the public cases on exercises/"))
    check.add_argument("--debug", action="store_true", help=tr("stop at exceptions, breakpoints"))
    watch = add_command(
        commands, "watch", _run_watch, tr("check each chapter again when it is saved")
    )
    listing = add_command(commands, "list", _run_list, tr("show exercises, points and progress"))
    for parser in (check, watch, listing):
        add_names(parser)


def _open_public_grader(
    args: Namespace, max_process_count: int = 1
) -> "AbstractContextManager[Grader]":
    from grader.course.config import load_course
    from grader.course.names import select
    from grader.grading.session import count_chapter_processes, open_grader
    from grader.release.workspace import apply_pending_release

    course, messages = apply_pending_release(load_course(args.course))
    for line in messages:
        print(line)
    selection = select(course, args.names)
    process_count = count_chapter_processes(selection, max_process_count)
    return open_grader(course, selection, hidden=False, confined=False, process_count=process_count)


def _print_written_questions(course: "Course", names: Sequence[str], is_listed: bool) -> None:
    """Print the written questions that `names` select or, without `names`, all of them."""
    from grader.course.names import select

    if questions := select(course, names).written if names else tuple(course.written):
        from grader.reports.written import report_written_questions

        print(*report_written_questions(course, questions, is_listed), sep="\n")


def _report_written_only(args: Namespace) -> bool:
    """If `args.names` select no code, print the written questions and return True."""
    from grader.course.config import load_course
    from grader.course.names import select

    course = load_course(args.course)
    if not course.written or select(course, args.names).exercises:
        return False
    _print_written_questions(course, args.names, is_listed=True)
    return True


def _grade_workspace(
    grader: "Grader", chapters: list[str] | None = None, debug: bool = False
) -> tuple["Result", "Submission"]:
    from grader.submission.find import read_workspace

    root = grader.course.root
    workspace = read_workspace(grader.course)
    submission = workspace.select_chapters(chapters or grader.selection.chapters)
    exercises = [e for e in grader.selection.exercises if not chapters or e.chapter in chapters]
    result = grader.grade(submission, "you", exercises, debug_directory=root if debug else None)
    return result, submission


def _report_result(
    result: "Result",
    submission: "Submission",
    course: "Course",
    changed: Sequence["ExerciseResult"] = (),
    process_count: int = 1,
) -> None:
    from grader.course.names import select
    from grader.release.due import describe_next_deadline
    from grader.reports.terminal import print_result
    from grader.reports.writer import write_reports

    print_result(result, changed)
    if due := describe_next_deadline(course, result):
        print(due, flush=True)
    from grader.reports.images import render_panels

    render = partial(render_panels, process_count=process_count) if process_count > 1 else None
    write_reports(result, course.root / "build" / "check", course, render_panels=render)
    page = course.root / "build" / "check" / "feedback.html"
    print(tr("Figures and details: {page}", page=page), flush=True)
    from grader.pages.writer import get_page_path, update_pages  # after the verdict is printed

    update_pages(course, (result, submission))
    checked = select(course, [exercise.id for exercise in result.exercises[:2]]).exercises
    page = get_page_path(course, checked[0] if len(checked) == 1 else None)
    print(tr("Statements and progress: {page}", page=page), flush=True)


def _report_faults(
    grader: "Grader",
    result: "Result",
    submission: "Submission",
    changed: Sequence["ExerciseResult"] = (),
    is_cancelled: Callable[[], bool] = lambda: False,
) -> None:
    from grader.pages.writer import update_pages

    output_directory = grader.course.root / "build" / "check"
    report_suspect_lines(grader, result, submission, output_directory, changed, is_cancelled)
    if any(exercise.suspect_lines for exercise in result.exercises):
        update_pages(grader.course, (result, submission))


def report_suspect_lines(
    grader: "Grader",
    result: "Result",
    submission: "Submission",
    output_directory: Path,
    changed: Sequence["ExerciseResult"] = (),
    is_cancelled: Callable[[], bool] = lambda: False,
    process_count: int | None = None,
) -> None:
    """Print the suspect lines, and add them to the reports in `output_directory`.

    If `changed` is not empty, only the lines of those exercises are printed.
    """
    from grader.reports.summary import list_exercises_to_fix
    from grader.reports.terminal import print_suspect_lines
    from grader.reports.writer import write_reports

    failing = list_exercises_to_fix(result)
    if not failing:
        return
    from grader.localization.locator import FaultLocator

    cache_path = None
    if not grader.hidden:
        cache_path = output_directory / "localization.json"
        changed_ids = {exercise.id for exercise in changed}
        failing.sort(key=lambda exercise: exercise.id not in changed_ids)
        failing = failing[:_MAX_SEARCHED_EXERCISES]
    locator = FaultLocator(grader, cache_path, is_cancelled, process_count)
    locator.locate_faults(result, submission, failing)
    if any(exercise.suspect_lines for exercise in result.exercises):
        print_suspect_lines(changed or result.exercises)
        write_reports(result, output_directory, grader.course)


def _run_check(args: Namespace) -> int:
    from grader.pool import count_cores
    from grader.reports.summary import list_exercises_to_fix

    if _report_written_only(args):
        return 0
    # macOS's system libraries are not safe to use after a fork, and a debugger needs the terminal.
    process_count = count_cores() if sys.platform == "linux" and not args.debug else 1
    with _open_public_grader(args, process_count) as grader:
        result, submission = _grade_workspace(grader, debug=args.debug)
        _report_result(result, submission, grader.course, process_count=process_count)
        _print_written_questions(grader.course, args.names, is_listed=bool(args.names))
        if not args.debug:
            _report_faults(grader, result, submission)
    if result.has_grader_error:
        return 3
    return 1 if list_exercises_to_fix(result) else 0


def _run_watch(args: Namespace) -> None:
    from grader.release.backups import snapshot_work
    from grader.reports.console import clear_screen
    from grader.submission.changes import create_save_detector, watch_saves

    with _open_public_grader(args) as grader:
        chapters = grader.selection.chapters
        previous: dict[str, object] = {}
        for saved in watch_saves(grader.course.root / "exercises"):
            clear_screen()
            try:
                has_new_save = create_save_detector(grader.course.root / "exercises")
                snapshot_work(grader.course, saved)
                # A helper module can affect any chapter.
                affected = [chapter for chapter in chapters if chapter in saved] or chapters
                result, submission = _grade_workspace(grader, affected)
                outcomes = {e.id: _summarize_outcome(e) for e in result.exercises}
                baseline = outcomes | previous
                changed = [e for e in result.exercises if baseline[e.id] != outcomes[e.id]]
                previous |= outcomes
                _report_result(result, submission, grader.course, changed)
                _report_faults(grader, result, submission, changed, has_new_save)
            except InputError as error:
                print(error)
            checked_at = time.strftime("%X")
            print(
                tr(
                    "Checked at {checked_at}. Save to check again; Ctrl-C stops.",
                    checked_at=checked_at,
                ),
                end="\n\n",
                flush=True,
            )


def _summarize_outcome(exercise: "ExerciseResult") -> object:
    return [
        (case.status, case.detail and (_omit_line_numbers(case.detail.message), case.detail.output))
        for case in exercise.cases
    ]


def _omit_line_numbers(value: object) -> object:
    """Drop a message's `line` parameters, which unrelated edits would change."""
    from grader.messages import Message

    if not isinstance(value, Message):
        return value
    parameters = value.parameters.items()
    return value.code, {name: _omit_line_numbers(v) for name, v in parameters if name != "line"}


def _run_list(args: Namespace) -> None:
    from grader.reports.terminal import print_exercise_list

    if _report_written_only(args):
        return
    with _open_public_grader(args) as grader:
        print_exercise_list(_grade_workspace(grader)[0])
        _print_written_questions(grader.course, args.names, is_listed=True)
