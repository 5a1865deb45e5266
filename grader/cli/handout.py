"""`grader handout` and `grader init`."""

from argparse import Namespace
from pathlib import Path

from grader.cli.options import Commands, add_command, add_only, load_full_course


def register_commands(commands: Commands) -> None:
    handout = add_command(commands, "handout", _run_handout, "write the student repository and zip")
    handout.add_argument("directory", type=Path, metavar="DIR", help="the same one all term")
    add_only(handout)
    init = commands.add_parser("init", help="create a new course, with an example chapter")
    init.add_argument("directory", type=Path, metavar="DIR")
    init.set_defaults(run=_run_init)


def _run_handout(args: Namespace) -> None:
    from grader.handout.build import write_handout

    print(
        *write_handout(load_full_course(args), args.only, args.directory, args.language), sep="\n"
    )


def _run_init(args: Namespace) -> None:
    from grader.handout.scaffold import create_course

    create_course(args.directory)
    print(f"Created a course in {args.directory}. Run `grader verify` there, and read README.md.")
