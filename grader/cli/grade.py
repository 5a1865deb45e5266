"""`grader grade`, and `grader doctor`, which tests the sandbox."""

import platform
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import options
from grader.cli.check import report_suspect_lines
from grader.i18n import tr

if TYPE_CHECKING:
    from grader.reports.images import PanelRenderer

_SETUP_ADVICE = {
    "Windows": "Install WSL2 (`wsl --install`), and grade inside it.",
    "Darwin": "Grade in a container built from the project's Dockerfile.",
    "Linux": "Ask an administrator for libseccomp (Debian: libseccomp2), and for either Linux 5.13 "
    "or later with `landlock` in its lsm= list, or root, or the right to run the project's "
    "Dockerfile.",
}


def register_commands(commands: options.Commands) -> None:
    grade = options.add_command(commands, "grade", _run_grade, "run all cases on one submission")
    grade.add_argument("path", type=Path, metavar="PATH", help="a directory, an archive or a file")
    grade.add_argument("--out", type=Path, required=True, metavar="DIR")
    grade.add_argument("--student", metavar="ID", help="by default the submission's own name")
    options.add_only(grade)
    options.add_trust(grade)
    summary = "report whether this machine can grade safely"
    options.add_command(commands, "doctor", _run_doctor, summary)


def _run_grade(args: Namespace) -> int:
    from grader.pool import count_cores
    from grader.reports.images import open_panel_renderer

    with open_panel_renderer(count_cores()) as render_panels:
        return _grade_submission(args, render_panels)


def _grade_submission(args: Namespace, render_panels: "PanelRenderer | None") -> int:
    from grader.course.names import select
    from grader.grading.session import count_chapter_processes, open_grader
    from grader.pool import count_cores
    from grader.reports.summary import describe_timeouts
    from grader.reports.terminal import print_result
    from grader.reports.writer import refuse_foreign_files, write_reports
    from grader.submission.find import get_submission_name, read_submission

    course = options.load_trusted_course(args, args.path)
    selection = select(course, args.only)
    submission = read_submission(args.path, course)
    refuse_foreign_files(args.out)
    student = args.student or get_submission_name(args.path)
    denied_paths, confined = [args.path, args.out], not args.unconfined
    process_count = count_chapter_processes(selection, count_cores())
    with open_grader(
        course, selection, confined=confined, denied_paths=denied_paths, process_count=process_count
    ) as grader:
        result = grader.grade(submission, student)
        write_reports(result, args.out, course, render_panels=render_panels)
        print_result(result)
        if notice := describe_timeouts(result):
            print(f"Needs attention: {notice}")
        for case in (case for exercise in result.exercises for case in exercise.cases):
            if case.status == "grader_error" and case.detail:
                print(f"For staff only: {case.id}: {case.detail.message}")
        report_suspect_lines(grader, result, submission, args.out, process_count=count_cores())
    if selection.written:
        print(f"Not in this score, and marked after `grader batch`: {', '.join(selection.written)}")
    print(tr("For the student: {path} and scores.json", path=args.out / "feedback.html"))
    print(
        tr(
            "For staff only:  {path} (confinement: {confinement})",
            path=args.out / "staff",
            confinement=result.confinement,
        )
    )
    return 3 if result.has_grader_error else 0


def _run_doctor(args: Namespace) -> int:
    from grader.course.seed import find_private_seed, get_seed_path
    from grader.sandbox.launcher import get_launcher_class
    from grader.sandbox.probe import CONFINEMENTS, list_backends, probe_confinement

    course = options.load_full_course(args)
    print(f"{platform.system()} {platform.release()}, Python {platform.python_version()}")
    print(f"Course: {course.title} ({course.root})")
    available = []
    for backend in list_backends():
        with closing(get_launcher_class()(course.limits, backend, [course.root])) as launcher:
            reason = probe_confinement(launcher, course, [course.root])
        print(f"  {CONFINEMENTS[backend]}: {f'no, {reason}' if reason else 'holds'}")
        if not reason:
            available.append(backend)
    try:
        import libarchive  # noqa: F401
    except Exception:
        print("  Archives cannot be unpacked: ask for libarchive (Debian: libarchive13).")
    if not find_private_seed(course):
        print(f"  The first graded submission creates a private seed in {get_seed_path(course)}.")
    if available:
        print(f"This machine can grade, with {CONFINEMENTS[available[0]]}.")
        return 0
    advice = _SETUP_ADVICE.get(platform.system(), _SETUP_ADVICE["Darwin"])
    print(f"This machine cannot grade safely. {advice}")
    return 1
