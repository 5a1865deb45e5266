"""`grader grade`: scores, what a student may see, and bad input."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import jsonschema
import psutil
import pytest

from tests.grader import corpus
from tests.grader.conftest import TINY, read_exercises, replace_in_file
from tests.grader.corpus import FILE, RIGHT

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "scores.schema.json").read_text())


def test_scores_match_schema_and_are_deterministic(grade_submission, tmp_path):
    code = RIGHT.replace("raise ValueError", "return 0").replace(
        "return X.sum(axis=0) / len(X)", "raise KeyError(object())"
    )
    exercises = grade_submission(code)
    first = (tmp_path / "out" / "scores.json").read_bytes()
    grade_submission(code)
    assert (tmp_path / "out" / "scores.json").read_bytes() == first
    scores = json.loads(first)
    jsonschema.validate(scores, SCHEMA)
    assert (scores["student"], scores["score"], scores["max_score"]) == ("2023001", 1.75, 5)
    assert [e["status"] for e in exercises.values()] == ["failed", "partial", "todo"]
    assert "no samples" in exercises["variance"]["diagnosis"]


def test_zipped_reference_gets_full_score_on_selection(run_grader, tmp_path):
    with zipfile.ZipFile(tmp_path / "s1.zip", "w") as archive:
        for path in TINY.glob("reference/*.py"):
            archive.write(path, f"work/{path.name}")
    run_grader("grade", tmp_path / "s1.zip", "--out", tmp_path, "--only", "2", "--only", "mean")
    scores = json.loads((tmp_path / "scores.json").read_bytes())
    assert (scores["student"], scores["score"], scores["max_score"]) == ("s1", 3, 3)


def test_student_output_excludes_hidden_case_data(grade_submission, tmp_path):
    grade_submission(
        "import builtins, os\n"
        "def mean(X):\n"
        "    leaked = str(X) + (open('leaked').read() if os.path.exists('leaked') else '')\n"
        "    builtins.leaked = leaked = leaked + getattr(builtins, 'leaked', '')\n"
        "    open('leaked', 'w').write(leaked)\n"
        "    print(leaked)\n"
        "    if len(X) % 2:\n"
        "        return X[0]\n"
        "    raise type(f'E{int(X[0, 0])}', (Exception,), {})(leaked)\n"
        "def variance(x):\n"
        "    raise ValueError(open('leaked').read())\n"
        # A module reload after a hidden case must not report the leaked data either.
        "if os.path.exists('leaked'):\n"
        "    raise ValueError(open('leaked').read())\n"
    )
    for name in ("scores.json", "feedback.html"):
        text = (tmp_path / "out" / name).read_text(encoding="utf-8")
        visible_text = "".join(part.partition('"')[2] for part in f'"{text}'.split("base64,"))
        assert "7770" not in visible_text and "secret" not in visible_text
    staff = (tmp_path / "out" / "staff" / "feedback.html").read_text(encoding="utf-8")
    assert "7770" in staff and "secret-id-11" in staff
    assert "Landlock" in staff or "chroot" in staff


def test_reference_failure_reports_grader_error(grade_submission, course):
    replace_in_file(course / "tests/hidden/test_ch01_basics.py", "reference.mean(X)", "X[0]")
    exercises = grade_submission(RIGHT, cwd=course, status=3)
    assert exercises["mean"]["status"] == "grader_error"
    assert exercises["variance"]["status"] == "passed"


def test_answer_that_crashes_or_hangs_case_is_not_grader_error(grade_submission, course):
    replace_in_file(course / "course.toml", "[limits]", "[limits]\nexercise_seconds = 0.1")
    (course / "tests/hidden/test_more.py").write_text(
        "import numpy as np, pytest\nfrom exercises.ch01_basics import variance\n"
        "@pytest.mark.exercise('variance')\n"
        "def test_index():\n    [0, 1][int(variance(np.ones(2)))]\n"
        "@pytest.mark.exercise('variance')\n"
        "def test_loop():\n    left = variance(np.ones(2))\n    while left:\n        pass\n"
    )
    cases = grade_submission("def variance(x):\n    return 7", cwd=course)["variance"]["cases"]
    assert [case["status"] for case in cases[-2:]] == ["failed", "timeout"]


def test_cases_support_fixtures_skips_xfails_and_unittest(grade_submission, course):
    (course / "tests/public/test_more.py").write_text(
        "import unittest, numpy as np, pytest\nfrom exercises.ch01_basics import variance\n"
        "pytestmark = pytest.mark.exercise('variance')\n"
        "@pytest.fixture\ndef pair():\n    return np.array([0.0, 2.0])\n"
        "def test_fixture(pair, tmp_path):\n    assert variance(pair) == 1\n"
        "@pytest.mark.skip\ndef test_skipped():\n    assert variance(np.ones(1)) == 9\n"
        "@pytest.mark.xfail\ndef test_xfailed():\n    assert variance(np.ones(1)) == 9\n"
        "class TestOld(unittest.TestCase):\n"
        "    def test_unit(self):\n        self.assertEqual(variance(np.arange(3.0) * 3), 6)\n"
    )
    correct = grade_submission(RIGHT, cwd=course)["variance"]
    assert (correct["score"], correct["max_score"], len(correct["cases"])) == (2, 2, 10)
    wrong = grade_submission(RIGHT.replace("np.var(x)", "np.var(x, ddof=1)"), cwd=course)[
        "variance"
    ]
    assert [case["status"] for case in wrong["cases"][2:4]] == ["failed", "failed"]


def test_feedback_page_names_graded_file(grade_submission, tmp_path):
    assert (
        grade_submission({FILE: corpus.WRONG, "ch01_basics (2).py": RIGHT})["mean"]["status"]
        == "passed"
    )
    assert "Graded ch01_basics (2).py, not" in (tmp_path / "out/feedback.html").read_text("utf-8")


def test_cpu_contention_does_not_change_score(grade_submission):
    slow_source = RIGHT.replace(
        "    return X.sum",
        "    end = time.process_time() + 0.3 * (len(X) < 4)\n"
        "    while time.process_time() < end:\n        pass\n    return X.sum",
    )
    busy_loop = [sys.executable, "-Sc", "while True: pass"]
    busy_processes = [subprocess.Popen(busy_loop) for _ in range(2 * min(os.cpu_count(), 4))]
    try:
        assert (
            grade_submission(f"import time\n{slow_source}", "--only", "mean")["mean"]["status"]
            == "passed"
        )
    finally:
        for process in busy_processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupt_cleans_up_processes_and_files(course, tmp_path, signal_number):
    replace_in_file(course / "course.toml", "0.5", "100")
    corpus.write_files(
        tmp_path / "s", {FILE: "def mean(X):\n    open('started', 'w')\n    while True: 0"}
    )
    (temporary_directory := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "grader", "grade", tmp_path / "s", "--out", tmp_path / "out"]
    grader = subprocess.Popen(
        command,
        cwd=course,
        env=os.environ | {"TMPDIR": str(temporary_directory)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(temporary_directory.glob("*/root/scratch/started")):
        assert grader.poll() is None
        time.sleep(0.02)
    descendants = psutil.Process(grader.pid).children(recursive=True)
    grader.send_signal(signal_number)
    assert grader.wait() == (130 if signal_number == signal.SIGINT else -9)
    survivors = psutil.wait_procs(descendants, 5)[1]
    # The zygote and the worker; with several cores also the renderer, which may be running fc-list.
    assert 2 <= len(descendants) <= 4
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in survivors)
    assert not (tmp_path / "out").exists() and not list(temporary_directory.iterdir())


def test_grade_refuses_to_run_without_sandbox(run_grader, grade_submission, tmp_path):
    spawn = {"GRADER_WORKER": "spawn"}
    corpus.write_files(tmp_path / "s", {FILE: RIGHT})
    stderr = run_grader(
        "grade", tmp_path / "s", "--out", tmp_path / "out", env=spawn, status=2
    ).stderr
    assert "Dockerfile" in stderr and "--unconfined" in stderr
    assert "cannot grade" in run_grader("doctor", env=spawn, status=1).stdout
    assert grade_submission(RIGHT, "--unconfined", env=spawn)["mean"]["status"] == "passed"


def test_probe_detects_unconfined_worker():
    from grader.course.config import load_course
    from grader.sandbox.launcher import WorkerLauncher
    from grader.sandbox.probe import probe_confinement

    course = load_course(TINY)
    launcher = WorkerLauncher(course.limits)
    reason = probe_confinement(launcher, course, [])
    launcher.close()
    for violation in (
        "course.toml",
        "write outside",
        "mode",
        "network",
        "signal",
        "start a process",
    ):
        assert violation in reason


def test_grade_rejects_course_inside_submission(run_grader, course, tmp_path):
    corpus.write_files(course, {f"exercises/{FILE}": RIGHT, "numpy.py": "open('ran', 'w')"})
    assert "--course" in run_grader("grade", ".", "--out", tmp_path, cwd=course, status=2).stderr
    command = [sys.executable, "-m", "grader", "grade", ".", "--out", tmp_path, "--course", TINY]
    subprocess.run(command, cwd=course, check=True)
    assert read_exercises(tmp_path)["mean"]["status"] == "passed" and not (course / "ran").exists()


def test_invalid_input_prints_one_line_error(run_grader, course, tmp_path):
    def get_error_message(path, *options, output_directory=tmp_path / "out"):
        stderr = run_grader(
            "grade", path, "--out", output_directory, *options, cwd=course, status=2
        ).stderr
        assert stderr.count("\n") == 1
        return stderr

    valid = corpus.write_files(tmp_path / "good", {FILE: RIGHT})
    (tmp_path / "linked").mkdir()
    assert "No chapter file" in get_error_message(tmp_path / "linked")
    (tmp_path / "linked" / FILE).symlink_to(course / "reference" / FILE)
    assert "is a link" in get_error_message(tmp_path / "linked")
    assert "does not exist" in get_error_message(tmp_path / "absent")
    assert "limit of 1 MB" in get_error_message(
        corpus.write_files(tmp_path / "big", {FILE: "#" * 2**21})
    )
    assert "Did you mean variance?" in get_error_message(valid, "--only", "varience")
    occupied = corpus.write_files(tmp_path / "mine", {"feedback.html": "my own"})
    assert "not written by the grader" in get_error_message(valid, output_directory=occupied)
    replace_in_file(course / "course.toml", "call_seconds", "call_secs")
    assert "call_secs" in get_error_message(valid)
    replace_in_file(course / "course.toml", "[limits]", "[limits")
    assert "line 4" in get_error_message(valid)
