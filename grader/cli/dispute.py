"""`grader dispute`: show students the hidden cases that they failed."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader.catalogs import activate_language
from grader.cli import options
from grader.errors import InputError

if TYPE_CHECKING:
    from grader.course.config import Course


def register_commands(commands: options.Commands) -> None:
    summary = "show a student the hidden cases that failed"
    parser = options.add_command(commands, "dispute", _run_dispute, summary)
    add = parser.add_argument
    add("batch", type=Path, metavar="DIR", help="the --out of `grader batch`")
    add("student", nargs="?", metavar="STUDENT", help="a student ID")
    add("exercise", nargs="?", metavar="EXERCISE")
    add("--release", action="store_true", help="write a page of all exercises for every student")
    add("--closed", action="store_true", help="confirm that no more submissions are accepted")
    options.add_trust(parser)


def _run_dispute(args: argparse.Namespace) -> None:
    from grader.batch.output import lock_directory
    from grader.batch.paths import BatchPaths
    from grader.batch.store import get_batch_root

    if (args.release and args.student) or not (args.release or args.exercise):
        raise InputError("Name a student and an exercise, or give --release for the whole class.")
    course, paths = options.load_full_course(args), BatchPaths(get_batch_root(args.batch))
    with lock_directory(paths, create=False):  # a concurrent regrade could reassign the upload
        _write_pages(args, course)


def _write_pages(args: argparse.Namespace, course: "Course") -> None:
    from grader.batch.disputes import DisputeWriter
    from grader.batch.store import load_course_batch

    writer = DisputeWriter(load_course_batch(args.batch, course.title), course, not args.unconfined)
    if not args.language and (inputs := writer.record.inputs):
        activate_language(course.root, inputs.language)
    reused = writer.find_reused_exercises()
    if args.release:
        directory = writer.release_pages(args.closed)
        for exercise, assignment in reused.items():
            print(f"Left out: {exercise}, whose data {assignment} still uses.")
        print(f"A page for each student: {directory}")
        print(f"Mail merge file:         {writer.batch.paths.release_mail_merge}")
        return
    reason = writer.explain_open_status(closed=True)
    page = writer.write_dispute_page(args.student, args.exercise)
    print(page)
    if page.stem in reused:
        reason = f"{reused[page.stem]} still uses the same data."
    if reason:
        print(f"The page shows hidden data, so do not distribute it yet: {reason}")
