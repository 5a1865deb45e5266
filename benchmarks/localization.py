"""Measure fault localisation on labelled wrong solutions.

    python benchmarks/localization.py DIRECTORY [--public] [--dump FILE] [--every N]

Each item is a directory, at any depth, with the submission in wrong/ and a label.json that holds
`exercise`, `kind`, `cause` and the faulty `lines`. Times are the CPU time of the grader and its
workers.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import psutil

from grader.course.config import load_course
from grader.course.names import select
from grader.grading.session import open_grader
from grader.localization.locator import FaultLocator
from grader.submission.find import read_submission


def read_cpu_seconds():
    """Zygotes count their reaped workers as children."""
    zygotes = psutil.Process().children()
    return time.process_time() + sum(sum(zygote.cpu_times()[:4]) for zygote in zygotes)


def measure_item(grader, label_path):
    label = json.loads(label_path.read_text("utf-8"))
    submission = read_submission(label_path.parent / "wrong", grader.course)
    exercises = [e for e in grader.course.exercises if e.name == label["exercise"]]
    result = grader.grade(submission, "student", exercises)
    start = read_cpu_seconds()
    FaultLocator(grader).locate_faults(result, submission)
    seconds = read_cpu_seconds() - start
    [exercise] = result.exercises
    return label | {
        "item": str(label_path.parent),
        "status": exercise.status,
        "diagnosis": exercise.diagnosis and str(exercise.diagnosis),
        "suspect_lines": [suspect.line.number for suspect in exercise.suspect_lines],
        "reasons": [str(suspect.reason) for suspect in exercise.suspect_lines],
        "seconds": round(seconds, 3),
    }


def has_true_line(item):
    return not set(item["lines"]).isdisjoint(item["suspect_lines"])


SHARES = {
    "true line": has_true_line,
    "true first": lambda item: any(line in item["lines"] for line in item["suspect_lines"][:1]),
    "all wrong": lambda item: item["suspect_lines"] and not has_true_line(item),
    "no line": lambda item: not item["suspect_lines"],
    "diagnosis": lambda item: item["diagnosis"],
    "either": lambda item: item["diagnosis"] or has_true_line(item),
}


def print_table(items):
    headings = ["items", *SHARES, "lines shown", "median s", "max s"]
    print(f"{'kind':<12}" + "".join(f"{heading:>12}" for heading in headings))
    for kind in [*sorted({item["kind"] for item in items}), "all"]:
        group = [item for item in items if kind in (item["kind"], "all")]
        cells = [len(group)]
        cells += [
            f"{statistics.mean(bool(test(i)) for i in group):.1%}" for test in SHARES.values()
        ]
        line_counts = [len(item["suspect_lines"]) for item in group if item["suspect_lines"]]
        seconds = [item["seconds"] for item in group]
        figures = statistics.mean(line_counts or [0]), statistics.median(seconds), max(seconds)
        cells += [f"{figure:.2f}" for figure in figures]
        print(f"{kind:<12}" + "".join(f"{cell:>12}" for cell in cells))
    print("either: a true line or any diagnosis. Whether a diagnosis is true needs --dump.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--course", type=Path)
    parser.add_argument("--public", action="store_true", help="only the cases that `check` runs")
    parser.add_argument("--dump", type=Path, help="write each label and outcome, as JSON Lines")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth item")
    args = parser.parse_args()
    label_paths = sorted(args.directory.rglob("label.json"))[:: args.every]
    if not label_paths:
        parser.error(f"{args.directory} contains no label.json")
    course = load_course(args.course)
    with open_grader(course, select(course, []), hidden=not args.public, figures=False) as grader:
        items = [measure_item(grader, path) for path in label_paths]
    if args.dump:
        args.dump.write_text("".join(json.dumps(item) + "\n" for item in items), "utf-8")
    failing = [item for item in items if item["status"] != "passed"]
    print(f"{len(items) - len(failing)} of {len(items)} items pass every case, and are left out.")
    if failing:
        print_table(failing)


if __name__ == "__main__":
    main()
