"""The regrade cache never holds a verdict that a new run could change."""

import re
import sys

import pytest

from grader.course.config import load_course
from grader.course.digest import compute_files_digest, compute_libraries_digest
from tests.grader import corpus
from tests.grader.conftest import read_exercises, replace_in_file

INPUT_FILES = """
    conftest.py helpers/__init__.py tests/data/tolerance.txt tests/data/digits.zip data/iris.csv
    named/digits.zip .named/value.txt tests/hidden/.table
"""
OTHER_FILES = """
    README.md class.zip batch.log .git/index .venv/lib/a.py env/lib/a.py results/gradebook.csv
    single/scores.json uploads/a.txt roster.csv hw1/1001/ch01_basics.py hw1/1001/notes.txt
    exercises/ch01_basics.py build/check/a.json tests/__pycache__/a.pyc total.csv .private/seed
"""


def test_digest_covers_inputs_of_cases_and_nothing_else(course):
    markers = dict.fromkeys(["env/pyvenv.cfg", "results/batch.json", "single/feedback.html"], "")
    corpus.write_files(course, markers | {"tests/paths.py": "PATHS = 'named', '.named/value.txt'"})
    corpus.write_files(course, {"tests/course/test_pages.py": "PAGE = 'build/check/index.html'"})
    (course / "tests/cycle").symlink_to(course / "tests")
    loaded, excluded = load_course(course), [course / "uploads", course / "roster.csv"]
    digest, invalidating = compute_files_digest(loaded, excluded), []
    for name in (INPUT_FILES + OTHER_FILES).split():
        for content in ("# 1", "# 2"):
            corpus.write_files(course, {name: content})
            previous, digest = digest, compute_files_digest(loaded, excluded)
            if digest != previous:
                invalidating.append(name)
    assert invalidating == [name for name in INPUT_FILES.split() for _ in range(2)]


def test_digest_covers_library_versions(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    (tmp_path / "library-1.0.dist-info").mkdir()
    digest = compute_libraries_digest()
    assert compute_libraries_digest() == digest
    (tmp_path / "library-1.0.dist-info").rename(tmp_path / "library-1.1.dist-info")
    assert compute_libraries_digest() != digest


@pytest.fixture
def run_batch(run_grader, course):
    """Grade course/class into course/out. Return the count of uncached runs, and stdout."""

    def grade_class():
        arguments = "class --out out --only mean --scores-only --jobs 1 --unconfined"
        stdout = run_grader("batch", *arguments.split(), cwd=course).stdout
        return int(re.search(r"run this time: (\d+)", stdout)[1]), stdout

    return grade_class


def test_edited_data_file_causes_regrade(course, run_batch):
    corpus.write_files(course, {f"class/1001/{corpus.FILE}": corpus.RIGHT, "data/a.txt": "1"})
    assert [run_batch()[0], run_batch()[0]] == [1, 0]
    (course / "data/a.txt").write_text("2")
    assert run_batch()[0] == 1


def test_timeout_is_listed_and_cached_only_once_reproduced(run_grader, course, run_batch, tmp_path):
    replace_in_file(
        course / "course.toml", "call_seconds = 0.5", "call_seconds = 0.2\ntimeouts = 1"
    )
    flag = tmp_path / "slowdown"
    bodies = {
        "endless": "while True: pass",
        "near": "end = time.process_time() + 0.22\nwhile time.process_time() < end: pass",
        "transient": f"while os.path.exists({str(flag)!r}): pass",
    }
    for student, body in bodies.items():
        sample = corpus.make_body_sample(f"{body}\nreturn X.mean(axis=0)", "")
        corpus.write_files(course / "class" / student, sample.files)
    # The timeout of the right attempt makes the wrong one the better on the public cases.
    partly_right = "def mean(X):\n    return X.mean(axis=0) * (len(X) == 2)\n"
    corpus.write_files(course / "class/two", sample.files | {"ch01_basics_v2.py": partly_right})
    flag.touch()
    run_count, stdout = run_batch()
    assert run_count == 4 and re.findall(r"timeout: (\w+): Lost points", stdout) == [*bodies, "two"]
    assert re.findall(r"timeout: (\w+): .*Close to the limit", stdout) == ["near"]
    flag.unlink()
    assert run_batch()[0] == 4
    assert read_exercises(course / "out/students/transient")["mean"]["status"] == "passed"
    run_count, stdout = run_batch()
    assert run_count == 1 and re.findall(r"timeout: (\w+):", stdout) == ["endless", "near"]
    arguments = "grade", "class/endless", "--only", "mean", "--out", tmp_path / "single"
    assert "Lost points to the time limit in mean" in run_grader(*arguments, cwd=course).stdout
