"""Written questions in a handout, in `list` and `check`, and in `pack`."""

import tomllib
import zipfile

import pytest

from grader.course.config import load_course
from grader.errors import InputError
from tests.grader.conftest import replace_in_file
from tests.grader.releases import CHAPTER, CORRECT_SOURCE, run_check_py
from tests.grader.written_batch import MODEL_ANSWER, RUBRIC_TEXT, add_written_questions


def test_handout_has_statements_only_and_pack_includes_answers(course, run_grader, tmp_path):
    add_written_questions(course)
    run_grader("handout", handout := tmp_path / "handout", "--only", "hw1", cwd=course)
    for path in filter(lambda path: path.is_file(), handout.rglob("*")):
        assert MODEL_ANSWER.encode() not in path.read_bytes()
        assert RUBRIC_TEXT.encode() not in path.read_bytes()
    settings = tomllib.loads((handout / "course.toml").read_text())  # as version 1 accepts it
    assert "written" not in settings
    assert settings["assignments"]["hw1"]["exercises"] == ["mean", "variance"]

    assert "proof     4 pt  Prove the identity" in run_check_py(handout, "list", "hw1").stdout
    assert "Written questions (1)" in run_check_py(handout, "theory").stdout
    page = (handout / "build/check/written.html").read_text("utf-8")
    assert "<math" in page and "&lt;any&gt;" in page

    def run_pack(name, status=0):
        arguments = "pack", name, "--student", "1001", "--out", tmp_path / "packed.zip"
        process = run_check_py(handout, *arguments, status=status)
        return process.stdout + process.stderr

    assert "Missing: the written answer to proof" in run_pack("theory", status=2)
    (handout / CHAPTER).write_text(CORRECT_SOURCE)
    (handout / "written").mkdir()
    for name in ("written/Proof 1.jpg", "written/extra.txt", "written/proof.xyz"):
        (handout / name).write_bytes(b"answer")
    (handout / "sketch.pdf").touch()
    output = run_pack("hw1")
    assert "Missing: the written answer to sketch" in output and "answer to proof" not in output
    assert "it is empty: sketch.pdf" in output and "written/proof.xyz" in output
    names = set(zipfile.ZipFile(tmp_path / "packed.zip").namelist())
    assert names == {CHAPTER, "written/Proof 1.jpg", "written/extra.txt"}
    (handout / "report.pdf").write_bytes(b"%PDF")
    assert "for other work: written/extra.txt" in run_pack("proof").replace("sketch.pdf, ", "")
    assert set(zipfile.ZipFile(tmp_path / "packed.zip").namelist()) == {
        "written/Proof 1.jpg",
        "report.pdf",
    }


def test_handout_with_a_model_answer_is_refused(course, run_grader, tmp_path):
    add_written_questions(course)
    wrapped_answer = MODEL_ANSWER.replace("term ", "term\n    ")
    replace_in_file(course / "reference/ch01_basics.py", "the rows of X.", wrapped_answer)
    process = run_grader("handout", tmp_path / "handout", cwd=course, status=2)
    assert "contains the model answer of proof" in process.stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("written.sketch", "written.mean", "mean is used 2 times"),
        ("written.sketch", "written.sketches", "Did you mean sketches"),
        ("points = 2\n", "points = 0\n", "points"),
        ("points = 1, text", 'id = "square", points = 1, text', "same text or id"),
    ],
)
def test_invalid_question_is_refused(course, old, new, expected):
    replace_in_file(add_written_questions(course) / "course.toml", old, new)
    with pytest.raises(InputError, match=expected):
        load_course(course)
