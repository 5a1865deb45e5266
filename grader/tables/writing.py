"""Write tables, or replace cells in one and leave all other content unchanged."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from grader.errors import InputError
from grader.tables.io import Table, encode_csv, escape_formula
from grader.text import detect_encoding

Cells = dict[tuple[int, int], str | float]  # keyed by 1-based row and 0-based column


def get_table_encoder(path: Path) -> Callable[[Sequence[Sequence[Any]]], bytes]:
    """Return the function that encodes rows in the format of `path`."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{path} must end in .csv or .xlsx.")
    return encode_csv if path.suffix.lower() == ".csv" else encode_workbook


def fill_xlsx(table: Table, cells: Cells) -> bytes:
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(table.data), rich_text=True)
    return _fill_workbook(workbook, workbook[table.sheet_name], cells)


def fill_text(table: Table, cells: Cells) -> bytes:
    """Replace `cells` in the raw text, preserving its encoding, quoting and line endings."""
    encoding, delimiter = detect_encoding(table.data), re.escape(table.separator)
    pattern = rf'(\ufeff?(?: *"[^"]*(?:""[^"]*)*")?[^{delimiter}\r\n]*)({delimiter}|\r\n?|\n|\Z)'
    lines: list[str] = []
    fields = []
    for match in re.finditer(pattern, table.data.decode(encoding, "surrogateescape")):
        fields.append(match[1])
        if match[2] == table.separator:
            continue
        for column in range(len(table.header)):
            if (value := cells.get((len(lines) + 1, column))) is not None:
                fields += [""] * (column + 1 - len(fields))
                text = escape_formula(value)
                if fields[column].startswith('"') or re.search(rf'["\r\n{delimiter}]', text):
                    text = '"{}"'.format(text.replace('"', '""'))
                fields[column] = text.encode(encoding, "replace").decode(encoding)
        lines.append(table.separator.join(fields) + match[2])
        fields = []
    return "".join(lines).encode(encoding, "surrogateescape")


def encode_workbook(rows: Sequence[Sequence[str | float | None]]) -> bytes:
    from openpyxl import Workbook

    cells = {(n, c): v for n, row in enumerate(rows, 1) for c, v in enumerate(row) if v is not None}
    workbook = Workbook()
    return _fill_workbook(workbook, workbook.active, cells)


def _fill_workbook(workbook: Any, sheet: Any, cells: Cells) -> bytes:
    """Set `cells` in an openpyxl `sheet` and serialize `workbook`. No string becomes a formula."""
    for (number, column), value in cells.items():
        if isinstance(value, str):
            text = re.sub(r"[\0-\x08\x0b-\x1f]", " ", value)
            sheet.cell(number, column + 1, text).data_type = "s"
        else:
            cell = sheet.cell(number, column + 1, value)
            if "%" in cell.number_format:  # it would display 5 points as 500%
                cell.number_format = "General"
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()
