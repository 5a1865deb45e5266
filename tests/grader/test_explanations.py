"""Exceptions are explained, the smallest failing case comes first, and --debug stops at them."""

import subprocess
import sys

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises

# (body of mean(X), whose first line is line 3; substrings of the message)
EXCEPTIONS = [
    ("return X ^ 2", "X is an array of shape (3, 2) and dtype float64.", "A power is written **"),
    ("n = len(X)\nreturn np.zeros(2, n)", "n is the integer 3, assigned on line 3.", "((2, 3))"),
    ("i = len(X) / 2\nreturn X[i]", "i is the float 1.5, assigned on line 3.", "be an integer"),
    ("w = np.ones(3)\nw = w / 3\nreturn X @ w", "(3,) and dtype float64, assigned on line 4."),
    ("w = np.ones((4, 5))\nreturn X + w.T[0]", "w.T[0] is an array of shape (4,)", "w was assig"),
    ("s = np.zeros(2, int)\nfor x in X:\n    s += x", "dtype int64", "holds integers"),
    ("s = np.zeros(3)\ns[:] = X[0]", "X[0] is an array of shape (2,)", "it is assigned to"),
    ("rows = list(X[0]).sort()\nreturn rows[0]", "rows is None, assigned on line 3.", "in place"),
    ("return max(X, 0)", "np.maximum"),
    ("return np.linalg.inv(X)", "shape (3, 2)", "square matrix"),
    ("return np.hstack([X, np.ones(3)])", "same number of axes"),
    ("return [X[i, 2] for i in range(3)]", "X is an array of shape (3, 2)", "0 to n - 1"),
    ("a, b = X", "X is an array of shape (3, 2)", "names on the left"),
    ("return X.shape()", "X.shape is a tuple of length 2.", "without parentheses"),
    ("return {[1]}", "must be immutable"),
    ("return X.tolist()[0, 1]", "as if it were an array"),
    ("return np.mean(X， axis=0)", "SyntaxError", "the ASCII character ','"),
    ("return X.mean（0)", "the ASCII character '('"),
    ("return\u3000X.mean(0)", "the ASCII character ' '"),
    ("return X.mean(0).astype(“f8”)", "the ASCII character '\"'"),
    # The line of an assignment is left out where a branch or a loop makes it uncertain.
    ("w = 0\nif len(X):\n    w = np.ones(5)\nreturn X @ w", "shape (5,) and dtype float64.\n"),
    ("w = np.ones(2)\nfor _ in X:\n    X @ w\n    w = np.ones(5)", "(5,) and dtype float64.\n"),
]
OBSERVED_OBJECT = """
class Spy(np.ndarray):
    def __getattribute__(self, name):
        print("called", name)
    def __repr__(self):
        print("called repr")
    def __getitem__(self, index):
        print("called getitem")
spy = np.ones(2).view(Spy)
return (spy[0], X)[5]"""


def build_source(body):
    indented = body.replace("\n", "\n    ")
    return f"import numpy as np\ndef mean(X):\n    {indented}\n"


@pytest.fixture(scope="module")
def grade_bodies(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("exceptions")
    bodies = [body for body, *_ in EXCEPTIONS] + ["raise ValueError('Singular matrix')"]
    for index, body in enumerate(bodies):
        corpus.write_files(directory / f"in/s{index}", {corpus.FILE: build_source(body)})
    run_grader("batch", directory / "in", "--out", directory / "out", "--only", "mean")
    return [read_exercises(directory / f"out/students/s{i}")["mean"] for i in range(len(bodies))]


def test_exception_is_explained_with_its_operands(grade_bodies):
    for (body, *expected), exercise in zip(EXCEPTIONS, grade_bodies, strict=False):
        message = exercise["cases"][0]["message"]
        assert "(line " in message.partition("\n")[0], body
        assert all(text in message for text in expected), message
        assert not any("shape" in case["message"] for case in exercise["cases"] if case["hidden"])


def test_deliberate_exception_is_not_explained(grade_bodies):
    assert grade_bodies[-1]["cases"][0]["message"] == "ValueError: Singular matrix (line 3)"


def test_explanation_runs_no_student_code(run_grader, course):
    corpus.write_files(course / "exercises", {corpus.FILE: build_source(OBSERVED_OBJECT)})
    output = run_grader("check", "mean", cwd=course, status=1).stdout
    assert "X is an array" in output
    assert [line.strip() for line in output.splitlines() if "called" in line] == ["called getitem"]


def test_one_hidden_exception_gives_its_line_and_no_values(grade_submission):
    body = "if X.shape not in [(3, 2), (2, 3)]:\n    X[1000]\nreturn X.mean(0)"
    cases = grade_submission(build_source(body))["mean"]["cases"]
    messages = [case["message"] for case in cases if case["message"]]
    assert messages[0].startswith("A hidden case stops with an error. (line 4)\nAn axis or")
    assert len(messages) > 1 and not any("line" in message for message in messages[1:])
    assert "1000" not in messages[0] and "shape" not in messages[0]


@pytest.mark.parametrize("in_handout", [False, True])
def test_smallest_case_comes_first_with_expected_value(run_grader, course, tmp_path, in_handout):
    public = course / "tests/public/test_ch01_basics.py"
    public.write_text(
        public.read_text() + '\n@pytest.mark.exercise("mean")\ndef test_one_row():\n'
        '    """One row."""\n    expect.close(mean(np.array([[7.5]])), [7.5])\n'
    )
    if in_handout:
        run_grader("handout", tmp_path / "handout", cwd=course)
        course = tmp_path / "handout"
    corpus.write_files(course / "exercises", {corpus.FILE: build_source("return X[0] ** 3")})
    output = run_grader("check", "mean", cwd=course, status=1).stdout
    assert output.index("One row.") < output.index("Two rows.")
    code = output[output.index("import numpy") :].partition("\n      ")[0]
    assert code.endswith("print(mean(X))\n# Expected: np.array([7.5])")
    process = subprocess.run([sys.executable, "-c", code], cwd=course, capture_output=True)
    assert process.stdout.strip() == b"[421.875]"


def test_debug_stops_once_in_the_student_frame(run_grader, course):
    source = build_source("doubled = 2 * X\nreturn np.linalg.inv(doubled)")
    corpus.write_files(course / "exercises", {corpus.FILE: source})
    commands = "p doubled.shape\nup\nc\n"
    output = run_grader("check", "mean", "--debug", cwd=course, input=commands, status=1).stdout
    assert "ch01_basics.py(4)mean()" in output and "(Pdb) (3, 2)" in output
    assert "Oldest frame" in output and output.count("Stopped where") == 1
    assert "1 to fix" in output


def test_debug_does_not_stop_at_an_expected_exception(run_grader, course):
    public = course / "tests/public/test_ch01_basics.py"
    public.write_text(
        public.read_text() + '\n@pytest.mark.exercise("variance")\ndef test_empty():\n'
        '    """Empty."""\n    with pytest.raises(ValueError):\n        variance(np.zeros(0))\n'
    )
    corpus.write_files(course / "exercises", {corpus.FILE: corpus.RIGHT})
    assert "Pdb" not in run_grader("check", "variance", "--debug", cwd=course, input="").stdout
