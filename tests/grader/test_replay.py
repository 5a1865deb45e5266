"""A batch reuses verdicts, and must give each submission the result that `grade` gives it."""

import json

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.corpus import FILE, RIGHT

EXACT_CASE = """
import numpy as np, pytest
from exercises.ch01_basics import variance

@pytest.mark.exercise("variance")
def test_to_the_last_digit():
    assert variance(np.array([0.0, 3.0])) == 2.25

@pytest.mark.exercise("variance")
def test_is_symmetric():
    assert variance(np.array([0.0, 1.0])) == variance(np.array([1.0, 0.0]))

@pytest.mark.exercise("variance")
def test_feeds_an_answer_back():
    first = variance(np.array([0.0, 2.0]))
    assert variance(np.array([0.0, 4 * first])) == pytest.approx(4)

@pytest.mark.exercise("variance")
def test_asks_again_after_a_wrong_answer():
    assert variance(np.array([0.0, 6.0])) == 9 or variance(np.array([7.0, 7.0, 7.0])) == 0
"""
VARIANCES = {
    "off_by_rounding": "np.var(x) * (1 + 4e-16)",
    "asymmetric_rounding": "np.var(x) * (1 + 1e-15 * (x[0] == 1))",
    "just_within": "np.var(x) * (1 + 1e-7)",
    "just_outside": "np.var(x) * (1 + 3e-6)",
    "counts_its_calls": "np.var(x) + (calls.append(1) or len(calls) > 3)",
    "counts_in_a_default": "np.var(x) + counted()",
    # These give the same answers to the reference's calls, and must not share what else differs.
    "same_mistake_1": "np.var(x) * 2",
    "same_mistake_2": "np.var(x) * 2 + (x[0] == 7 == x[-1])",
    "same_mistake_3": "2 * np.var(x)",
    "same_print_1": "print('here') or np.var(x) * 3",
    "same_print_2": "print('here') or 3 * np.var(x)",
    "same_error_1": "1 / 0",
    "same_error_2": "2 / 0",
    "slow_in_sum": "__import__('time').sleep(0.03) or np.var(x) * 2",
    "exits_once": "__import__('os')._exit(0) if len(x) == 12 else np.var(x)",
    "hangs_once": "np.var(x) + sum(iter(int, 1) if len(x) == 12 else [])",
}
HELPERS = "calls = []\ndef _counted(seen=[]):\n    seen.append(1)\n    return len(seen) > 3\n"


def test_a_batch_gives_the_scores_that_grade_gives(run_grader, course, tmp_path):
    (course / "tests/hidden/test_exact.py").write_text(EXACT_CASE)
    for number in range(3):
        corpus.write_files(tmp_path / f"class/a{number}", {FILE: f"{RIGHT}# {number}"})
    for name, answer in VARIANCES.items():
        code = RIGHT.replace("np.var(x)", answer.replace("counted", "_counted"))
        corpus.write_files(tmp_path / "class" / name, {FILE: code + HELPERS * ("counts" in name)})
    options = ["--only", "01", "--out"]
    run_grader(
        "batch",
        tmp_path / "class",
        "--jobs=1",
        "--locate-faults",
        *options,
        tmp_path / "all",
        cwd=course,
    )
    for name in VARIANCES:
        run_grader("grade", tmp_path / "class" / name, *options, tmp_path / "one", cwd=course)
        alone = (tmp_path / "one/scores.json").read_bytes()
        assert (tmp_path / "all/students" / name / "scores.json").read_bytes() == alone
        mean, variance = json.loads(alone)["chapters"][0]["exercises"]
        assert mean["status"] == "passed" and variance["score"] < 2
        full = [tmp_path / folder / "result.json" for folder in ("one/staff", f"all/staff/{name}")]
        assert full[0].read_bytes() == full[1].read_bytes()


TIMED_CASE = """
import numpy as np, pytest
from exercises.ch01_basics import variance
{import_line}

@pytest.mark.exercise("variance")
def test_is_fast():
    variance(np.array([0.0, 1.0]))  # starts the worker
    start = read_clock()
    variance(np.array([0.0, 12345.0]))
    assert read_clock() - start < 0.5
"""


@pytest.mark.parametrize(
    "import_line",
    ["from time import monotonic as read_clock", "from tests.hidden.timer import read_clock"],
)
def test_a_case_that_times_a_call_runs_for_each_student(run_grader, course, tmp_path, import_line):
    (course / "tests/hidden/test_timed.py").write_text(TIMED_CASE.format(import_line=import_line))
    if "timer" in import_line:
        (course / "tests/hidden/timer.py").write_text("import os, time\nread_clock = time.time")
    replace_in_file(course / "course.toml", "call_seconds = 0.5", "call_seconds = 5")
    slow = RIGHT.replace("np.var(x)", "__import__('time').sleep(0.5 * (12345 in x)) or np.var(x)")
    for name, source in (("a", RIGHT), ("b", slow)):
        corpus.write_files(tmp_path / "class" / name, {FILE: source})
    options = "--jobs=1", "--only=variance", "--scores-only", "--out", tmp_path / "out"
    run_grader("batch", tmp_path / "class", *options, cwd=course)
    statuses = [read_exercises(tmp_path / "out/students" / n)["variance"]["status"] for n in "ab"]
    assert statuses == ["passed", "partial"]


MEMOIZED_CASE = """
import numpy as np, pytest
from exercises.ch02_calls import twice
from grader import expect, memoize

@memoize
def square(x):
    with open(LOG_PATH, "a") as log:
        print(x, file=log)
    return x * x

@memoize
def append_zero(items):
    items.append(0)

@pytest.mark.exercise("twice")
def test_memoized_callback():
    expect.close(twice(square, 3.0), square(square(3.0)))
    append_zero(items := [])
    assert items == [0]
"""


def test_memoized_callback_runs_once_for_each_argument(run_grader, course, tmp_path):
    log_path = tmp_path / "calls.log"
    case_source = MEMOIZED_CASE.replace("LOG_PATH", repr(str(log_path)))
    (course / "tests/public/test_memoized.py").write_text(case_source)
    answers = {"right": "f(f(x))", "repeats": "f(x) and f(f(x))", "wrong": "f(x + 1)"}
    for student, answer in answers.items():
        files = {"ch02_calls.py": f"def twice(f, x):\n    return {answer}\n"}
        corpus.write_files(tmp_path / "class" / student, files)
    options = "--jobs=1", "--only", "twice", "--scores-only", "--out", tmp_path / "out"
    run_grader("batch", tmp_path / "class", *options, cwd=course)
    for student in answers:
        cases = read_exercises(tmp_path / "out/students" / student)["twice"]["cases"]
        [status] = [case["status"] for case in cases if "emoized" in case["title"]]
        assert status == ("failed" if student == "wrong" else "passed")
    arguments = log_path.read_text().split()
    assert {"3.0", "4.0", "9.0"} <= set(arguments) and len(arguments) == len(set(arguments))
