"""The groups in a Moodle grading worksheet."""

import re
import unicodedata
from collections import defaultdict

from grader.tables.io import Table


def normalize_group_name(name: str) -> str:
    """Apply the changes that Moodle makes to a group's name to derive its directory name."""
    name = re.sub(r"""[&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").split())


def read_groups(table: Table) -> dict[str, list[int]]:
    """Map each group's name to the row numbers of its members."""
    grade_column = table.layout.get("grade", 0)
    if (column := table.find_column("group")) is not None:
        columns = [column]
    else:
        # The group precedes the grade, or the optional marker. Another column's values name
        # no directory.
        columns = [i for i in (grade_column - 1, grade_column - 2) if i > 1]
    groups = defaultdict(list)
    for number, cells in table.iter_records():
        for name in filter(None, {cells[column] for column in columns}):
            groups[name].append(number)
    return groups
