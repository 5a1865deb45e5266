"""Each check of `grader verify` fails on a course with the corresponding defect."""

import re

import pytest

from tests.grader import corpus
from tests.grader.conftest import replace_in_file

REFERENCE, MISTAKES = "reference/ch01_basics.py", "reference/mistakes/ch01_basics.py"
PUBLIC, HIDDEN = "tests/public/test_ch01_basics.py", "tests/hidden/test_ch01_basics.py"
CALL = "    expect.close(variance(x)"

# Each group is one run. Its defects are independent, and each maps its own report to its edit.
DEFECT_GROUPS = [
    {
        "has 3 hidden cases": (HIDDEN, "range(11, 17)", "range(11, 14)"),
        "passes every case": (MISTAKES, '"/ (len(x) - 1)"', '"/ (len(x) - 0)"'),
        "FAIL the docstring examples": (REFERENCE, "array([1.])", "array([2.])"),
        "FAIL plain pytest": (
            HIDDEN,
            CALL,
            f"    assert not __import__('os').getenv('PYTEST_CURRENT_TEST')\n{CALL}",
        ),
    },
    {
        "FAIL the stubs earn": (HIDDEN, CALL, f"    if n == 11:\n        return\n{CALL}"),
        "FAIL no constant": (HIDDEN, "case_rng().normal(3, 2, n)", "np.array([1.0, 2, 6])"),
        "are also those of": (
            MISTAKES,
            '{"x - np.average(x)": "x"}',
            '{"/ len(x)": "/ (x.size - 1)"}',
        ),
    },
    {
        "FAIL the references earn": (PUBLIC, "14 / 3", "7"),
        "FAIL cases repeat": (HIDDEN, "case_rng().normal", "np.random.default_rng().normal"),
    },
]


@pytest.mark.parametrize("defects", DEFECT_GROUPS, ids=["counts", "answers", "reference"])
def test_verify_reports_course_defects(run_grader, course, defects, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    for path, old, new in defects.values():
        replace_in_file(course / path, old, new)
    stdout = run_grader("verify", "--only", "01", cwd=course, status=1).stdout
    assert [message for message in defects if message not in stdout] == []


@pytest.mark.parametrize(
    "path, old, new, expected_message",
    [
        (REFERENCE, "@exercise(", "@exercise  # (", "needs its points"),
        (REFERENCE, "def mean", "async def mean", "mean cannot be an exercise"),
        (REFERENCE, "points=", "points=-", "points"),
        (REFERENCE, "points=", "points=1 / ", "a plain value"),
        (REFERENCE, "@exercise(", "@exercise(same='sets', ", "'sets'"),
        (REFERENCE, "import numpy", "import nmupy", "ch01_basics.py:3: ModuleNotFoundError"),
        (MISTAKES, "import mistake", "import expect", "NameError: name 'mistake'"),
    ],
)
def test_authoring_error_prints_one_line(run_grader, course, path, old, new, expected_message):
    replace_in_file(course / path, old, new)
    process = run_grader("verify", "--only", "01", cwd=course, status=None)
    [line] = process.stderr.splitlines()
    assert process.returncode > 1 and path in line and expected_message in line


def test_valid_course_passes_every_check(run_grader, course):
    # Otherwise only a hidden case tells an empty x from a single sample.
    replace_in_file(course / PUBLIC, "([1, 2, 6], 14 / 3)", "([1, 2, 6], 14 / 3), ([5], 0)")
    stdout = run_grader("verify", "--mutants", "--seeds", "2", cwd=course).stdout
    equivalent_mutant = f"{REFERENCE}:23: x - np.average(x)  ->  np.average(x) - x"
    assert re.findall("survived: (.*)", stdout) == [equivalent_mutant]
    assert stdout.count("\nok ") == 13 and "passes the public cases" not in stdout
    for claim in ("known mistakes", "mutants of ch01_basics that lose points"):
        assert re.search(rf"(\d+) of \1 {claim} fail a public case \(100.0%\)", stdout)


def test_verify_reports_faults_that_only_hidden_cases_detect(run_grader, course):
    # With a mean of 0, no public case depends on how the mean is subtracted.
    old, new = "([1, 2, 6], 14 / 3), ([0, 1, 2, 4], 2.1875)", "([-2, -1, 3], 14 / 3), ([-3, 3], 9)"
    replace_in_file(course / PUBLIC, old, new)
    second = (course / REFERENCE).read_text().replace("np.average(x)", "x.mean()")
    corpus.write_files(course / "tests/course/second", {corpus.FILE: second})
    stdout = run_grader("verify", "--only", "variance", "--mutants", cwd=course, status=1).stdout
    prefix = "passes the public cases: "
    assert f"{prefix}{course / MISTAKES}:" in stdout
    assert "1 of 2 known mistakes fail a public case (50.0%)" in stdout
    assert f"{prefix}{REFERENCE}:23: x - np.average(x)  ->  x\n" in stdout
    assert f"{prefix}tests/course/second/{corpus.FILE}:23: x - x.mean()  ->  x\n" in stdout
    assert "that lose points fail a public case; the minimum is 98%" in stdout


def test_verify_lists_mistakes_that_only_hidden_cases_tell_apart(run_grader, course):
    change = {"/ len(x)": "/ (len(x) - 1 - len(x) // 9)"}
    with (course / MISTAKES).open("a") as mistakes:
        mistakes.write(f"mistake('variance', 'Another divisor.', change={change})\n")
    stdout = run_grader("verify", "--only", "variance", cwd=course).stdout
    assert stdout.count("gets no hint from the public cases") == 2


def test_mutant_seed_and_second_solution_checks_detect_defects(run_grader, course):
    replace_in_file(course / REFERENCE, "    return X.sum", "    unused = 1 + 2\n    return X.sum")
    replace_in_file(
        course / HIDDEN, CALL, f"    assert 'seed-' not in context.get_context().seed\n{CALL}"
    )
    replace_in_file(
        course / HIDDEN, "import pytest", "import pytest\nfrom grader.cases import context"
    )
    corpus.write_files(course / "tests/course/second", {corpus.FILE: corpus.WRONG})
    stdout = run_grader("verify", "--mutants", "--seeds", "1", cwd=course, status=1).stdout
    assert f"survived: {REFERENCE}:15: 1 + 2  ->  1 - 2" in stdout
    for check_name in ("the second solutions", "1 other seeds", "the cases detect the mutants"):
        assert f"FAIL {check_name}" in stdout
    assert "mutants of ch01_basics are killed; the minimum is 90%" in stdout
