"""The batch as of its last finished run, with the lookups that requests need."""

import hmac
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.batch.intake import Intake, load_intake
from grader.batch.store import Batch, GradebookRow
from grader.review.redaction import Redactor
from grader.tables.columns import find_id_columns, find_name_columns
from grader.tables.io import normalize_id
from grader.tables.roster import Roster

_MAX_GROUP_COUNT = 100  # a roster column with more distinct values cannot split the work


@dataclass(frozen=True)
class Entry:
    """One student."""

    row: GradebookRow
    key: str  # the normalized ID
    handle: str  # a pseudonym, used in every URL
    basis: str  # the checksum of the upload

    @property
    def needs_marks(self) -> bool:
        return bool(self.row.origin) and self.row.status not in ("missing", "excused")


class RunData:
    """What changes only when the batch is graded again. Each part is read on first use."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self.groups: dict[str, list[Any]] | None = None  # see groups.load_groups

    @cached_property
    def intake(self) -> Intake:
        return load_intake(self._batch.paths)

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self._batch.record.rows)

    @cached_property
    def roster_columns(self) -> dict[str, dict[str, str]]:
        """Map each column that groups the class, such as a section, to its values by student."""
        if not (table := self.intake.roster):
            return {}
        students = Roster(table).match_rows(table)
        records = {
            normalize_id(students[number].id): cells
            for number, cells in table.iter_records()
            if number in students
        }
        excluded = {*find_id_columns(table), *find_name_columns(table)}
        columns = {}
        for index, header in enumerate(table.header):
            values = {key: cells[index] for key, cells in records.items()}
            counts = Counter(filter(None, values.values()))
            is_grouping = 1 < len(counts) <= min(counts.total() / 2, _MAX_GROUP_COUNT)
            if header and index not in excluded and is_grouping:
                columns[header] = values
        return columns


class Snapshot:
    def __init__(self, batch: Batch, secret: str, previous: "Snapshot | None") -> None:
        self.batch, self.record = batch, batch.record
        is_same_run = previous and previous.record.run == batch.record.run
        self.run: RunData = previous.run if previous and is_same_run else RunData(batch)
        self.entries = []
        for row in batch.record.rows:
            key = normalize_id(row.student)
            handle = hmac.digest(secret.encode(), ascii(key).encode(), "sha256").hex()[:12]
            self.entries.append(Entry(row, key, handle, row.upload_checksum))
        self.by_handle = {entry.handle: entry for entry in self.entries}
        self.by_key = {entry.key: entry for entry in self.entries}
        self.queue = [entry for entry in self.entries if entry.needs_marks]
        # Roster order would reveal who is who.
        self.anonymous_queue = sorted(self.queue, key=lambda entry: entry.handle)
        self._teams: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.queue:
            self._teams.setdefault((entry.row.origin, entry.basis), []).append(entry)

    def list_teammates(self, entry: Entry) -> list[Entry]:
        """Return the other students whose graded upload is the same one as `entry`'s."""
        upload = entry.row.origin, entry.basis
        return [e for e in self._teams.get(upload, ()) if e.handle != entry.handle]

    def find_entry(self, student_id: str) -> Entry | None:
        return self.by_key.get(normalize_id(student_id))
