"""Recognize the grade sheets of Moodle and Sakai by their structure, in any language."""

import re
from collections.abc import Callable

Rows = list[list[str]]

_PARTICIPANT = re.compile(r"(\D+)\d+")
_NUMBER = re.compile(r"\d[\d.,\s]*")
_TIME = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.]\d\d).{,80}")
_MIN_MOODLE_COLUMNS = 4  # with blind marking: identifier, status, grade and maximum
_MIN_PREFIX_LENGTH = 8  # of a word such as Participant; student IDs have shorter prefixes
_SAKAI_HEADERS = ("display id", "id", "last name", "first name", "grade")


def label_columns(rows: Rows, header_index: int) -> dict[str, int]:
    """Map the English headers of a recognized layout to column indices."""
    header = rows[header_index]
    if header_index == find_sakai_header(rows):
        return {name: index for index, name in enumerate(_SAKAI_HEADERS)}
    records = [row for row in rows[header_index + 1 :] if any(row) and row != header]
    return _label_moodle_columns(len(header), records)


def find_sakai_header(rows: Rows) -> int | None:
    """Sakai's CSV has the title and the grade type, an empty row, and then the header."""
    has_title = len(rows) > 2 and len(rows[0]) > 1 and rows[0][1].endswith("_GRADE_TYPE")
    return 2 if has_title and len(rows[2]) >= len(_SAKAI_HEADERS) else None


def find_moodle_header(rows: Rows, max_index: int) -> int | None:
    candidates = [index for index, row in enumerate(rows[:max_index]) if any(row[1:])]
    for index, next_index in zip(candidates, candidates[1:], strict=False):
        if _is_participant(rows[next_index][0].strip()):
            return index if label_columns(rows, index) else None
    return None


def _is_participant(text: str) -> bool:
    match = _PARTICIPANT.fullmatch(text)
    return bool(match and (len(match[1]) >= _MIN_PREFIX_LENGTH or not match[1].isascii()))


def _label_moodle_columns(width: int, records: Rows) -> dict[str, int]:
    """Label the columns of an offline grading worksheet.

    mod/assign/gradingtable.php writes: identifier, [name, identity fields], status, [group],
    [marker], grade, maximum, [workflow state], editability, submission time, [online text],
    grading time, [feedback comments].
    """

    def read_column(index: int) -> list[str]:
        return [value for row in records if index < len(row) and (value := row[index].strip())]

    def is_majority(index: int, predicate: Callable[[str], object]) -> bool:
        values = read_column(index)
        return 2 * sum(bool(predicate(value)) for value in values) > len(values)

    if width < _MIN_MOODLE_COLUMNS or not is_majority(0, _is_participant):
        return {}
    if 2 * len(set(read_column(0))) <= len(records):  # the name of a class, such as 自动化2301
        return {}
    columns = range(_MIN_MOODLE_COLUMNS - 1, width)
    constants = [i for i in columns if len(set(read_column(i))) == 1]
    if not (maxima := [i for i in constants if is_majority(i, _NUMBER.fullmatch)]):
        return {}
    maximum = maxima[-1]
    labels = {"moodle id": 0, "grade": maximum - 1, "maximum grade": maximum}
    for index in range(1, maximum - 2):
        if is_majority(index, lambda value: "@" in value):
            labels.setdefault("email address", index)
        elif index == 1 and 2 * len(set(read_column(1))) > len(records):
            labels["full name"] = 1
    times = [i for i in range(maximum + 1, width) if is_majority(i, _TIME.fullmatch)]
    if len(times) > 1:
        labels["last modified (submission)"] = times[0]
        if times[1] + 1 < width:
            labels["feedback comments"] = times[1] + 1
    return labels
