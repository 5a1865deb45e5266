"""`grader hint`: reveal the next step towards an exercise's solution."""

from argparse import Namespace

from grader.cli.options import Commands, add_command
from grader.errors import InputError
from grader.i18n import tr


def register_commands(commands: Commands) -> None:
    parser = add_command(commands, "hint", _run_hint, tr("show the next hint for an exercise"))
    summary = tr("an exercise; for a chapter or an assignment, its first unfinished one")
    parser.add_argument("name", metavar="NAME", help=summary)


def _run_hint(args: Namespace) -> None:
    from grader.course.config import load_course
    from grader.course.names import select
    from grader.pages.hints import format_hints, reveal_next_hint
    from grader.pages.state import read_state
    from grader.pages.writer import update_pages
    from grader.reports.console import print_text

    course = load_course(args.course)
    exercises, state = select(course, [args.name]).exercises, read_state(course)
    if not exercises:
        raise InputError(tr("{name} has no step hints.", name=args.name))
    exercise = next((e for e in exercises if state.get_status(e.name) != "passed"), exercises[-1])
    program = "grader" if course.has_reference else "python check.py"
    hints = reveal_next_hint(course, exercise)
    print_text(format_hints(exercise.name, hints, f"{program} hint {exercise.name}"))
    update_pages(course)
