"""Every gradebook row that was ever written, so that an edit is compared with its own original."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from grader.batch.manual_scores import SCORE
from grader.batch.store import BatchRecord, GradebookRow
from grader.decisions.records import Kind
from grader.decisions.store import DecisionStore
from grader.tables.io import format_cell, normalize_id

NOTE = Kind("note", str)  # a cell in a column that staff added; the subject is its header
REVISION_HEADER = "revision"
_LEADING_HEADERS = ("student", "name", "score", "max_score", "status")
_TRAILING_HEADERS = ("raw_score", "changes", "cause", "received", "submission", "checksum")
_NAMESPACE = "rows"

Cell = str | float | None


class RowRevision(msgspec.Struct):
    cells: dict[str, str] = {}  # by header
    notes: dict[str, str] = {}  # the cells of the columns that staff added, by header
    decision_revision: int = 0  # of the latest score or note decision that the row shows

    @property
    def id(self) -> str:
        # The prefix stops a spreadsheet from reading the digest as a number.
        return "r" + hashlib.sha256(ascii(self).encode()).hexdigest()[:10]


def list_headers(record: BatchRecord) -> list[str]:
    return [*_LEADING_HEADERS, *record.exercises, *record.question_names, *_TRAILING_HEADERS]


def format_adjustments(row: GradebookRow) -> str:
    return "; ".join(map(str, row.changes))


def build_table(store: DecisionStore, record: BatchRecord) -> list[list[Cell]]:
    """Return the gradebook with its header, and store the revision of each row."""
    notes: dict[str, dict[str, str]] = defaultdict(dict)
    note_headers: dict[str, None] = {}  # in the order of their creation
    decision_revisions = {}
    for decision in store.list_log():
        if decision.kind in (SCORE.name, NOTE.name):
            decision_revisions[normalize_id(decision.student)] = decision.revision
        if decision.kind == NOTE.name:
            note_headers[decision.subject] = None
    for decision in store.list_current(NOTE):
        notes[decision.subject][normalize_id(decision.student)] = decision.value
    headers, latest_ids = list_headers(record), _find_latest_ids(store)
    table: list[list[Cell]] = [
        [*headers, REVISION_HEADER, *(h for h in note_headers if h in notes)]
    ]
    for row in record.rows:
        key, time = normalize_id(row.student), row.received.isoformat() if row.received else None
        cells: list[Cell] = [row.student, row.name, row.score, record.max_score, row.status]
        cells += map(row.exercises.get, record.exercises)
        cells += map(row.written.get, record.question_names)
        cells += row.raw_score, format_adjustments(row), row.cause, time, row.origin, row.checksum
        revision = RowRevision(
            dict(zip(headers, map(_format_text, cells), strict=True)),
            {header: notes[header].get(key, "") for header in note_headers if header in notes},
            decision_revisions.get(key, 0),
        )
        revision_id = revision.id
        if latest_ids.get(key) != revision_id:
            store.write_state(_NAMESPACE, revision_id, revision)
        table.append([*cells, revision_id, *_restore_numbers(revision.notes.values())])
    return table


def read_revisions(store: DecisionStore) -> dict[str, dict[str, RowRevision]]:
    """Map each normalized student ID to the revisions of its row by ID, oldest first."""
    revisions: dict[str, dict[str, RowRevision]] = defaultdict(dict)
    for revision_id, revision in store.read_state(_NAMESPACE, RowRevision).items():
        revisions[normalize_id(revision.cells["student"])][revision_id] = revision
    return revisions


def _find_latest_ids(store: DecisionStore) -> dict[str, str]:
    return {key: next(reversed(by_id)) for key, by_id in read_revisions(store).items()}


def _format_text(cell: Cell) -> str:
    return format_cell(cell).encode(errors="replace").decode()


def _restore_numbers(texts: Iterable[str]) -> list[Cell]:
    """Convert numeric `texts` to floats, so that -1 is not escaped as a formula."""
    cells: list[Cell] = []
    for text in texts:
        is_number = text.isascii() and text.removeprefix("-").replace(".", "", 1).isdigit()
        cells.append(float(text) if is_number and format_cell(float(text)) == text else text)
    return cells
