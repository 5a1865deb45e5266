"""Record what staff typed into the gradebook, by a three-way merge with the row's revision."""

from pathlib import Path

from grader.batch.manual_scores import SCORE, parse_manual_score
from grader.batch.row_revisions import (
    NOTE,
    REVISION_HEADER,
    RowRevision,
    list_headers,
    read_revisions,
)
from grader.batch.store import Batch
from grader.decisions.records import Attribution, Key, get_login_name
from grader.decisions.store import DecisionStore
from grader.tables.io import (
    Table,
    format_cell,
    normalize_header,
    normalize_id,
    read_table,
    unescape_formula,
)
from grader.tables.notice import Notice
from grader.tables.scores import UNGRADED

SOURCE = "gradebook"
_ROUNDING_TOLERANCE = 0.0051  # a spreadsheet saves a number as displayed, often to two decimals
_IDENTIFYING_HEADERS = ("raw_score", "changes")  # they determine the score of an unedited row
# A spreadsheet may reformat the student ID and the checksum as numbers.
_UNCOMPARED_HEADERS = ("student", "score", "checksum")


def read_gradebooks(batch: Batch) -> dict[Path, Table]:
    paths = batch.paths.gradebook, batch.paths.workbook
    return {path: read_table(path, ["student"]) for path in paths if path.exists()}


def import_edits(store: DecisionStore, batch: Batch, tables: dict[Path, Table]) -> list[Notice]:
    """Record the edits in `tables`. Return a notice for each that is not applied or conflicts."""
    with store.transaction():
        importer = _EditImporter(store, batch)
        for table in tables.values():
            importer.import_table(table)
    return importer.notices


class _EditImporter:
    def __init__(self, store: DecisionStore, batch: Batch) -> None:
        self.store, self.record = store, batch.record
        self.notices: list[Notice] = []
        self._revisions = read_revisions(store)
        self._student = self._location = ""  # of the row being imported

    def import_table(self, table: Table) -> None:
        table.require_column("score")
        headers = self._resolve_headers(table)
        records = table.index_by_id(table.require_column("student"))
        for key, (number, values) in records.items():
            cells = {h: unescape_formula(text) for h, text in zip(headers, values, strict=True)}
            self._student, self._location = cells["student"], f"{table.path}, row {number}"
            revision_id = cells.pop(REVISION_HEADER, "").lower()
            original = self._revisions[key].get(revision_id)
            if original is None and (original := self._infer_revision(key, cells)) is None:
                continue
            self._import_score(cells["score"], original)
            for header, text in cells.items():
                if header in original.cells:
                    self._check_computed_cell(header, text, original.cells[header])
                elif header not in list_headers(self.record):
                    self._import_note(header, text, original)
            if revision_id in self._revisions[key]:
                for header in original.notes.keys() - cells.keys():  # the column was deleted
                    self._merge_edit(Key(NOTE, self._student, header), None, original)

    def _resolve_headers(self, table: Table) -> list[str]:
        """Return a unique header for each column, in the grader's spelling if it is its own."""
        own_headers = [*list_headers(self.record), REVISION_HEADER]
        spellings = {normalize_header(header): header for header in own_headers}
        headers: list[str] = []
        for index, text in enumerate(table.header):
            header = text if text in own_headers else spellings.get(normalize_header(text), text)
            if not header and not any(cells[index] for _, cells in table.iter_records()):
                headers.append("")
            elif not header or header in headers:
                headers.append(f"{text or 'column'} {index + 1}")
            else:
                headers.append(unescape_formula(header))
        return headers

    def _infer_revision(self, key: str, cells: dict[str, str]) -> RowRevision | None:
        """Find the original of a row without a known revision: from version 1, or added by hand."""
        revisions = list(self._revisions[key].values())
        headers = [header for header in _IDENTIFYING_HEADERS if header in cells]
        candidates = [
            revision
            for revision in revisions or [RowRevision()]
            if all(_is_unchanged(cells[h], revision.cells.get(h, "")) for h in headers)
        ]
        score = cells["score"]
        unedited = [c for c in candidates if _is_unchanged(score, c.cells.get("score", ""))]
        if candidates and (not unedited or unedited[-1] is candidates[-1]):
            return candidates[-1]
        if score and not (revisions and _is_unchanged(score, revisions[-1].cells["score"])):
            self._add_notice(
                f"the score {score} is not applied: the row has no known revision, so it may be "
                "out of date. To apply it, type it into the current gradebook."
            )
        return None

    def _import_score(self, text: str, original: RowRevision) -> None:
        if _is_unchanged(text, original.cells.get("score", "")):
            return
        record, key = self.record, Key(SCORE, self._student)
        score = parse_manual_score(text, record.max_score, self._location, record.max_bonus)
        if score != UNGRADED:
            self._merge_edit(key, score, original)
        elif self.store.get_latest(key):
            self._merge_edit(key, None, original)
        else:
            self._add_notice("a computed score cannot be cleared. Type a number or excused.")

    def _check_computed_cell(self, header: str, text: str, original_text: str) -> None:
        if header in _UNCOMPARED_HEADERS or _is_unchanged(text, original_text):
            return
        if header in self.record.question_names:
            self._add_notice(
                f"{header} was changed to {text!r}, which is not applied. "
                "Record written marks with `grader review` or `grader marks import`."
            )
        elif normalize_id(text) != normalize_id(original_text):
            self._add_notice(
                f"{header} was changed from {original_text!r} to {text!r}, which is not applied: "
                "that column is computed. Type a number or excused in `score`, or edit the policy."
            )

    def _import_note(self, header: str, text: str, original: RowRevision) -> None:
        key, original_text = Key(NOTE, self._student, header), original.notes.get(header)
        if not header or (original_text is not None and text == original_text):
            return
        # An empty cell of a new column keeps the column, but must not erase another copy's text.
        if text or original_text or not ((latest := self.store.get_latest(key)) and latest.value):
            self._merge_edit(key, text, original)

    def _merge_edit(self, key: Key, value: object, original: RowRevision) -> None:
        """Record `value`, unless `key` has a decision that the row `original` did not show."""
        history = self.store.list_history(key)
        latest = history[-1] if history else None
        if value == (latest.value if latest else None):
            return
        unseen = [d for d in history if d.revision > original.decision_revision and d.value != ""]
        if latest and unseen:
            edit = f"{key.subject or 'score'} {_format_value(value)}"
            decision = f"{_format_value(latest.value)}, set by {latest.format_attribution()}"
            # A spreadsheet that stays open is saved with the same revision after each correction.
            is_correction = all(d.source == SOURCE and d.basis == original.id for d in unseen)
            if not is_correction or any(d.value == value for d in unseen):
                self._add_notice(
                    f"{edit} is not applied: this copy of the row is older than {decision}. "
                    "To replace that, type it into the current gradebook.",
                    "conflict",
                )
                return
            self._add_notice(f"{edit} replaces {decision} on the same revision.", "conflict")
        attribution = Attribution(
            get_login_name(), SOURCE, "typed into the gradebook", basis=original.id
        )
        self.store.record_decision(key, value, attribution, latest.revision if latest else 0)

    def _add_notice(self, text: str, kind: str = "edit") -> None:
        self.notices.append(Notice(kind, self._student, f"{self._location}: {text}"))


def _format_value(value: object) -> str:
    return format_cell(value) or "-"


def _is_unchanged(text: str, original: str) -> bool:
    """Compare a cell with its `original`, allowing for a spreadsheet's number format."""
    if text == original:
        return True
    try:
        return abs(float(text.replace(",", ".")) - float(original)) < _ROUNDING_TOLERANCE
    except ValueError:
        return text.split() == original.split()
