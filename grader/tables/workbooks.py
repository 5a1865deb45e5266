"""Read the sheets of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError

from grader.errors import InputError

_ZIP_SIGNATURE = b"PK\3\4"
WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_XLSX_PERCENT_STYLE = re.compile(rb'numFmtId="(9|10)"|formatCode="[^"]*%')
_ODS_PERCENTAGE = re.compile(rb'office:value-type="percentage"([^<>]*?) office:value="([^"]+)"')

Sheets = dict[str, list[list[Any]]]  # the rows of each sheet, by name
_NumberFormats = Iterator[tuple[str, int, int, str]]  # sheet name, row, column and format code


def read_sheets(path: Path, data: bytes) -> Sheets:
    """Return the cell values. A number displayed as a percentage becomes text such as "85%"."""
    try:
        formats: _NumberFormats = iter(())
        if not data.startswith(_ZIP_SIGNATURE):
            formats = _read_xls_formats(data)
        elif _XLSX_PERCENT_STYLE.search(_read_member(data, "xl/styles.xml")):
            formats = _read_xlsx_formats(data)
        elif _ODS_PERCENTAGE.search(_read_member(data, "content.xml")):
            data = _convert_ods_percentages(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets: Sheets = {}
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = sheet.to_python(skip_empty_area=False)
        _apply_percent_formats(sheets, formats)
        return sheets
    except PasswordError:
        raise InputError(f"{path} is encrypted. Save it without a password.") from None
    except ImportError:
        raise
    except Exception as error:  # each parser has exception types of its own
        cause = "it is damaged, truncated or not a workbook. Save it again as xlsx or CSV"
        raise InputError(f"{path} is not a readable table: {cause}.") from error


def _apply_percent_formats(sheets: Sheets, formats: _NumberFormats) -> None:
    for name, row, column, code in formats:
        if "%" in code and type(value := sheets[name][row][column]) in (int, float):
            is_literal = "%" not in re.sub(r'"[^"]*"|[\\_].', "", code)
            sheets[name][row][column] = _format_percentage(value / 100 if is_literal else value)


def _format_percentage(fraction: float) -> str:
    return f"{100 * fraction:.13g}%"


def _read_member(data: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def _read_xlsx_formats(data: bytes) -> _NumberFormats:
    from openpyxl import load_workbook

    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        sheet.reset_dimensions()  # some writers declare a wrong range
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            yield sheet.title, cell.row - 1, cell.column - 1, cell.number_format


def _read_xls_formats(data: bytes) -> _NumberFormats:
    import xlrd

    workbook = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    for sheet in workbook.sheets():
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    key = workbook.xf_list[cell.xf_index].format_key
                    yield sheet.name, row, column, workbook.format_map[key].format_str or ""


def _convert_ods_percentages(data: bytes) -> bytes:
    """Retype percentage cells as text, because calamine returns them as plain numbers."""

    def convert_cell(match: re.Match[bytes]) -> bytes:
        text = _format_percentage(float(match[2])).encode()
        return b'office:value-type="string"%s office:string-value="%s"' % (match[1], text)

    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(name, _ODS_PERCENTAGE.sub(convert_cell, source.read(name)))
    return buffer.getvalue()
