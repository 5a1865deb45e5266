"""Read CSV files and workbooks in any common format, and write CSV for Excel."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.errors import InputError, suggest_names
from grader.tables import layouts
from grader.tables.workbooks import WORKBOOK_SIGNATURES, read_sheets
from grader.text import decode_text

# Moodle's identity fields are optional and unordered, so their position does not identify them.
_MOODLE_ID_NUMBER_HEADERS = (
    *("ID-Nummer", "Numéro d’identification", "Número de ID", "Número ID", "IDナンバ", "id 번호"),
    *("Codice identificativo", "Número de identificação", "Индивидуальный номер", "Nummer (ID)"),
)
_MOODLE_USERNAME_HEADERS = (
    *("Anmeldename", "Nom d’utilisateur", "Nombre de usuario", "Nom d'usuari", "ユーザ名", "帳號"),
    *("사용자 아이디", "Nome de utilizador", "Логин", "Gebruikersnaam"),
)
# Each list is in order of preference.
EMAIL_HEADERS = ("email", "email address", "邮箱", "电子邮箱", "电子邮件", "电子邮件地址")
ID_HEADERS = (
    *("学号", "student id", "學號", "学生学号", "学号/工号", "学工号", "学籍号", "student number"),
    *("学生编号", "学员编号", "学生ID", "stu id", "student id number", "matriculation number"),
    *("student no", "sid", "sis user id", "id number", "显示ID", "display id", "sis login id"),
    *_MOODLE_ID_NUMBER_HEADERS,
    *("roster identifier", "username", "用户名", "账号", *_MOODLE_USERNAME_HEADERS),
    *("user id", "login", "id", *EMAIL_HEADERS),
    *("github", "github username", "github id", "github账号", "identifier", "标识符", "student"),
)
NAME_HEADERS = ("姓名", "学生姓名", "name", "full name", "student name", "全名", "名字", "student")

_SEPARATORS = ",;\t|，； "
_MAX_SIZE_MB = 50
_MAX_HEADER_ROW = 50
_END_MARKER = "\uffff"  # a final line, which an unterminated quoted cell absorbs

NumberedRow = tuple[int, list[str]]  # the 1-based row number and the cells


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[list[str]]  # all rows of the file, unmodified
    header_index: int
    data: bytes  # the file's contents
    separator: str = ""  # empty for a workbook
    sheet_name: str = ""  # empty for a text file
    ignored_sheets: tuple[str, ...] = ()  # later sheets that also have a matching header

    @cached_property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.header_index]]

    @cached_property
    def _header_keys(self) -> tuple[list[str], list[str]]:
        return list(map(normalize_header, self.header)), list(map(_shorten_header, self.header))

    @cached_property
    def layout(self) -> dict[str, int]:
        """The columns of a Moodle or Sakai sheet in any language, by their English headers."""
        return layouts.label_columns(self.rows, self.header_index)

    def find_column(self, *names: str) -> int | None:
        """Return the index of the first of `names` found, ignoring case, spacing and brackets."""
        full_keys, short_keys = self._header_keys
        for key in map(normalize_header, names):
            if full_keys.count(key) > 1:
                duplicate = self.header[full_keys.index(key)]
                raise InputError(f"{self.path} has two columns called {duplicate}. Keep one.")
            for keys in (full_keys, short_keys):
                if key in keys:
                    return keys.index(key)
        return next((self.layout[name] for name in names if name in self.layout), None)

    def require_column(self, name: str) -> int:
        if (index := self.find_column(name)) is None:
            hint = suggest_names(name, self.header) or f" It has {', '.join(self.header)[:200]}."
            raise InputError(f"{self.path} has no column called {name}.{hint}")
        return index

    def iter_records(self) -> Iterator[NumberedRow]:
        """Yield each data row, stripped and padded to the width of the header."""
        width = len(self.header)
        for number, row in enumerate(self.rows[self.header_index + 1 :], self.header_index + 2):
            cells = [cell.strip() for cell in row] + [""] * (width - len(row))
            if self.separator and any(cells[width:]):
                raise InputError(f"{self.path}, row {number}: more cells than the header has.")
            if any(cells) and cells[:width] != self.header:
                yield number, cells[:width]

    def index_by_id(
        self, column: int, records: Iterable[NumberedRow] | None = None
    ) -> dict[str, NumberedRow]:
        """Index `records` (default: all) by normalized ID. Reject duplicate and rounded IDs."""
        index: dict[str, NumberedRow] = {}
        for number, cells in self.iter_records() if records is None else records:
            cells[column] = clean_id(cells[column])
            subject = f"{self.path}, row {number}: the id {cells[column]}"
            if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", cells[column]):
                raise InputError(f"{subject} has lost digits. Format the column as text.")
            if (key := normalize_id(cells[column])) in index:
                raise InputError(f"{subject} is also in row {index[key][0]}.")
            if key:
                index[key] = number, cells
        return index


def read_table(path: Path, headers: Sequence[str] = ID_HEADERS) -> Table:
    """Read a CSV, xlsx, xls or ods file. The header row is the one with any of `headers`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if path.stat().st_size > _MAX_SIZE_MB * 2**20:
        raise InputError(f"{path} is larger than the limit of {_MAX_SIZE_MB} MB for a table.")
    try:
        data = path.read_bytes()
    except PermissionError:
        raise InputError(f"{path} cannot be read: permission denied.") from None
    candidates, keys = list(_parse_candidates(path, data)), set(map(normalize_header, headers))
    tables = [
        replace(table, header_index=index)
        for table in candidates
        if (index := _find_header_index(table.rows, keys)) is not None
    ]
    if not tables:
        top_rows = [row for table in candidates[:3] for row in table.rows[:9]]
        widest_row = max(top_rows, key=_count_values, default=[])
        raise InputError(
            f"{path} has no column called {' or '.join(headers[:2])}. "
            f"The headers found: {', '.join(filter(None, widest_row))[:200] or 'none'}."
        )
    if tables[0].sheet_name:
        return replace(tables[0], ignored_sheets=tuple(table.sheet_name for table in tables[1:]))
    table = max(tables, key=lambda table: (table.separator != " ", _count_values(table.header)))
    if table.rows[-1][-1:] and table.rows[-1][-1].endswith(_END_MARKER):
        raise InputError(f"{path}, row {len(table.rows)}: a quotation mark is never closed.")
    return table


def _parse_candidates(path: Path, data: bytes) -> Iterator[Table]:
    """Yield one table per sheet of a workbook, or per possible separator of a text file."""
    if data.startswith(WORKBOOK_SIGNATURES):
        for name, values in read_sheets(path, data).items():
            rows = [list(map(format_cell, row)) for row in values]
            yield Table(path, rows, 0, data, sheet_name=name)
        return
    text = decode_text(data)
    for separator in _SEPARATORS:
        if separator == "," or separator in text:
            lines = [*io.StringIO(text, newline=""), _END_MARKER]
            rows = []
            try:
                for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                    rows.append(row)
            except csv.Error:
                raise InputError(
                    f"{path}, row {len(rows) + 1}: a quotation mark is never closed, "
                    f"or a cell has over {csv.field_size_limit():,} characters."
                ) from None
            yield Table(path, rows[:-1] if rows[-1] == [_END_MARKER] else rows, 0, data, separator)


def _find_header_index(rows: list[list[str]], keys: set[str]) -> int | None:
    indices = [
        index
        for index, row in enumerate(rows[:_MAX_HEADER_ROW])
        if any(normalize_header(cell) in keys or _shorten_header(cell) in keys for cell in row)
    ]
    if not indices and normalize_header(ID_HEADERS[0]) in keys:
        return layouts.find_sakai_header(rows) or layouts.find_moodle_header(rows, _MAX_HEADER_ROW)
    # Prefer a row with several values: a single cell may be a title.
    return min(indices, key=lambda index: _count_values(rows[index]) < 2, default=None)


def _count_values(row: list[str]) -> int:
    return sum(map(bool, row))


def normalize_header(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).casefold()


def _shorten_header(text: str) -> str:
    """Normalize a header without its suffix, as in "学号（必填）" or "学号 Student ID"."""
    return normalize_header(re.sub(r"[(（\[].*|(?<=[号名])[\s/]*[A-Za-z].*", "", text, flags=re.S))


def format_cell(value: object) -> str:
    """Format `value` as a spreadsheet does: 7.0 as 7, with at most 15 significant digits."""
    if value is None:
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def clean_id(text: str) -> str:
    """Remove spreadsheet and input-method formatting: ="007", '007, 7.0, 1,007, ００７."""
    text = unicodedata.normalize("NFKC", text)
    text = "".join(char for char in text if unicodedata.category(char) != "Cf").strip()
    text = re.sub(r'^="(.*)"$', r"\1", text).removeprefix("'")
    exponential = re.fullmatch(r"(\d)[.,](\d+)[eE]\+(\d\d?)", text)
    if exponential and len(exponential[2]) == int(exponential[3]):  # no digit was rounded away
        return exponential[1] + exponential[2]
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[, ]\d{3})+|\d{1,3}(?:\.\d{3}){2,})([.,]00?)?", text)
    return re.sub(r"\D", "", number[1]) if number else text


def normalize_id(text: str) -> str:
    """Return an ID's comparison key. It has no leading zeros, because spreadsheets drop them."""
    text = (text if text.isascii() and text.isalnum() else clean_id(text)).casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text


def escape_formula(value: object) -> str:
    """Format `value` as a cell that a spreadsheet does not evaluate."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return format_cell(value)


def unescape_formula(text: str) -> str:
    return re.sub(r"^'(?=\s*[-=+@])", "", text)


def encode_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Encode `rows` as CSV with a byte-order mark, so that Excel reads it as UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(escape_formula, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig", errors="replace")
