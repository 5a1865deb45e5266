"""The command line: a thin layer that imports nothing heavy until a command runs."""

import argparse
import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from grader import ONE_THREAD, __version__
from grader.catalogs import activate_language
from grader.course.location import find_installed_course, find_nearest_course
from grader.errors import InputError, InternalError
from grader.i18n import N_, tr

_STUDENT_COMMANDS = ("check", "watch", "list", "hint", "notebook", "pack", "update", "language")
# The messages of argparse that a student is likely to see.
_ARGPARSE_MESSAGES = (
    N_("usage: "),
    N_("options"),
    N_("positional arguments"),
    N_("show this help message and exit"),
    N_("%(prog)s: error: %(message)s\n"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("expected one argument"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
)


def main(argv: Sequence[str] | None = None, default_root: Path | None = None) -> int:
    atexit.register(gc.freeze)  # or shutdown would scan every loaded library for cycles
    gc.set_threshold(20_000)  # a command allocates many objects, and few of them form cycles
    # A notebook kernel exports a backend that this environment may lack.
    os.environ.update(ONE_THREAD, MPLBACKEND="Agg")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _select_language(argv, default_root)
        args = build_parser().parse_args(argv)
        return args.run(args) or 0
    except BrokenPipeError:  # as in `grader list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError, InternalError) as error:
        print(f"grader: {error}", file=sys.stderr)
        return 3 if isinstance(error, InternalError) else 2
    except KeyboardInterrupt:
        return 130
    except Exception:
        traceback.print_exc()
        message = tr("this is an internal error in the grader, not in your work.")
        print(f"grader: {message}", file=sys.stderr)
        return 3


def _select_language(argv: Sequence[str] | None, default_root: Path | None) -> None:
    """Activate the language before the parser is built, so that --help is translated too."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--course", type=Path, nargs="?")
    parser.add_argument("--language", nargs="?")
    args, _ = parser.parse_known_args(argv)
    root = args.course or default_root or find_nearest_course(Path.cwd()) or find_installed_course()
    activate_language(root and root.resolve(), args.language)
    argparse._ = tr  # type: ignore[attr-defined]


def run_in_handout(root: Path, arguments: list[str]) -> int:
    """Run `check.py ARGUMENTS`: the default command is `check`, and the course is `root`."""
    commands = next(action.choices for action in build_parser()._actions if action.choices)
    if not arguments or arguments[0] not in (*commands, "-h", "--help", "--version"):
        arguments = ["check", *arguments]
    if arguments[0] in _STUDENT_COMMANDS:
        arguments = [arguments[0], f"--course={root}", *arguments[1:]]
    return main(arguments, root)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grader",
        description=tr("Check, grade and hand out Python exercises."),
        epilog=tr("Exit status: 0 success, 1 checks failed, 2 invalid input, 3 internal error."),
    )
    summary = tr("show the version and exit")
    parser.add_argument("--version", action="version", version=__version__, help=summary)
    commands = parser.add_subparsers(title=tr("commands"), metavar="COMMAND", required=True)
    # Discovered at run time, because a handout omits the staff modules.
    for module in iter_modules(__path__):
        if module.name != "options":
            import_module(f"{__name__}.{module.name}").register_commands(commands)
    return parser
