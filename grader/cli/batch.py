"""`grader batch`: grade an LMS export and write a gradebook."""

import argparse
from collections import Counter
from pathlib import Path

from grader.cli import options
from grader.errors import InputError
from grader.text import sanitize_text

_MAX_LIST_LINES = 20


def register_commands(commands: options.Commands) -> None:
    summary = "grade a class: a gradebook, feedback and a class page"
    parser = commands.add_parser("batch", help=summary)
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="an LMS export, or a directory of submissions")
    add("--out", type=Path, required=True, metavar="DIR", help="one directory per assignment")
    options.add_only(parser)
    add("--roster", type=Path, metavar="FILE", help="the class list: CSV or a spreadsheet")
    add("--sheet", type=Path, metavar="FILE", help="the LMS grade sheet to fill in")
    add("--column", metavar="HEADER", help="the sheet's column for the scores")
    add("--comment-column", metavar="HEADER", help="the sheet's column for a short diagnosis")
    add("--policy", type=Path, metavar="FILE", help="grading policy; by default DIR/policy.toml")
    earlier_help = "an earlier year's submissions, to include in the similarity check"
    add("--earlier", type=Path, action="append", default=[], metavar="DIR", help=earlier_help)
    for name in ("roster", "sheet", "earlier"):
        add(f"--no-{name}", action="store_true", help=f"forget the previous run's --{name}")
    add("--jobs", type=int, metavar="N", help="processes; by default one for each core")
    add("--scores-only", action="store_true", help="write no pages")
    add("--locate-faults", action="store_true", help="also search for each student's faulty lines")
    add("--no-cache", action="store_true", help="also regrade unchanged submissions")
    options.add_trust(parser)
    options.add_course(parser)
    parser.set_defaults(run=run_batch_command)


def run_batch_command(args: argparse.Namespace) -> int:
    from grader.batch.options import BatchOptions
    from grader.batch.paths import BatchPaths
    from grader.batch.pipeline import run_batch
    from grader.course.seed import is_private_seed
    from grader.tables.io import format_cell

    if args.jobs is not None and args.jobs < 1:
        raise InputError("--jobs must be at least 1.")
    course = options.load_trusted_course(args, args.path)
    fields = {k: v for k, v in vars(args).items() if k in BatchOptions.__struct_fields__}
    given = {name: value for name, value in fields.items() if value is not None}
    batch, graded_count = run_batch(course, BatchOptions(output_directory=args.out, **given))
    if batch.record.names and not args.only:
        print(f"Using --only {' --only '.join(batch.record.names)}, as the previous run did.")
    for name in ("roster", "sheet"):
        if not getattr(args, name) and (path := getattr(batch.record.inputs, name)):
            print(f"Using --{name} {path}, as the previous run did.")
    record, paths = batch.record, BatchPaths(args.out)
    counts = Counter(row.status for row in record.rows)
    summary = ", ".join(f"{n} {status.replace('_', ' ')}" for status, n in counts.most_common())
    print(f"{len(record.rows)} students: {summary}. Submissions run this time: {graded_count}.")
    if record.confinement:
        print(f"Confinement: {record.confinement}")
    if not is_private_seed(record.seed):
        print("This batch keeps the published seed. A new --out uses the private one.")
    notices = [f"{n.kind.replace('_', ' ')}: {n.subject}: {n.text}" for n in record.notices]
    _print_list("Needs attention", notices, paths.notices)
    if notices:
        policy = record.policy or paths.default_policy
        print(f"Resolve these with `grader review {args.out}`,")
        print(f"or edit {policy} and run this command again.")
    changes = [
        f"{change.student}: {format_cell(change.old)} -> {format_cell(change.new)} ({change.cause})"
        for change in record.grade_changes
        if change.run == record.run
    ]
    _print_list("Changed scores", changes, paths.grade_changes)
    if counts["pending"]:
        print(f"\nTo mark the written questions: grader review {args.out}")
    print(f"\nGradebook:  {paths.gradebook}\nTo upload:  {paths.upload}")
    if not args.scores_only:
        print(f"Class page: {paths.overview}")
    return 3 if counts["grader_error"] else 0


def _print_list(title: str, lines: list[str], full_list_path: Path) -> None:
    if lines:
        print(f"\n{title} ({len(lines)}, all in {full_list_path}):")
    for line in lines[:_MAX_LIST_LINES]:
        # Students choose these names, so they may contain terminal escape sequences.
        print("  " + sanitize_text(line[:500], " ").replace("\n", " "))
