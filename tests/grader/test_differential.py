"""Generated submissions get the same scores.json from every command, at any position."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.grader.test_replay import EXACT_CASE

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "differential.py"


def test_scores_are_independent_of_command_position_jobs_and_cache(course):
    (course / "tests/hidden/test_exact.py").write_text(EXACT_CASE)  # sensitive to the last bit
    options = "--submissions", "240", "--commands", "3", "--course", course
    process = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    assert "'batch, reversed, 2 jobs': 240" in process.stdout and "'grade': 6" in process.stdout
    assert int(re.search(r"(\d+) distinct scores", process.stdout)[1]) > 20


@pytest.mark.parametrize(
    "options, min_score_count",
    [
        (["--submissions=51"], 20),  # each behaviour once
        (["--submissions=4", "--behaviors", "hash of an argument"], 2),
    ],
    ids=["all behaviours", "hash of a case's object"],
)
def test_scores_of_stateful_objects_are_independent_too(options, min_score_count):
    """The course has a class, a generator, a closure and a stream that a case passes in."""
    course = Path(__file__).parent / "object_course"
    command = [
        sys.executable,
        SCRIPT,
        *options,
        "--exercises=8",
        "--commands=1",
        "--course",
        course,
    ]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    assert int(re.search(r"(\d+) distinct scores", process.stdout)[1]) >= min_score_count
