"""The order and the processes in which code is graded, and the figure cache, change no result."""

import os
import subprocess
import sys

import psutil

from tests.grader.conftest import TINY, read_exercises
from tests.grader.test_batch import CHAPTER, FIVE, MEAN, TWICE, VARIANCE, read_scores, write_files

LOOPING_MEAN = "def mean(X):\n    while True:\n        pass\n"
# Over a quarter of the tiny course's limit of 0.5 s, and well under the limit itself.
SLOW_TWICE = """
import time
def twice(f, x):
    deadline = time.process_time() + 0.35
    while time.process_time() < deadline:
        pass
    return f(f(x))
"""
GRADE_IN_TWO_PROCESSES = """
import sys
from pathlib import Path
from grader import open_grader
from grader.course.config import load_course
from grader.course.names import select
from grader.reports.scores import encode_scores
from grader.submission.find import read_submission

course = load_course()
submission = read_submission(Path(sys.argv[1]), course)
with open_grader(course, select(course, []), process_count=2) as grader:
    for _ in range(2):  # the zygotes outlive the forked processes
        scores = encode_scores(grader.grade(submission, "2023001"))
Path(sys.argv[2]).write_bytes(scores)
"""


def test_slow_code_is_graded_after_the_gradebook_is_written(run_grader, tmp_path):
    uploads, output_directory = tmp_path / "class", tmp_path / "out"
    sources = {
        "a_loops": {CHAPTER: LOOPING_MEAN + VARIANCE},
        "b_is_slow": FIVE | {"ch02_calls.py": SLOW_TWICE},
        "c": FIVE,
        "d": {CHAPTER: MEAN},
    }
    for student, files in sources.items():
        write_files(uploads / student, files)
    arguments = ["batch", uploads, "--out", output_directory, "--scores-only", "--jobs", "2"]
    command = [sys.executable, "-m", "grader", *arguments]
    with subprocess.Popen(command, cwd=TINY, stderr=subprocess.PIPE, text=True) as process:
        assert "except for slow code: a_loops, b_is_slow" in process.stderr.readline()
        partial_scores = read_scores(output_directory)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert partial_scores == {"a_loops": "grading", "b_is_slow": "grading", "c": 5, "d": 2}
    assert (output_directory / "students/c/scores.json").exists()
    survivors = psutil.wait_procs(descendants, 10)[1]
    assert all(survivor.status() == psutil.STATUS_ZOMBIE for survivor in survivors)
    output = run_grader(*arguments).stdout
    assert read_scores(output_directory) == {"a_loops": 2, "b_is_slow": 5, "c": 5, "d": 2}
    assert "typed" not in output and "Changed scores" not in output
    assert "within 0.5 s" in (output_directory / "students/a_loops/scores.json").read_text()


def test_chapters_share_no_worker_in_any_number_of_processes(grade_submission, tmp_path):
    patch = "import fractions\nfractions.Fraction.is_patched = True\n"
    check = "import fractions\nif hasattr(fractions.Fraction, 'is_patched'):\n    del twice\n"
    files = {CHAPTER: patch + MEAN + VARIANCE, "ch02_calls.py": TWICE + check}
    assert {exercise["status"] for exercise in grade_submission(files).values()} == {"passed"}
    parallel_path = tmp_path / "parallel.json"
    command = [sys.executable, "-c", GRADE_IN_TWO_PROCESSES, tmp_path / "2023001", parallel_path]
    subprocess.run(command, cwd=TINY, check=True, timeout=300)
    assert parallel_path.read_bytes() == (tmp_path / "out/scores.json").read_bytes()


def test_user_cache_holds_only_the_figures_of_the_course(run_grader, tmp_path):
    def grade_mean(source, name):
        write_files(tmp_path / "2023001", {CHAPTER: source})
        arguments = tmp_path / "2023001", "--only", "mean", "--out", tmp_path / name
        run_grader("grade", *arguments, env={"XDG_CACHE_HOME": os.fspath(tmp_path / "cache")})
        return (tmp_path / name / "feedback.html").read_text("utf-8")

    assert "<img" in grade_mean(MEAN.replace("axis=0)", "axis=0) + 1"), "incorrect")
    assert read_exercises(tmp_path / "incorrect")["mean"]["status"] == "failed"
    assert not (tmp_path / "cache/grader").exists()
    page = grade_mean(MEAN, "first")
    [path] = (tmp_path / "cache/grader/figures").iterdir()
    path.write_text("data:image/svg+xml;base64,Y2FjaGVk")
    assert "base64,Y2FjaGVk" in grade_mean(MEAN, "cached")
    path.write_text('"><script>')
    assert grade_mean(MEAN, "corrupt") == page
