"""Suspect lines: what the search finds, what it keeps to itself, and where it is shown."""

import ast
import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from grader.course.config import load_course
from grader.course.names import select
from grader.grading.session import open_grader
from grader.localization import client
from grader.localization.edits import generate_edits
from grader.localization.locator import FaultLocator
from grader.localization.profile import Profile, ValueType, get_key, instrument_definition
from grader.localization.program import build_definition, walk_own_expressions, walk_statements
from grader.localization.sites import Context
from grader.submission.find import SourceFile, Submission
from tests.grader import corpus
from tests.grader.conftest import TINY, read_exercises
from tests.grader.corpus import FILE, RIGHT

OVERWRITES = """\
import numpy as np


def mean(X):
    total = np.zeros(X.shape[1])
    for row in X:
        total = row  # <b>
    return total / len(X)
"""

# Each fault's line ends with a comment that names the expected kind.
FAULTS = {
    "axis": """
        def mean(X):
            '''Two lines
            of docstring.'''
            total = X.sum(axis=1)  # axis
            return total / len(X)
    """,
    "bounds": """
        def mean(X):
            total = 0
            for 行 in range(1, len(X)):  # range
                total = total + X[行]
            return total / len(X)
    """,
    "integer array": """
        def mean(X):
            result = np.full(X.shape[1], 0)  # dtype
            for j in range(X.shape[1]):
                result[j] = sum(X[:, j]) / len(X)
            return result
    """,
    "continuation line": """
        def mean(X):
            return np.divide(
                X.sum(axis=0),
                len(X) - 1,  # extra_term
            )
    """,
    "indentation": """
        def mean(X):
            total = 0
            for row in X:
                total = total + row
                return total / len(X)  # position
    """,
    "exception with its cause above": """
        def mean(X):
            total = np.zeros(X.shape[0])  # index
            for row in X:
                total += row
            return total / len(X)
    """,
    "infinite loop": """
        def mean(X):
            total, i = 0, 0
            while i < len(X):
                total = total + X[i]  # missing_step
            return total / len(X)
    """,
    "method of a helper class": """
        class Sum:
            def __init__(self):
                self.total = 0
            def add(self, row):
                self.total -= row  # operator
        def mean(X):
            accumulator = Sum()
            for row in X:
                accumulator.add(row)
            return accumulator.total / len(X)
    """,
    "two faults": """
        def mean(X):
            total = X.sum(axis=1)  # axis
            count = len(X) + 1  # extra_term
            return total / count
    """,
    "repeated expression": """
        def mean(X):
            return X[X[:, 0] > 0].sum(axis=0) / np.sum(X[:, 0] > 0)  # comparison
    """,
    "callback": """
        def twice(f, x):
            once = f(x)
            return f(x)  # variable
    """,
    "syntax error": """
        def mean(X):
            total = X.sum(axis=0)
            return total / / len(X)  # definition
    """,
}


@pytest.fixture(name="grader", scope="module")
def open_tiny_grader():
    course = load_course(TINY)
    with open_grader(course, select(course, []), figures=False) as grader:
        yield grader


def locate_faults(grader, source, locator=None):
    """Return the result of the exercise that `source` defines."""
    name = next(name for name in ("twice", "variance", "mean") if f"def {name}" in source)
    [exercise] = [e for e in grader.course.exercises if e.name == name]
    submission = Submission({exercise.chapter: SourceFile("code.py", source)})
    result = grader.grade(submission, "student", [exercise])
    (locator or FaultLocator(grader)).locate_faults(result, submission)
    return result.exercises[0]


@pytest.mark.parametrize("name", FAULTS)
def test_faulty_lines_are_reported_with_their_kind(grader, name):
    source = "import numpy as np" + dedent(FAULTS[name])
    lines = enumerate(source.split("\n"), 1)
    expected = {(number, "fault." + line.split("# ")[1]) for number, line in lines if "# " in line}
    suspects = locate_faults(grader, source).suspect_lines
    assert {(s.line.number, s.reason.code) for s in suspects[: len(expected)]} == expected


def test_correct_and_unattempted_code_gets_no_line(grader):
    for source in (RIGHT, "def mean(X):\n    raise NotImplementedError\n"):
        assert locate_faults(grader, source).suspect_lines == []


def test_no_line_is_reported_without_evidence(grader):
    steps = "    X = np.cos(X)\n" * 9
    source = f"import numpy as np\ndef mean(X):\n{steps}    return X[0]\n"
    exercise = locate_faults(grader, source)
    assert exercise.status == "failed" and exercise.suspect_lines == []


def test_edit_that_breaks_a_passing_case_is_rejected(grader):
    """Negating the last condition would pass the empty case, and fail all the others."""
    source = dedent("""\
        import numpy as np
        def variance(x):
            if len(x) < 0:
                raise ValueError
            result = np.var(x)
            if result < 0:
                raise ValueError
            return result
    """)
    suspects = locate_faults(grader, source).suspect_lines
    assert suspects[0].line.number == 3 and len(suspects) < 3


def test_cache_follows_a_function_that_moves(grader, tmp_path, monkeypatch):
    path = tmp_path / "cache.json"
    [first] = locate_faults(grader, OVERWRITES, FaultLocator(grader, path)).suspect_lines
    monkeypatch.setattr(client.HarnessClient, "__init__", None)  # a search would now raise
    moved = OVERWRITES.replace("def mean", "def other():\n    pass\ndef mean")
    [second] = locate_faults(grader, moved, FaultLocator(grader, path)).suspect_lines
    assert (first.line.number, second.line.number) == (7, 9) and first.reason == second.reason
    with pytest.raises(TypeError):
        locate_faults(grader, moved.replace("= row", "= +row"), FaultLocator(grader, path))


def test_corrupt_cache_and_cancelled_search_store_nothing_wrong(grader, tmp_path):
    path = tmp_path / "cache.json"
    path.write_text("{")
    cancelled = FaultLocator(grader, path, is_cancelled=lambda: True)
    assert locate_faults(grader, OVERWRITES, cancelled).suspect_lines == []
    assert locate_faults(grader, OVERWRITES, FaultLocator(grader, path)).suspect_lines


def test_crashing_code_ends_the_search(grader):
    exercise = locate_faults(grader, "import os\ndef mean(X):\n    os._exit(0)\n")
    assert exercise.status == "failed" and exercise.suspect_lines == []


@pytest.mark.parametrize("value", [ValueType("int"), ValueType("float", (3, 3))])
def test_every_expression_edit_is_valid_python(value):
    """One invalid alternative would discard all others of the same expression."""
    path = Path(__file__).parents[1] / "course/second/ch13_deep_learning.py"
    functions = [n for n in ast.parse(path.read_bytes()).body if isinstance(n, ast.FunctionDef)]
    edit_count = 0
    for function in functions[::4]:
        definition = build_definition("module", function)
        compile(instrument_definition(0, definition), "instrumented", "exec")
        statements = list(walk_statements(definition.tree))[1:]
        nodes = [node for statement in statements for node in walk_own_expressions(statement)]
        values = {get_key(0, node): value for node in nodes}
        profile = Profile(values, {get_key(0, s): {"x": value} for s in statements}, 0)
        edits = generate_edits([Context(0, definition, profile)])
        texts = {edit.text for edit in edits if edit.is_expression}
        ast.parse("\n".join(f"({text})" for text in texts))
        edit_count += len(texts)
    assert edit_count > 1000


def test_grade_shows_the_line_in_every_view(run_grader, browser, tmp_path):
    submission = corpus.write_files(tmp_path / "student", {FILE: OVERWRITES})
    output = run_grader("grade", submission, "--out", tmp_path / "out").stdout
    assert output.index("Score 0/5") < output.index(f"{FILE}:7: total = row")
    exercises = read_exercises(tmp_path / "out")
    assert exercises["mean"]["suspect_lines"] == [{"file": FILE, "line": 7}]
    assert exercises["twice"]["suspect_lines"] == []
    page = browser.new_page()
    page.goto((tmp_path / "out/feedback.html").as_uri())
    assert page.locator("mark").all_inner_texts() == ["        total = row  # <b>"]
    assert "updates its variable" in page.inner_text(".suspect")
    for text in (output, page.inner_text("body")):
        assert "total + row" not in text and "+=" not in text and "777" not in text


def test_batch_locates_faults_only_on_request(run_grader, tmp_path):
    corpus.write_files(tmp_path / "class", {f"{name}/{FILE}": OVERWRITES for name in "ab"})
    command = "batch", tmp_path / "class", "--out", tmp_path / "out", "--scores-only"
    outcomes = []
    for options in ([], ["--locate-faults"]):
        run_grader(*command, *options)
        exercise = read_exercises(tmp_path / "out/students/b")["mean"]
        outcomes.append((exercise.pop("suspect_lines"), exercise))
    assert [lines for lines, _ in outcomes] == [[], [{"file": FILE, "line": 7}]]
    assert outcomes[0][1] == outcomes[1][1]


def test_handout_annotates_the_line_and_edits_touch_no_file(run_grader, tmp_path):
    handout, kept = tmp_path / "handout", tmp_path / "kept.txt"
    run_grader("handout", handout, "--only", "mean")
    kept.touch()
    guarded_removal = f"    if len(X) > 99:\n        __import__('os').remove({str(kept)!r})\n"
    source = OVERWRITES.replace("    return", guarded_removal + "    return")
    corpus.write_files(handout / "exercises", {FILE: source})
    process = subprocess.run(
        [sys.executable, "-m", "grader", "ci", "check"],
        cwd=handout,
        env=dict.fromkeys(
            ["GITHUB_ACTIONS", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"], "1"
        ),
        capture_output=True,
        text=True,
    )
    assert f"::notice file=exercises/{FILE},line=7,title=mean%3A suspect line::" in process.stdout
    assert kept.exists()
    assert len(json.loads((handout / "build/check/localization.json").read_bytes())) == 1


def test_faults_are_found_in_a_class_and_a_generator(run_grader, tmp_path):
    course = TINY.with_name("object_course")
    source = (course / "reference/objects.py").read_text("utf-8")
    faults = {"Stack": "return len(self._items) + 1", "count_up": "start -= 1"}
    source = source.replace("return len(self._items)", faults["Stack"])
    source = source.replace("start += 1", faults["count_up"])
    submission = corpus.write_files(tmp_path / "student", {"objects.py": source})
    run_grader(
        "grade", submission, "--out", tmp_path, "--only=Stack", "--only=count_up", cwd=course
    )
    for name, exercise in read_exercises(tmp_path).items():
        assert source.split("\n")[exercise["suspect_lines"][0]["line"] - 1].strip() == faults[name]


def test_check_searches_ten_exercises_and_any_other_by_name(run_grader, tmp_path):
    run_grader("init", tmp_path)
    names = [f"add_{index}" for index in range(11)]
    function = "def {}(x):\n    '''Add 3.'''\n    return x {} 3\n"
    case = "@pytest.mark.exercise('{0}')\ndef test_{0}():\n    assert {0}(4) == 7\n"
    files = {
        "reference/sums.py": "from grader import exercise\n"
        + "".join("@exercise(points=1)\n" + function.format(name, "+") for name in names),
        "exercises/sums.py": "".join(function.format(name, "-") for name in names),
        "tests/public/test_sums.py": "import pytest\nfrom exercises.sums import *\n"
        + "".join(map(case.format, names)),
    }
    corpus.write_files(tmp_path, files)
    for selection, expected in (("sums", names[:10]), (names[10], names[10:])):
        run_grader("check", selection, cwd=tmp_path, status=1)
        exercises = read_exercises(tmp_path / "build/check")
        assert [name for name in exercises if exercises[name]["suspect_lines"]] == expected
    # `grade` shares these searches among processes.
    options = [f"--only={name}" for name in names[:4]]
    run_grader("grade", "exercises/sums.py", "--out", "build/grade", *options, cwd=tmp_path)
    lines = [e["suspect_lines"] for e in read_exercises(tmp_path / "build/grade").values()]
    assert lines == [[{"file": "sums.py", "line": line}] for line in (3, 6, 9, 12)]
