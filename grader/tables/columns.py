"""Find the columns of a table that identify students."""

import re

from grader.tables.io import ID_HEADERS, NAME_HEADERS, Table

# These columns may contain a row number or an LMS-internal ID instead of a student ID.
_AMBIGUOUS_HEADERS = ("id", "identifier", "标识符", "student")
_PARTICIPANT = r"(\w+\s|[^\0-\x7f]+|Participante?|Teilnehmer/in)\d+"


def find_internal_id_column(table: Table) -> tuple[str, int] | None:
    """Return the platform whose internal IDs `table` contains, and their column index."""
    if (column := table.find_column("canvas id", "canvas user id")) is not None:
        return "Canvas", column
    sis_id, student, section = map(table.find_column, ("sis user id", "student", "section"))
    is_canvas = sis_id is not None or None not in (student, section)
    if is_canvas and (column := table.find_column("id")) is not None:
        return "Canvas", column
    # Moodle translates both the header and the word in "Participant 123".
    other_columns = (table.find_column(*ID_HEADERS[:4]), *find_name_columns(table))
    if "moodle id" in table.layout and table.layout["moodle id"] not in other_columns:
        return "Moodle", table.layout["moodle id"]
    column = table.find_column("identifier") or 0
    values = [cells[column] for _, cells in table.iter_records()]
    match_count = sum(bool(re.fullmatch(_PARTICIPANT, value)) for value in set(values))
    if 2 * match_count > len(values) and column not in other_columns:
        return "Moodle", column
    return None


def find_id_columns(table: Table) -> list[int]:
    """Return the columns with student IDs, logins or e-mail addresses, in order of preference."""
    headers = [header for header in ID_HEADERS if header not in _AMBIGUOUS_HEADERS]
    # Sakai's "ID" is the login. Elsewhere it is trusted only if there is no other ID column.
    is_sakai = table.find_column("显示ID", "display id") is not None
    trust_id = is_sakai or table.find_column(*headers[: headers.index("username")]) is None
    if trust_id and not find_internal_id_column(table):
        headers += ["id", "student"]
    return [index for index in dict.fromkeys(map(table.find_column, headers)) if index is not None]


def find_name_columns(table: Table) -> list[int]:
    full_name = table.find_column(*NAME_HEADERS)
    last_name = table.find_column("姓", "last name", "surname")
    first_name = table.find_column("名", "名字", "first name")
    if full_name is not None and None in (last_name, first_name):
        return [full_name]
    return [column for column in (last_name, first_name) if column is not None]
