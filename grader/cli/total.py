"""`grader total`: combine a term's gradebooks."""

import argparse
from collections import Counter
from pathlib import Path

from grader.cli import options
from grader.errors import InputError
from grader.text import sanitize_text


def register_commands(commands: options.Commands) -> None:
    summary = "combine a term's gradebooks into weighted totals"
    parser = options.add_command(commands, "total", _run_total, summary)
    add = parser.add_argument
    add("gradebooks", nargs="+", type=Path, metavar="DIR", help="each --out of `grader batch`")
    add("--out", type=Path, default="total.csv", metavar="FILE", help="CSV or xlsx (%(default)s)")
    add("--plan", type=Path, metavar="FILE", help="weights, other columns, overrides, bands")
    add("--drop-lowest", type=int, default=0, metavar="N", help="number of gradebooks to drop")
    add("--roster", type=Path, metavar="FILE", help="the current roster")


def _run_total(args: argparse.Namespace) -> int:
    from grader.batch.store import load_course_batch
    from grader.course.config import load_course
    from grader.files import write_atomic
    from grader.reports.writer import is_generated_file
    from grader.term.components import GRADER_ERROR, read_components, read_plan
    from grader.term.distribution import render_distribution, sort_bands
    from grader.term.totals import compute_totals, write_totals

    course = load_course(args.course)
    batches = [load_course_batch(path, course.title) for path in args.gradebooks]
    components = read_components(batches, course, args.plan)
    totals = compute_totals(components, args.roster, args.drop_lowest)
    bands, page = sort_bands(read_plan(args.plan).bands, args.plan), args.out.with_suffix(".html")
    if page.exists() and not is_generated_file(page):
        raise InputError(f"{page} was not written by `grader total`. Choose another --out.")
    write_totals(args.out, components, totals, bands)
    write_atomic(page, render_distribution(course.title, totals, bands))
    total_weight = sum(component.weight for component in components)
    for component in components:
        fraction = component.weight / total_weight
        print(f"{fraction:6.1%}  {component.name}, out of {component.max_score:g}")
        for warning in component.warnings:
            print(f"        {warning}")
    print(f"{sum(t.is_final for t in totals)} of {len(totals)} totals are final: {args.out}")
    print(f"Distribution: {page}")
    unresolved = Counter(item for total in totals for item in total.unresolved.items())
    for (name, status), count in unresolved.most_common():
        remedy = "mark its written questions" if status == "pending" else "regrade, or use the plan"
        print(f"  Students without a total because {name} is {status}: {count}; {remedy}.")
    if not args.plan and (total := next((t for t in totals if t.unresolved), None)):
        entry = f'students."{total.student.id}"."{next(iter(total.unresolved))}" = "excused"'
        print(f"For example, in a --plan file: {sanitize_text(entry)}")
    return 3 if any(status == GRADER_ERROR for _, status in unresolved) else 0
