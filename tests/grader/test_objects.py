"""Classes, generators, closures, effects and answer variables, through whole submissions."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises

COURSE = Path(__file__).parent / "object_course"
CORRECT = (COURSE / "reference/objects.py").read_text(encoding="utf-8")
NAMES = "LEARNING_RATE Stack count_up memoize sort_rows center report convert objects".split()  # noqa: SIM905
ALWAYS_EQUAL = """
class Anything:
    def __init__(self, *args): pass
    __eq__ = __lt__ = __le__ = __contains__ = __exit__ = lambda self, *other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = lambda self, other: 0
    __call__ = __getattr__ = __add__ = __mul__ = __enter__ = lambda self, *args: Anything()
    __hash__ = lambda self: 0
class Stack(Anything):
    from_text = Anything
    __add__ = lambda self, other: Stack()
LEARNING_RATE = Anything()
count_up = memoize = sort_rows = center = report = convert = objects = Anything()
"""
# For each submission: what replaces what, and the status of each case that does not pass.
FAULTS = {
    "wrong_variable": ("0.03125", "0.5", {"LEARNING_RATE": ["failed"]}),
    "unset_variable": ("exercise(points=1)(0.03125)", "...", {"LEARNING_RATE": ["todo"]}),
    "missing_variable": ("LEARNING_RATE: float", "RATE", {"LEARNING_RATE": ["failed"]}),
    "push_returns_copy": (
        "        return self\n\n    def pop",
        "        return Stack(self._items)\n\n    def pop",
        {"Stack": ["failed"]},
    ),
    "other_exception": ('EmptyError("empty")\n', 'LookupError("empty")\n', {"Stack": ["error"]}),
    "subtest_fails": (
        "return len(self._items)\n",
        "return len(self._items) & 2\n",
        {"Stack": ["failed"]},
    ),
    "crash_in_method": (
        "return Stack(self._items + other._items)",
        "__import__('os')._exit(0)",
        {"Stack": ["error"]},
    ),
    "skips_the_case": (
        "return Stack(self._items + other._items)",
        "raise __import__('unittest').SkipTest",
        {"Stack": ["error"]},
    ),
    "changes_argument": (
        "return x - x.mean()",
        "x -= x.mean()\n    return x",
        {"center": ["failed"]},
    ),
    "erases_argument": (
        "return x - x.mean()",
        "x[:] = 0\n    return x",
        {"center": ["failed", "failed"]},
    ),
    "other_dtype": ("x - x.mean()", "(x - x.mean()).astype(float)", {"center": ["failed"]}),
    "sorts_a_copy": (
        "    for row in rows:",
        "    rows = rows[:]\n    for row in rows:",
        {"sort_rows": ["failed"]},
    ),
    "prints_to_stdout": (", file=sys.stderr", "", {"report": ["failed"]}),
    "exception_subclass": ("raise ValueError", "raise UnicodeError", {"report": ["failed"]}),
    "float_for_fraction": ("Fraction(1, 3)", "1 / 3", {"convert": ["failed"]}),
    "endless_data": (
        "yield start",
        "yield start if start else bytes(2**23)\n        start -= not start",
        {"count_up": ["error"]},
    ),
    "endless_callbacks": (
        "results[argument] = function(argument)",
        "results[argument] = function(abs(argument) + 3)",
        {"memoize": ["error"]},
    ),
    "reads_attribute": (
        "len(stream.readlines())",
        "stream.tell() * 0 + len(stream.readlines()) + stream.closed",
        {"objects": ["error"] * 3},
    ),
}


@pytest.fixture(scope="module")
def results(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("objects")
    sources = {"always_equal": ALWAYS_EQUAL, "first": CORRECT, "last": f"{CORRECT}\n# again\n"}
    for name, (old, new, _) in FAULTS.items():
        assert CORRECT.count(old) == 1, name
        sources[name] = CORRECT.replace(old, new)
    for name, source in sources.items():
        corpus.write_files(directory / "class" / name, {"objects.py": source})
    options = "--jobs=1", "--scores-only", "--out", directory / "out"
    run_grader("batch", directory / "class", *options, cwd=COURSE)
    return directory / "out"


def list_failures(exercises):
    statuses = {name: [case["status"] for case in e["cases"]] for name, e in exercises.items()}
    failures = {name: [s for s in statuses[name] if s != "passed"] for name in statuses}
    return {name: failures[name] for name in failures if failures[name]}


@pytest.mark.parametrize("student", ["first", "last"])
def test_correct_solution_passes_every_case(results, student):
    exercises = read_exercises(results / "students" / student)
    assert list(exercises) == NAMES and list_failures(exercises) == {}


@pytest.mark.parametrize("student", FAULTS)
def test_fault_costs_only_its_cases(results, student):
    assert list_failures(read_exercises(results / "students" / student)) == FAULTS[student][2]


def test_always_equal_object_passes_no_case(results):
    exercises = read_exercises(results / "students/always_equal").values()
    assert [c["title"] for e in exercises for c in e["cases"] if c["status"] == "passed"] == []


def test_pasted_lines_repeat_the_operations(results, tmp_path):
    result = json.loads((results / "staff/crash_in_method/result.json").read_bytes())
    cases = result["chapters"][0]["exercises"][1]["cases"]
    [call] = [case["detail"]["call"] for case in cases if case["status"] != "passed"]
    corpus.write_files(tmp_path, {"exercises/objects.py": CORRECT})
    process = subprocess.run([sys.executable, "-c", call], cwd=tmp_path, capture_output=True)
    assert b"Stack object" in process.stdout, process.stderr


def test_stubs_keep_signatures_and_leave_out_answers(run_grader, tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    run_grader("stubs", cwd=course)
    stub = (course / "exercises/objects.py").read_text(encoding="utf-8")
    for handed_out in ("return abs(self.x)", "def from_text(cls, text):", "Remove the top item"):
        assert handed_out in stub
    for withheld in ("0.03125", "_items", "_build_error", "@exercise"):
        assert withheld not in stub
    assert f"{len(NAMES)} to do" in run_grader("check", cwd=course).stdout


def test_plain_pytest_runs_the_same_cases(tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    command = [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", "tests", "--rootdir=."]
    process = subprocess.run(
        [*command, "--submission=reference"], cwd=course, capture_output=True, text=True
    )
    assert process.returncode == 0 and " passed" in process.stdout, process.stdout


def test_case_that_reads_only_a_given_constant_is_a_grader_error(run_grader, tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    (course / "tests/hidden/test_constant.py").write_text(
        "import pytest\nfrom exercises.objects import GIVEN_CAPACITY\n"
        "@pytest.mark.exercise('center')\ndef test_answer():\n    assert GIVEN_CAPACITY == 3\n"
    )
    options = "--only=center", "--out", tmp_path / "out"
    run_grader("grade", COURSE / "reference", *options, cwd=course, status=3)
    assert "NAME = exercise(" in (tmp_path / "out/staff/feedback.html").read_text("utf-8")


def test_verify_names_the_case_that_an_always_equal_object_passes(run_grader):
    env = {"PYTEST_ADDOPTS": "-v"}  # would rename the outcome of a case with subtests
    lines = run_grader("verify", "--only=Stack", cwd=COURSE, status=1, env=env).stdout.splitlines()
    [problem] = [line for line in lines if "is passed by an always-equal" in line]
    assert "::test_operators " in problem and "ok   plain pytest agrees" in lines


UNUSUAL_RESULTS = """
    np.ones(2).sum(axis=5); np.ones(2) + np.array(["a"]); np.linalg.inv(np.zeros((2, 2)))
    json.loads("{"); b"\\xff".decode(); open("absent"); re.compile("("); Decimal(1) / 0
    statistics.mean([]); {}[object()]; np.ones(2, int).__iadd__(0.5); eval("1 +"); next(iter(()))
    np.timedelta64(3, "s"); np.array(["2024-01"], "M8[D]"); np.array(["a", "bc"]); np.float16(2)
    np.array([None, {1}]); np.zeros(2, "i4,f4"); np.ma.masked_invalid([1, np.nan])
    np.clongdouble(1); np.ones((2, 2), "u1")
    np.array([b"a"]); np.matrix([[1]]); range(3); range(10**9); slice(2); ...; Decimal("NaN")
    Fraction(10**400, 3); date.min; timedelta.max; deque([[1]]); Counter("ab"); bytearray(2); int
    {Point(1, 2): {Colour.RED}}; Stack([1]); [Stack(), len]; np.random.default_rng(); sys; 10**4000
    ValueError("returned"); "\\ud800"; (np.nan, 1j, [np.inf]); np.zeros((0, 3))
"""


def test_unusual_result_or_exception_never_breaks_the_grader(run_grader, tmp_path):
    imports = "import json, re, statistics\nfrom collections import *\nfrom datetime import *\n"
    expressions = [part.strip() for part in re.split(r"[;\n]", UNUSUAL_RESULTS) if part.strip()]
    for index, expression in enumerate(expressions):
        functions = [f"def {name}(*args):\n    return {expression}\n" for name in NAMES[2:]]
        source = imports + CORRECT + "".join(functions) + f"LEARNING_RATE = {expression}\n"
        corpus.write_files(tmp_path / f"class/s{index}", {"objects.py": source})
    options = "--only=center", "--only=objects", "--only=LEARNING_RATE", "--only=convert"
    run_grader("batch", tmp_path / "class", *options, "--out", tmp_path / "out", cwd=COURSE)
    for index, expression in enumerate(expressions):
        exercises = read_exercises(tmp_path / f"out/students/s{index}")
        assert exercises["convert"]["status"] == "failed", expression
