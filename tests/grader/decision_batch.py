"""A batch of the tiny course, with the actions that staff take on it."""

import csv
import io

from grader.batch.decisions import open_decisions
from grader.batch.store import Batch, read_record
from grader.cli import main
from grader.decisions.records import Attribution
from tests.grader.test_batch import TINY, read_csv


def write_csv(path, rows, encoding="utf-8-sig", delimiter=","):
    writer = csv.DictWriter(buffer := io.StringIO(), list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes(buffer.getvalue().encode(encoding))


def edit_gradebook(output_directory, edits, rows=None, **options):
    """Save `rows` (default: the current ones) with `edits`, a score or a dict for each student."""
    path = output_directory / "gradebook.csv"
    edits = {k: v if isinstance(v, dict) else {"score": v} for k, v in edits.items()}
    write_csv(path, [r | edits.get(r["student"], {}) for r in rows or read_csv(path)], **options)


def open_batch_store(output_directory):
    return open_decisions(Batch(output_directory, read_record(output_directory)))


def record_in_app(output_directory, key, value, reason=""):
    with open_batch_store(output_directory) as store:
        attribution = Attribution("ann", "app", reason)
        return store.record_decision(key, value, attribution, store.get_revision(key))


def run_total(output_directory, *options):
    """Return the exit status of `grader total`, and its total for each student."""
    path = output_directory.parent / "total.csv"
    status = main(
        list(map(str, ("total", output_directory, "--course", TINY, "--out", path, *options)))
    )
    return status, {} if status else {row["student"]: row["total"] for row in read_csv(path)}
