"""The authors' commands: stubs and verify."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.cli.options import Commands, add_command, add_names, add_only, load_full_course
from grader.text import decode_source

if TYPE_CHECKING:
    from grader.course.config import Course


def register_commands(commands: Commands) -> None:
    stubs = add_command(commands, "stubs", _run_stubs, "update exercises/, keeping all work")
    add_names(stubs)
    stubs.add_argument("--check", action="store_true", help="only report whether any is stale")
    verify = add_command(commands, "verify", _run_verify, "verify the course's cases and solutions")
    add_only(verify)
    verify.add_argument("--mutants", action="store_true", help="list mutants that the cases miss")
    verify.add_argument("--seeds", type=int, default=0, metavar="N", help="try N more seeds")


def _run_stubs(args: Namespace) -> int:
    from grader.course.config import load_course
    from grader.course.names import select
    from grader.course.stubs import find_stale_stubs, write_stubs

    course = load_course(args.course)
    chapters = select(course, args.names).chapters
    if not args.check:
        written = write_stubs(course, chapters)
        lines = [f"Wrote exercises/{chapter}.py" for chapter in written]
        lines += _describe_outdated_definitions(course, chapters)
        print("\n".join(lines) or "The stubs are up to date.")
        return 0
    outdated = [chapter.id for chapter, _ in find_stale_stubs(course, chapters)]
    for chapter in outdated:
        print(f"exercises/{chapter}.py is stale: run `grader stubs`.")
    return 1 if outdated else 0


def _describe_outdated_definitions(course: "Course", chapter_ids: list[str]) -> Iterator[str]:
    """`stubs` never rewrites a provided definition, since it cannot tell who changed it."""
    from grader.course.provided import find_outdated_names

    for chapter in map(course.get_chapter, chapter_ids):
        path = f"exercises/{chapter.id}.py"
        text = decode_source((course.root / path).read_bytes())
        if names := ", ".join(find_outdated_names(chapter.header, text)):
            yield f"{path} differs from the course in {names}. To regenerate, move the file away."


def _run_verify(args: Namespace) -> int:
    from grader.course.names import select
    from grader.verify.run import verify_course

    course = load_full_course(args)
    return 0 if verify_course(course, select(course, args.only), args.mutants, args.seeds) else 1
