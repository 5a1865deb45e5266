"""Import a table of written marks by a three-way merge."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.mark_revisions import hash_points, hash_text, parse_revision
from grader.batch.store import Batch, GradebookRow
from grader.decisions.records import Attribution, Decision, Key
from grader.decisions.store import DecisionStore
from grader.errors import InputError, suggest_names
from grader.marking.kinds import MARK, MAX_COMMENT_LENGTH, Mark
from grader.marking.recording import record_mark
from grader.marking.rubrics import Rubric, load_rubrics
from grader.tables.io import (
    ID_HEADERS,
    Table,
    clean_id,
    normalize_header,
    normalize_id,
    read_table,
    unescape_formula,
)
from grader.tables.scores import parse_score

_SOURCE = "import"
HEADERS = {
    "student": ("student", *ID_HEADERS),
    "question": ("question", "题目", "题号"),
    "points": ("points", "score", "mark", "得分", "分数"),
    "comment": ("comment", "comments", "feedback", "评语"),
    "flag": ("flag",),
    "revision": ("revision",),
}
_REQUIRED_COLUMNS = ("student", "question", "points")
_MAX_LISTED_ERRORS = 20


@dataclass
class ImportSummary:
    recorded_count: int = 0
    unchanged_count: int = 0
    outdated_count: int = 0  # of the unchanged rows, those whose mark has changed since the export
    replacements: list[str] = field(default_factory=list)


def import_marks(batch: Batch, path: Path, author: str, dry_run: bool = False) -> ImportSummary:
    """Record every changed row of the table in `path`, or none if any row is invalid."""
    table = read_table(path, HEADERS["student"])
    if table.ignored_sheets:
        raise InputError(
            f"{path} has students in several sheets: {table.sheet_name} and "
            f"{', '.join(table.ignored_sheets)}. Save each sheet as its own file."
        )
    columns, errors = _find_columns(table), []
    with open_decisions(batch, dry_run) as store, store.transaction():
        importer = _MarkImporter(store, batch, author, f"imported from {path.resolve()}")
        for number, values in table.iter_records():
            try:
                importer.import_row({name: values[i] for name, i in columns.items()}, number)
            except InputError as error:
                errors.append(f"{path}, row {number}: {error}")
        if errors:
            heading = f"No mark was recorded. Invalid rows: {len(errors)}."
            raise InputError("\n".join([heading, *errors[:_MAX_LISTED_ERRORS]]))
    return importer.summary


def _find_columns(table: Table) -> dict[str, int]:
    indices = {name: table.find_column(*headers) for name, headers in HEADERS.items()}
    for name in _REQUIRED_COLUMNS:
        if indices[name] is None:
            table.require_column(name)
    return {name: index for name, index in indices.items() if index is not None}


class _MarkImporter:
    def __init__(self, store: DecisionStore, batch: Batch, author: str, reason: str) -> None:
        self.store, self.author, self.reason = store, author, reason
        self.summary = ImportSummary()
        self._rubrics = load_rubrics(store, batch.record.questions)
        self._rows = {normalize_id(row.student): row for row in batch.record.rows}
        self._seen: dict[Key, tuple[int, object]] = {}  # the row number and its contents

    def import_row(self, cells: dict[str, str], number: int) -> None:
        row, rubric = self._find_row(cells["student"]), self._find_rubric(cells["question"])
        key = Key(MARK, row.student, rubric.question.name)
        points = _parse_points(cells["points"], rubric.question.points)
        comment = unescape_formula(cells.get("comment", "")).replace("\r\n", "\n")
        if len(comment) > MAX_COMMENT_LENGTH:
            raise InputError(f"the comment has over {MAX_COMMENT_LENGTH:,} characters.")
        first_number, contents = self._seen.setdefault(key, (number, (points, comment)))
        if contents != (points, comment):
            raise InputError(f"{row.student} has another {key.subject} in row {first_number}.")
        history = self.store.list_history(key)
        latest = history[-1] if history else None
        old = (latest and latest.decode_value(MARK)) or Mark()
        old_score, old_basis = rubric.compute_score(old), latest.basis if latest else ""

        if cells.get("revision"):
            revision, digests, basis = parse_revision(cells["revision"], key, history)
            has_new_points = digests[0] != hash_points(points)
            has_new_comment = "comment" in cells and digests[1] != hash_text(comment)
            unseen = [decision for decision in history if decision.revision > revision]
            is_confirmed = cells.get("flag") == "" and not unseen and old_basis != basis
        else:  # an empty cell then changes nothing
            has_new_points, has_new_comment = points is not None, bool(comment)
            unseen, basis, is_confirmed = history, row.upload_checksum, False
        has_new_points = has_new_points and hash_points(points) != hash_points(old_score)
        has_new_comment = has_new_comment and hash_text(comment) != hash_text(old.comment)
        if not (has_new_points or has_new_comment or (is_confirmed and old != Mark())):
            self.summary.unchanged_count += 1
            if cells.get("revision") and hash_points(points) != hash_points(old_score):
                self.summary.outdated_count += 1
            return

        mark = Mark(
            () if has_new_points else old.items,
            points if has_new_points else old.points,
            comment if has_new_comment else old.comment,
        )
        if latest and unseen:
            self._check_conflict(mark, unseen, old_score, has_revision=bool(cells.get("revision")))
            if has_new_points and old_score is not None:
                new_text = "unmarked" if points is None else f"{points:g}"
                text = f"{row.student}, {key.subject}: {new_text} replaces {old_score:g}"
                self.summary.replacements.append(f"{text} by {latest.format_attribution()}")
        if old_score is not None and not (has_new_points or is_confirmed):
            basis = old_basis  # a new comment does not confirm the points
        attribution = Attribution(self.author, _SOURCE, self.reason, basis=basis)
        expected_revision = latest.revision if latest else 0
        record_mark(self.store, rubric, row.student, mark, attribution, expected_revision)
        self.summary.recorded_count += 1

    def _check_conflict(
        self, mark: Mark, unseen: list[Decision], score: float | None, has_revision: bool
    ) -> None:
        """Allow a row to replace decisions that it did not show only if it corrects an import."""
        if has_revision:
            is_correction = all(d.reason == self.reason and d.source == _SOURCE for d in unseen)
        else:
            is_correction = unseen[-1].source == _SOURCE
        # Returning to an earlier value from another file means that an old table is imported again.
        is_reversal = unseen[-1].reason != self.reason and any(
            decision.reason == self.reason and decision.decode_value(MARK).points == mark.points
            for decision in unseen[:-1]
            if decision.value is not None
        )
        if not is_correction or is_reversal:
            current = "unmarked" if score is None else f"{score:g}"
            raise InputError(
                f"this row is older than the current mark ({current}), by "
                f"{unseen[-1].format_attribution()}. Delete the row, or edit a new export."
            )

    def _find_row(self, text: str) -> GradebookRow:
        student = clean_id(unescape_formula(text))
        if row := self._rows.get(normalize_id(student)):
            return row
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", student):
            raise InputError(f"the id {student} has lost digits. Export to .xlsx instead.")
        raise InputError(f"no student in this batch has the id {student!r:.60}.")

    def _find_rubric(self, text: str) -> Rubric:
        if text in self._rubrics:
            return self._rubrics[text]
        matches = [
            rubric
            for name, rubric in self._rubrics.items()
            if normalize_header(text) in map(normalize_header, (name, rubric.question.title))
        ]
        if not text or len(matches) != 1:
            hint = suggest_names(text, self._rubrics) or f" It has {', '.join(self._rubrics)}."
            raise InputError(f"this batch has no written question called {text!r:.60}.{hint}")
        return matches[0]


def _parse_points(text: str, max_score: float) -> float | None:
    """Accept 3, 3.5, "3,5", 75% and, if `max_score` is 4, 3/4. An empty cell is None."""
    number = unicodedata.normalize("NFKC", unescape_formula(text))
    number = re.sub(rf"(?<=\d) */ *{re.escape(f'{max_score:g}')}$", "", number)
    if number in ("", "-"):
        return None
    try:
        points = parse_score(number, max_score, "")
    except InputError:
        points = number
    if isinstance(points, str) or round(points, 6) > max_score:
        raise InputError(f"the points {text!r:.60} are not a number from 0 to {max_score:g}.")
    return round(points, 6)
