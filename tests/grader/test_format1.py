"""Data written by release 1.0.0 is read without loss. format1/README.md describes the data."""

import csv
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import jsonschema
import pytest

import grader
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.releases import run_check_py

ARCHIVE = Path(__file__).parent / "format1" / "stored.tar.xz"
SCHEMA = Path(__file__).parents[2] / "docs" / "scores.schema.json"
GRADE_COLUMNS = ["student", "name", "score", "max_score", "status", "mean", "variance"]
GRADE_COLUMNS += ["raw_score", "received", "submission", "checksum"]
TOTAL_COLUMNS = ["student", "name", "total", "status", "hw1", "hw2", "exam"]
CHANGE_COLUMNS = ["run", "student", "old", "new"]
CHAPTER = "exercises/ch01_basics.py"
SOLUTION = "return average_rows(X)  # 我的解答"
NEW_DOCSTRING = "Return the mean of each column of X."


@pytest.fixture(name="stored")
def extract_archive(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def run_command(run_grader, stored):
    """`run_command("verify --only 01")` runs the grader in the extracted archive."""
    return lambda arguments: run_grader(*arguments.split(), cwd=stored)


def read_columns(path, columns):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


def read_statuses(output_directory):
    return {name: item["status"] for name, item in read_exercises(output_directory).items()}


def assert_contains_fields(actual, expected):
    """`actual` has every field of `expected` with the same value. Messages may be reworded."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if key == "message":
                assert (actual[key] is None) == (value is None)
            else:
                assert_contains_fields(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains_fields(actual_item, expected_item)
    else:
        assert actual == expected


def assert_dispute_and_total_work(run_command, stored):
    run_command("dispute results/hw1 0023002 variance --course course")
    page_path = stored / "results/hw1/disputes/0023002/variance.html"
    page = page_path.read_text("utf-8")
    assert "ddof=1" in page and "np.array(" in page
    page_path.unlink()
    run_command("total results/hw1 results/hw2 --course course --plan term.toml --out new.csv")
    totals = read_columns(stored / "new.csv", TOTAL_COLUMNS)
    assert totals == read_columns(stored / "total.csv", TOTAL_COLUMNS)
    assert [row[2] for row in totals] == ["95", "85", "90", "83.5", "81.25", "82.5", "35.75"]


def publish_release(run_command, stored):
    """Add chapter 2 and a corrected docstring to the stored handout; return the release zip."""
    reference = stored / "course/reference/ch01_basics.py"
    replace_in_file(reference, "Return the mean of the rows of X.", NEW_DOCSTRING)
    run_command("handout handout --course course --only hw2")
    [release] = stored.glob("handout/build/*.zip")
    return release


def test_batch_directory_keeps_grades_through_regrade(run_command, stored):
    batch = stored / "results/hw1"
    grades = read_columns(batch / "gradebook.csv", GRADE_COLUMNS)
    assert [row[2] or row[4] for row in grades] == [
        "4",  # extension
        "2.5",  # adjustment
        "4",  # dropped case
        "3.2",  # late penalty
        "3.25",  # typed into the gradebook
        "excused",
        "missing",
    ]
    changes = read_columns(batch / "changes.csv", CHANGE_COLUMNS)
    files = {name: (batch / name).read_bytes() for name in ("policy.toml", "upload/sheet.csv")}
    assert_dispute_and_total_work(run_command, stored)

    (batch / "upload/sheet.csv").unlink()
    regrade = "batch submissions --course course --only hw1 --roster roster.csv --sheet sheet.csv"
    for options in ("", "--no-cache"):
        run_command(f"{regrade} --out results/hw1 --jobs 1 {options}")
        assert read_columns(batch / "gradebook.csv", GRADE_COLUMNS) == grades
        assert read_columns(batch / "changes.csv", CHANGE_COLUMNS) == changes
        assert {name: (batch / name).read_bytes() for name in files} == files
    assert_dispute_and_total_work(run_command, stored)


def test_scores_file_matches_schema_and_regrade(run_command, stored):
    scores_path = stored / "graded/scores.json"
    expected = json.loads(scores_path.read_bytes())
    jsonschema.validate(expected, json.loads(SCHEMA.read_bytes()))
    assert (expected["score"], expected["max_score"]) == (3.25, 5)
    scores_path.write_text(json.dumps(expected | {"score": 0}))
    # The stored pages must be recognised as the grader's own, or overwriting them is refused.
    run_command("grade submissions/0023002 --course course --out graded")
    assert_contains_fields(json.loads(scores_path.read_bytes()), expected)


def test_handout_accepts_further_release(run_command, stored):
    handout = stored / "handout"
    with zipfile.ZipFile(publish_release(run_command, stored)) as release:
        released_modules = {name for name in release.namelist() if name.endswith(".py")}
    modules = {path.relative_to(handout).as_posix() for path in handout.glob("grader/**/*.py")}
    assert modules <= released_modules
    assert NEW_DOCSTRING in (handout / CHAPTER).read_text("utf-8")
    run_check_py(handout)
    statuses = read_statuses(handout / "build/check")
    assert statuses == {"mean": "todo", "variance": "todo", "twice": "todo"}


@pytest.mark.parametrize("method", ["update", "unzip"])
def test_student_copy_keeps_work_through_release(run_command, stored, method):
    student = stored / "student"
    helper_source = (student / "exercises/my_tools.py").read_bytes()
    release = publish_release(run_command, stored)
    assert "1.0.0" in run_check_py(student, "--version").stdout
    if method == "update":
        run_check_py(student, "update", release)
    else:
        shutil.unpack_archive(release, student)
    assert grader.__version__ in run_check_py(student, "--version").stdout

    run_check_py(student)
    expected = {"mean": "passed", "variance": "todo", "twice": "todo"}
    assert read_statuses(student / "build/check") == expected
    source = (student / CHAPTER).read_text("utf-8")
    assert SOLUTION in source and NEW_DOCSTRING in source
    assert (student / "exercises/my_tools.py").read_bytes() == helper_source

    run_check_py(student, "pack", "hw1", "--student", "0023001", "--out", stored / "work.zip")
    run_command("grade work.zip --course course --out packed")
    assert read_statuses(stored / "packed") == expected


def test_initialized_course_verifies_grades_and_hands_out(run_command, stored):
    run_command("verify --course initialized")
    run_command("grade initialized/reference --course initialized --out reference-result")
    assert read_statuses(stored / "reference-result") == {"median": "passed"}
    run_command("handout new-handout --course initialized --only hw1")
    run_check_py(stored / "new-handout")
    assert read_statuses(stored / "new-handout/build/check") == {"median": "todo"}
