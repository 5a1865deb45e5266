"""Fill in the grade sheet of an LMS, leaving all other content unchanged."""

import re
from collections.abc import Sequence
from datetime import datetime
from unicodedata import normalize

from grader.errors import InputError
from grader.tables.columns import find_internal_id_column, find_name_columns
from grader.tables.comments import merge_comment
from grader.tables.io import (
    EMAIL_HEADERS,
    Table,
    encode_csv,
    escape_formula,
    format_cell,
    normalize_header,
)
from grader.tables.notice import Notice
from grader.tables.roster import Roster
from grader.tables.times import parse_time
from grader.tables.writing import Cells, fill_text, fill_xlsx

_GRADE_HEADERS = ("grade", "成绩", "分数", "评分", "得分", "score")
_COMMENT_HEADERS = (
    *("feedback comments", "反馈意见", "反馈评语", "评语", "反馈"),
    *("feedback to learner", "comments", "comment", "feedback"),
)
_MAXIMUM_HEADERS = ("maximum grade", "最高成绩", "最高分", "满分")
_TIME_HEADERS = (
    *("last modified (submission)", "上次修改 (作业)", "最后修改 (提交)", "最后修改 (作业)"),
    *("最後修改的 (作業)", "提交时间"),
)
# Canvas ends an assignment's header with "(123)", and Blackboard with "|123".
_ASSIGNMENT_HEADER = re.compile(r"(.*?) *(?:\(\d+\)|(?:\[.*\])? *\|\d+)")

Grades = dict[str, tuple[float, str]]  # student ID to score and comment


def is_grade_sheet(table: Table) -> bool:
    is_blackboard = any(re.search(r"\|\d+$", cell) for cell in table.header)
    return bool(find_internal_id_column(table)) or is_blackboard


class GradeSheet:
    def __init__(
        self,
        table: Table,
        roster: Roster,
        assignment_names: Sequence[str],
        grade_header: str | None = None,
        comment_header: str | None = None,
    ) -> None:
        self.table, self.students = table, roster.match_rows(table)
        self.notices: list[Notice] = []
        self.grade_column = self._find_grade_column(grade_header, assignment_names)
        if comment_header:
            self.comment_column: int | None = table.require_column(comment_header)
        else:
            self.comment_column = table.find_column(*_COMMENT_HEADERS)
        self._times = self._parse_submission_times()

    def _find_grade_column(self, requested: str | None, assignment_names: Sequence[str]) -> int:
        table, header = self.table, self.table.header
        titles = {
            index: match[1]
            for index, cell in enumerate(header)
            if (match := _ASSIGNMENT_HEADER.fullmatch(normalize("NFKC", cell)))
        }
        keys = set(map(normalize_header, [requested] if requested else assignment_names))
        columns = [i for i, cell in enumerate(header) if normalize_header(cell) in keys]
        columns = columns or [i for i, title in titles.items() if normalize_header(title) in keys]
        if not columns and not requested:
            rows = [cells for number, cells in table.iter_records() if number in self.students]
            if (column := table.find_column(*_GRADE_HEADERS)) is not None:
                columns = [column]
            elif all(_parse_number(cells[i]) is None for i in titles for cells in rows):
                columns = list(titles)  # a column with scores may be an earlier assignment's
        if len(columns) != 1:
            choices = ", ".join(header[i] for i in titles or range(len(header)))
            raise InputError(
                f"{table.path.name} has no unique column for {requested or 'the scores'}. "
                f"Name one with --column: {choices}."
            )
        return columns[0]

    def find_excused_ids(self) -> set[str]:
        grades = {number: cells[self.grade_column] for number, cells in self.table.iter_records()}
        return {s.id for number, s in self.students.items() if grades[number].upper() == "EX"}

    def read_emails(self) -> dict[str, str]:
        """Map student IDs to e-mail addresses, which the roster may lack."""
        if (column := self.table.find_column(*EMAIL_HEADERS)) is None:
            return {}
        rows = dict(self.table.iter_records())
        return {student.id: rows[number][column] for number, student in self.students.items()}

    def read_submission_times(self) -> dict[str, datetime]:
        """Map student IDs to times, which Moodle's export lacks."""
        return self._times

    def _parse_submission_times(self) -> dict[str, datetime]:
        times: dict[str, datetime] = {}
        if (column := self.table.find_column(*_TIME_HEADERS)) is None:
            return times
        for number, cells in self.table.iter_records():
            if not (student := self.students.get(number)) or cells[column] in ("", "-"):
                continue
            if time := parse_time(cells[column]):
                times[student.id] = time
            else:
                text = (
                    f"{self.table.path.name}, row {number}: {cells[column]!r} is not an "
                    "unambiguous date and time, so it causes no late penalty. "
                    "Write it as 2027-03-01 21:30, or set `received` in the policy."
                )
                self.notices.append(Notice("time", student.id, text))
        return times

    def fill_grades(self, grades: Grades, max_score: float) -> tuple[str, bytes]:
        """Return the name and contents of the file to upload."""
        return self.replace_cells(self._build_cells(grades, max_score))

    def has_grades(self, grades: Grades, max_score: float) -> bool:
        """Whether the grade column holds the scores in `grades`, each in a row of its student."""
        if not grades.keys() <= {student.id for student in self.students.values()}:
            return False
        rows = dict(self.table.iter_records())
        return all(
            _parse_number(rows[number][column]) == _parse_number(format_cell(value))
            for (number, column), value in self._build_cells(grades, max_score).items()
            if column == self.grade_column
        )

    def replace_cells(self, cells: Cells) -> tuple[str, bytes]:
        """Return the name and contents of the sheet with `cells`."""
        table = self.table
        if table.separator:
            return table.path.name, fill_text(table, cells)
        if b"xl/workbook.xml" in table.data:
            return table.path.name, fill_xlsx(table, cells)
        name = f"{table.path.stem}.csv"
        self._add_notice(f"Only CSV and xlsx can be filled in place, so it is saved as {name}.")
        rows: list[Sequence[str | float]] = [
            [cells.get((number, column), value) for column, value in enumerate(row)]
            for number, row in enumerate(table.rows, 1)
        ]
        if table.find_column("display id", "显示ID") == 0 or table.path.name == "grades.xls":
            # Sakai skips the first three lines of a CSV file, but only one of a workbook.
            title_rows = [[table.sheet_name], [""]]
            rows[:0] = title_rows[table.header_index :]
        return name, encode_csv(rows)

    def _read_maximum_texts(self) -> dict[int, str]:
        """Map each row number to the text of its maximum score."""
        table = self.table
        if (column := table.find_column(*_MAXIMUM_HEADERS)) is not None:
            return {number: row[column] for number, row in table.iter_records()}
        blackboard_max = re.search(r"\[[^\]\d]*(\d[\d.,]*)", table.header[self.grade_column])
        text = blackboard_max[1] if blackboard_max else ""
        for _, row in table.iter_records():
            if "pointspossible" in normalize_header("".join(row)):  # Canvas
                text = row[self.grade_column]
        return {number: text for number, _ in table.iter_records()}

    def _build_cells(self, grades: Grades, max_score: float) -> Cells:
        """Return the cells to replace: scores, comments, and names that need formula escaping."""
        table, excused_ids = self.table, self.find_excused_ids()
        pending = {key: grade for key, grade in grades.items() if key not in excused_ids}
        name_columns, max_texts = find_name_columns(table), self._read_maximum_texts()
        maxima = sorted(set(filter(None, map(_parse_number, max_texts.values()))))
        has_decimal_comma = any(re.search(r",\d\d?$", text) for text in max_texts.values())
        cells: Cells = {}
        for number, row in table.iter_records():
            cells |= {(number, c): row[c] for c in name_columns if escape_formula(row[c]) != row[c]}
            student = self.students.get(number)
            if not student or student.id not in pending:
                continue
            score, comment = pending.pop(student.id)
            if not (sheet_max := _parse_number(max_texts[number])) and maxima:
                problem = f"Row {number} ({student.id}) has no maximum"
                if len(maxima) > 1:
                    self._add_notice(f"{problem}, and the others differ, so it is not filled in.")
                    continue
                sheet_max = maxima[0]
                self._add_notice(f"{problem}, so that of the others, {sheet_max:g}, is used.")
            if sheet_max and max_score:
                score *= sheet_max / max_score
            score = round(score + 1e-9, 2)  # round half up
            if sheet_max and score > sheet_max:
                self._add_notice(f"{student.id} exceeds the maximum; the LMS may reject the score.")
            cells[number, self.grade_column] = score
            if has_decimal_comma and table.separator:
                cells[number, self.grade_column] = format_cell(score).replace(".", ",")
            if (column := self.comment_column) is not None:
                cells[number, column] = merge_comment(row[column], comment)
        if not maxima:
            self._add_notice(f"It states no maximum, so scores are out of {max_score:g}.")
        for scale in maxima:
            if max_score and scale != max_score:
                self._add_notice(
                    f"Its maximum is {scale:g}, so scores are scaled from {max_score:g}."
                )
        if pending:
            ids = ", ".join(list(pending)[:20])
            self._add_notice(f"It has no row for {ids} ({len(pending)} in total).")
        return cells

    def _add_notice(self, text: str) -> None:
        self.notices.append(Notice("sheet", self.table.path.name, text))


def _parse_number(text: str) -> float | None:
    """Parse a localized number: 100, 100.00, 100,00 or 1,000.00."""
    match = re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d\d?|\d{4,}))?", "".join(text.split()))
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else None
