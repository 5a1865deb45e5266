"""Open a batch's decision store, and migrate the decisions of a version 1 directory into it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from grader.batch.manual_scores import SCORE
from grader.batch.policy import read_policy
from grader.batch.policy_decisions import ADJUSTMENT, AdjustmentValue, import_policy
from grader.batch.row_revisions import build_table
from grader.batch.store import Batch
from grader.decisions.records import Attribution, Key
from grader.decisions.store import DecisionStore, open_store
from grader.errors import InputError
from grader.files import write_atomic
from grader.tables.io import encode_csv
from grader.tables.notice import Notice

_MIGRATION = Attribution("unknown", "migration", "typed into the gradebook")


@contextmanager
def open_decisions(batch: Batch, dry_run: bool = False) -> Iterator[DecisionStore]:
    """Open the store of `batch`. This needs no directory lock, so it works during a run."""
    path = batch.paths.decisions
    if batch.record.decision_revision and not path.exists():
        raise InputError(f"{path}, which holds the staff decisions, is missing. Restore it.")
    with open_store(path, dry_run) as store:
        if not store.read_state("migration", bool):
            with store.transaction():
                if not store.read_state("migration", bool):  # another process may have been first
                    _migrate_record(store, batch)
                    store.write_state("migration", "finished", True)
        yield store


def _migrate_record(store: DecisionStore, batch: Batch) -> None:
    record = batch.record
    for student, score in record.manual_scores.items():
        store.record_decision(Key(SCORE, student), score, _MIGRATION, 0)
    build_table(store, record)
    if not record.run:
        return
    import_policy(store, read_policy(batch.policy_path, has_default_due=True))
    # Version 1 had no maximum, so an adjustment that it applied above one is a bonus.
    for row in record.rows:
        if row.score is not None and row.score > record.max_score:
            for decision in store.list_current(ADJUSTMENT, row.student):
                value = AdjustmentValue(decision.value["points"], bonus=True)
                key = Key(ADJUSTMENT, row.student, decision.subject)
                attribution = replace(_MIGRATION, source="policy", reason=decision.reason)
                store.record_decision(key, value, attribution, decision.revision)


def queue_notices(store: DecisionStore, notices: list[Notice], run: int) -> None:
    """Keep `notices` until run number `run` has reported them, even if a run is killed."""
    for notice in notices:
        store.write_state("notices", ascii(notice), (run, notice))


def list_queued_notices(store: DecisionStore, run: int) -> list[Notice]:
    queued = store.read_state("notices", tuple[int, Notice]).values()
    return [notice for last_run, notice in queued if last_run >= run]


def write_log(batch: Batch, store: DecisionStore) -> None:
    """Write every decision to decisions.csv, if there is any."""
    header = [
        "revision",
        "time",
        "author",
        "source",
        "kind",
        "student",
        "subject",
        "value",
        "reason",
        "staff_only",
    ]
    rows: list[list[object]] = [list(header)]
    for d in store.list_log():
        value = msgspec.json.encode(d.value).decode() if isinstance(d.value, dict) else d.value
        rows.append(
            [d.revision, d.time.isoformat(timespec="seconds"), d.author, d.source, d.kind]
            + [d.student, d.subject, "(lifted)" if value is None else value]
            + [d.reason, "yes" if d.is_staff_only else "no"]
        )
    if len(rows) > 1:
        write_atomic(batch.paths.decision_log, encode_csv(rows))
