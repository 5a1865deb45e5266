"""A value that a solution keeps behaves as it would if the case ran in the same process."""

from tests.grader.conftest import read_exercises
from tests.grader.corpus import write_files

HEADER = '"""Tables."""\nfrom grader import exercise\n@exercise(points=1)'
SOLUTION = '''
class Table:
    """Rows of numbers, and a weight for each column."""

    def __init__(self, rows, weights):
        self._rows = [list(row) for row in rows]
        self._weights = weights.copy()

    def add_row(self, row):
        """Append a copy of `row`."""
        self._rows.append(list(row))

    def list_rows(self) -> list[list[int]]:
        """Return a copy of the rows."""
        return [list(row) for row in self._rows]

    def get_weights(self):
        """Return a copy of the weights."""
        return self._weights.copy()

    def attach_log(self, log):
        """Keep `log`, for `write_log`."""
        self._log = log

    def write_log(self):
        """Append the length of the log to it."""
        self._log.append(len(self._log))
'''
CASES = """import numpy as np, pytest
from exercises.tables import Table
pytestmark = pytest.mark.exercise("Table")
ROWS = [[1, 2]]

def test_argument_is_unchanged():
    table = Table(ROWS, np.ones(2))
    table.add_row([3, 4])
    assert ROWS == [[1, 2]]

def test_rows_are_copied():
    rows = [[1, 2]]
    table = Table(rows, np.ones(2))
    rows[0][0] = 9
    assert table.list_rows() == [[1, 2]]

def test_weights_are_copied():
    table = Table([], weights=(weights := np.ones(2)))
    weights[0] = 9
    assert table.get_weights().sum() == 2

def test_results_are_copies():
    table = Table([[1, 2]], np.ones(2))
    table.list_rows()[0].clear()
    table.get_weights()[0] = 9
    assert table.list_rows() == [[1, 2]] and table.get_weights().sum() == 2

def test_log_is_shared():
    table, log = Table([], np.ones(2)), []
    table.attach_log(log)
    table.write_log()
    log.append(7)
    table.write_log()
    assert log == [0, 7, 2]

def test_long_log_stays_within_the_limits():
    table = Table([], np.ones(2))
    table.attach_log([])
    for _ in range(3000):
        table.write_log()
"""
COPIED_ROWS = "= [list(row) for row in rows]"
# By student: the text to replace, its replacement, and the cases that then fail.
VARIANTS = {
    "correct": ("", "", []),
    "stores_rows": (COPIED_ROWS, "= rows", ["Argument is unchanged", "Rows are copied"]),
    "shallow_copy": (COPIED_ROWS, "= list(rows)", ["Rows are copied"]),
    "stores_view": ("= weights.copy()", "= weights[:]", ["Weights are copied"]),
    "returns_rows": ("[list(row) for row in self._rows]", "self._rows[:]", ["Results are copies"]),
    "returns_view": ("self._weights.copy()", "self._weights[:]", ["Results are copies"]),
    "copies_log": ("= log", "= list(log)", ["Log is shared"]),
}


def test_case_detects_aliasing(run_grader, tmp_path):
    files = {
        "course.toml": 'title = "Tables"\nseed = "a seed for tables"\n',
        "reference/tables.py": HEADER + SOLUTION,
        "tests/public/test_tables.py": CASES,
    }
    course = write_files(tmp_path / "course", files)
    for student, (old, new, _) in VARIANTS.items():
        write_files(tmp_path / "class" / student, {"tables.py": SOLUTION.replace(old, new)})
    options = "--out", tmp_path / "out", "--scores-only", "--jobs=1"
    run_grader("batch", tmp_path / "class", *options, cwd=course)
    for student, (_, _, expected) in VARIANTS.items():
        cases = read_exercises(tmp_path / "out/students" / student)["Table"]["cases"]
        assert [case["title"] for case in cases if case["status"] != "passed"] == expected, student
