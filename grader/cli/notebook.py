"""`grader notebook`: write a starter notebook, or serve the kernel that runs one."""

from argparse import SUPPRESS, Namespace

from grader.cli.options import Commands, add_command
from grader.errors import InputError
from grader.i18n import tr


def register_commands(commands: Commands) -> None:
    summary = tr("write a starter notebook to exercises/")
    parser = add_command(commands, "notebook", _run_notebook, summary)
    summary = tr("a chapter (02), an exercise or an assignment")
    parser.add_argument("name", nargs="?", metavar="NAME", help=summary)
    parser.add_argument("--serve", action="store_true", help=SUPPRESS)


def _run_notebook(args: Namespace) -> None:
    from grader.course.config import load_course
    from grader.release.workspace import apply_pending_release

    if not args.name and not args.serve:
        raise InputError(tr("Name a chapter, an exercise or an assignment."))
    course, messages = apply_pending_release(load_course(args.course))
    if args.serve:
        from grader.notebooks.server import serve_kernel

        serve_kernel(course, messages)
    else:
        from grader.notebooks.starter import write_starter_notebooks

        print(*messages, *write_starter_notebooks(course, args.name), sep="\n")
