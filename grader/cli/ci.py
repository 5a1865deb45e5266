"""`grader ci`: the steps of the workflows."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from grader.cli.options import Commands, add_command, add_course, add_names
from grader.course.location import find_nearest_course
from grader.i18n import get_language, tr


def register_commands(commands: Commands) -> None:
    parser = commands.add_parser("ci", help=tr("steps for GitHub Actions and GitLab CI"))
    steps = parser.add_subparsers(title=tr("steps"), metavar="STEP", required=True)
    check = add_command(steps, "check", _run_check, tr("check, with a job summary and junit.xml"))
    add_names(check)
    comment = steps.add_parser("comment", help=tr("post a finished check on its pull request"))
    add_course(comment)
    comment.set_defaults(run=_run_comment)
    if not find_spec("grader.batch"):  # in a handout
        return
    fetch = steps.add_parser("fetch", help="staff: download pull requests into DIR/submissions")
    fetch.add_argument("pulls", nargs="+", metavar="PULL", help="its address, or owner/name#7")
    fetch.add_argument("--out", type=Path, required=True, metavar="DIR")
    fetch.set_defaults(run=_run_fetch)
    post = steps.add_parser("post", help="staff: post what `batch` wrote to DIR/marks")
    post.add_argument("directory", type=Path, metavar="DIR")
    add_course(post)
    post.set_defaults(run=_run_post)


def _run_check(args: Namespace) -> int:
    from grader.ci.check import run_ci_check
    from grader.cli import main
    from grader.course.config import load_course

    # Not loaded here, so that errors in the course also reach the job summary.
    root = args.course or find_nearest_course(Path.cwd()) or load_course().root
    options = [f"--course={root}", f"--language={get_language()}"]
    return run_ci_check(root, lambda: main(["check", *options, *args.names]))


def _run_comment(args: Namespace) -> int:
    from grader.ci.relay import relay_scores

    return relay_scores()


def _run_fetch(args: Namespace) -> int:
    from grader.ci.staff import fetch_submissions

    return fetch_submissions(args.pulls, args.out)


def _run_post(args: Namespace) -> int:
    from grader.ci.staff import post_grades

    return post_grades(args.directory)
