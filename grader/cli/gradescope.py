"""`grader gradescope`: the zip to upload as an assignment's autograder."""

from argparse import Namespace
from pathlib import Path

from grader.cli.options import Commands, add_command, add_only, load_full_course
from grader.errors import InputError
from grader.i18n import get_language

_STARTUP_SECONDS = 30  # seconds for the container to start and stop


def register_commands(commands: Commands) -> None:
    parser = add_command(commands, "gradescope", _run_gradescope, "write the autograder zip")
    parser.add_argument("out", type=Path, metavar="FILE", help="such as build/autograder.zip")
    add_only(parser)
    parser.add_argument(
        "--hidden",
        choices=("after_published", "after_due_date", "visible", "hidden"),
        default="after_published",
        help="when students see the verdicts of hidden cases; by default %(default)s",
    )
    summary = "the time limit set on Gradescope (10)"
    parser.add_argument("--minutes", type=int, default=10, metavar="N", help=summary)


def _run_gradescope(args: Namespace) -> None:
    from grader.ci.gradescope.bundle import write_autograder
    from grader.ci.gradescope.run import AutograderOptions
    from grader.course.names import select
    from grader.reports.summary import format_points

    if not 1 <= args.minutes <= 40:
        raise InputError("--minutes must be from 1 to 40, which is Gradescope's longest limit.")
    course = load_full_course(args)
    selection = select(course, args.only)
    timeout_seconds = args.minutes * 60 - _STARTUP_SECONDS
    options = AutograderOptions(args.only, args.hidden, get_language())
    write_autograder(course, options, timeout_seconds, args.out)
    total = sum(e.points for e in selection.exercises if e.name not in selection.optional)
    print(f"Wrote {args.out}. It contains the answers and the seed: give it to no student.")
    memory = f"{course.limits.memory_mb + 512} MB or more"
    print(f"On Gradescope, set {format_points(total)} points, {args.minutes} minutes and {memory}.")
