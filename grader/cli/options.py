"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from grader.course.location import find_nearest_course
from grader.errors import InputError
from grader.i18n import N_, tr

if TYPE_CHECKING:
    from grader.course.config import Course

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_NAME_HELP = N_("a chapter (02), an exercise or an assignment; by default all")


def add_command(
    commands: Commands, name: str, handler: Callable[..., int | None], summary: str
) -> argparse.ArgumentParser:
    """Add a subcommand that accepts --course and runs `handler`."""
    parser = commands.add_parser(name, help=summary)
    add_course(parser)
    parser.set_defaults(run=handler)
    return parser


def add_course(parser: argparse.ArgumentParser) -> None:
    """Add --course and --language. `main` activates the language before it builds the parser."""
    summary = tr("by default the nearest course.toml upwards, else the installed course")
    parser.add_argument("--course", type=Path, metavar="DIR", help=summary)
    summary = tr("the language of the output, such as zh; by default the course's")
    parser.add_argument("--language", metavar="CODE", help=summary)


def add_names(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=tr(_NAME_HELP))


def add_only(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", action="append", default=[], metavar="NAME", help=tr(_NAME_HELP))


def add_trust(parser: argparse.ArgumentParser) -> None:
    summary = "run the code with your own privileges: only for code that you trust"
    parser.add_argument("--unconfined", action="store_true", help=summary)


def load_full_course(args: argparse.Namespace) -> "Course":
    """Load `args.course`, rejecting a handout because it has no reference solutions."""
    from grader.course.config import load_course

    course = load_course(args.course)
    if not course.has_reference:
        raise InputError(
            tr("{root} is a handout. Name the full course with --course.", root=course.root)
        )
    return course


def load_trusted_course(args: argparse.Namespace, submission_path: Path) -> "Course":
    """Load the full course, rejecting one inside `submission_path`: cases are trusted."""
    if not submission_path.exists():
        raise InputError(f"{submission_path} does not exist.")
    nearest = None if args.course else find_nearest_course(Path.cwd())
    if nearest and nearest.resolve().is_relative_to(submission_path.resolve()):
        raise InputError(
            f"The course in {nearest} is part of {submission_path}, so a student may have "
            "written it. Name your own course with --course."
        )
    course = load_full_course(args)
    print(f"Course: {course.title} ({course.root})", flush=True)
    return course
