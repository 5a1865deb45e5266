"""`grader marks`: mark written questions in a spreadsheet."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import options
from grader.errors import InputError
from grader.text import sanitize_text

if TYPE_CHECKING:
    from grader.batch.store import Batch


def register_commands(commands: options.Commands) -> None:
    marks = commands.add_parser("marks", help="export or import the marks of written questions")
    actions = marks.add_subparsers(metavar="ACTION", required=True)
    exporter = options.add_command(actions, "export", _run_export, "write a table to fill in")
    importer = options.add_command(actions, "import", _run_import, "record a table's marks")
    for parser in (exporter, importer):
        parser.add_argument("directory", type=Path, metavar="DIR", help="an --out of `batch`")
        parser.add_argument("file", type=Path, metavar="FILE", help="CSV or a spreadsheet")
    importer.add_argument("--author", metavar="NAME", help="the marker; by default your login")


def _load_written_batch(directory: Path) -> "Batch":
    from grader.batch.store import load_batch

    batch = load_batch(directory)
    if not batch.record.questions:
        raise InputError(
            f"{directory} has no written question. "
            "Run `grader batch` with --only and an assignment that lists one."
        )
    return batch


def _run_export(args: Namespace) -> None:
    from grader.batch.mark_export import export_marks

    row_count = export_marks(_load_written_batch(args.directory), args.file)
    print(f"Wrote {row_count} rows to {args.file}. Fill in `points` and `comment`, then run:")
    print(f"  grader marks import {args.directory} {args.file}")


def _run_import(args: Namespace) -> None:
    from grader.batch.mark_import import import_marks
    from grader.batch.publish import refresh_batch
    from grader.batch.store import load_course_batch
    from grader.course.config import load_course
    from grader.decisions.records import get_login_name

    graded_with = Path(_load_written_batch(args.directory).record.course_directory)
    course = load_course(args.course or (graded_with if graded_with.is_dir() else None))
    batch = load_course_batch(args.directory, course.title)
    summary = import_marks(batch, args.file, args.author or get_login_name())
    print(f"Marks recorded: {summary.recorded_count}. Rows unchanged: {summary.unchanged_count}.")
    if summary.outdated_count:
        print(f"Unedited rows whose newer marks are kept: {summary.outdated_count}.")
    for line in summary.replacements:
        print("  " + sanitize_text(line, " "))
    try:
        batch = refresh_batch(course, args.directory)
    except InputError as error:
        raise InputError(
            f"The marks are recorded, but the gradebook is not updated: {error} "
            "Then run this command again."
        ) from None
    pending_count = sum(row.status == "pending" for row in batch.record.rows)
    print(f"Students still pending: {pending_count}. Gradebook: {batch.paths.gradebook}")
