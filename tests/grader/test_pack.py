"""The zip that a student submits."""

import csv
import json
import re
import shutil
import zipfile

import pytest

from tests.grader.conftest import read_exercises
from tests.grader.releases import CHAPTER, N_MINUS_ONE, run_check_py


@pytest.fixture(name="handout", scope="module")
def build_handout(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("pack") / "handout"
    run_grader("handout", directory)
    return directory


@pytest.fixture(name="student_copy")
def copy_handout(handout, tmp_path):
    return shutil.copytree(handout, tmp_path / "2023001")


def test_feedback_page_shows_pack_checksum(student_copy):
    (student_copy / CHAPTER).write_text(N_MINUS_ONE)
    output = run_check_py(student_copy, "pack", "01", "--student", "1", cwd=student_copy).stdout
    checksum = re.search(r"Checksum: (\w+)", output)
    run_check_py(student_copy, "check", "01", status=1)
    assert checksum[1] in (student_copy / "build/check/feedback.html").read_text(encoding="utf-8")


def test_packed_zip_scores_the_same_as_its_directory(run_grader, student_copy, tmp_path):
    code = N_MINUS_ONE.replace("np.mean(X, axis=0)", "middle(X)")
    (student_copy / CHAPTER).write_bytes(
        f"# 第一章作业：均值与方差\nfrom mine import middle\n{code}".encode("gbk")
    )
    (student_copy / "exercises/mine.py").write_text("if True: from deeper import middle\n")
    (student_copy / "deeper.py").write_text("def middle(X):\n    return X.mean(axis=0)\n")
    (student_copy / "exercises/diary.py").write_text("private = True\n")
    (tmp_path / "class").mkdir()
    output = run_check_py(
        student_copy, "pack", "01", "--student", "2023001", cwd=tmp_path / "class"
    ).stdout
    packed = tmp_path / "class/2023001_01.zip"
    assert set(zipfile.ZipFile(packed).namelist()) == {CHAPTER, "exercises/mine.py", "deeper.py"}
    assert "Public score 0.5/1." in output and re.search(r"Unfinished, .*: variance\n", output)
    for path, output_name in ((student_copy, "folder"), (packed, "zip")):
        run_grader(
            "grade", path, "--only", "01", "--student", "2023001", "--out", tmp_path / output_name
        )
    directory_scores, zip_scores = (
        json.loads((tmp_path / o / "scores.json").read_text()) for o in ("folder", "zip")
    )
    assert (
        directory_scores == zip_scores
        and read_exercises(tmp_path / "zip")["mean"]["status"] == "passed"
    )
    run_grader(
        "batch", tmp_path / "class", "--only", "01", "--out", tmp_path / "all", "--scores-only"
    )
    with (tmp_path / "all/gradebook.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert (
        f"Checksum: {row['checksum']}\n" in output
        and float(row["score"]) == directory_scores["score"]
    )


@pytest.mark.parametrize(
    "args, cause",
    [
        (["--student", "../2023001"], "cannot be a student id"),
        (["--student", "1", "--out", CHAPTER], "ends in .zip"),
        (["--student", "1", "--out", "photos.zip"], "was not written by"),
        (["varience", "--student", "1"], "Did you mean variance"),
    ],
)
def test_invalid_arguments_write_nothing(run_grader, student_copy, args, cause):
    (student_copy / "photos.zip").write_text("mine")
    assert cause in run_grader("pack", *args, cwd=student_copy, status=2).stderr
    assert [path.read_text() for path in student_copy.glob("*.zip")] == ["mine"]
