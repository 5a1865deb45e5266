"""`grader language`: switch a copy of the course to another language."""

from argparse import Namespace

from grader.catalogs import STUDENT_LANGUAGE_FILE, activate_language
from grader.cli.options import Commands, add_command
from grader.i18n import tr


def register_commands(commands: Commands) -> None:
    summary = tr("switch the statements and the feedback to a language, keeping your code")
    parser = add_command(commands, "language", _run_language, summary)
    parser.add_argument("code", metavar="CODE", help=tr("such as en or zh"))


def _run_language(args: Namespace) -> None:
    from grader.course.config import load_course
    from grader.course.stubs import write_stubs
    from grader.files import write_atomic
    from grader.release.workspace import apply_pending_release

    course = load_course(args.course)
    language = activate_language(course.root, args.code)
    write_atomic(course.root / STUDENT_LANGUAGE_FILE, f"{language}\n")
    if course.has_reference:
        write_stubs(course, [chapter.id for chapter in course.chapters])
    for line in apply_pending_release(course)[1]:
        print(line)
    print(tr("The language of this copy is now {language}.", language=language))
