"""The students' repository: its contents, leak detection and standalone use."""

import os
import re
import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from tests.grader.conftest import TINY, read_exercises, replace_in_file
from tests.grader.releases import (
    CHAPTER,
    CORRECT_SOURCE,
    N_MINUS_ONE,
    SEED,
    SITE_PACKAGES,
    create_bare_environment,
    hash_tree,
    read_texts,
    run_check_py,
    run_process,
)

ROOT = TINY.parents[2]


@pytest.fixture(name="full_handout", scope="module")
def build_full_handout(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("whole") / "handout"
    run_grader("handout", directory)
    return directory


@pytest.fixture(name="student_copy")
def copy_handout(full_handout, tmp_path):
    return shutil.copytree(full_handout, tmp_path / "模式识别 作业")


def test_standalone_handout_passes_correct_code_and_diagnoses_incorrect_code(
    student_copy, tmp_path
):
    python = create_bare_environment(tmp_path / "env")
    run_process(python, "-c", "import grader", cwd=tmp_path, status=1)
    (student_copy / CHAPTER).write_text(CORRECT_SOURCE)
    (student_copy / "random.py").write_text("raise SystemExit('not the library')")
    output = run_process("make", "check", "CH=01", f"PYTHON={python}", cwd=student_copy).stdout
    assert "2 passed" in output and "Release " in output
    (student_copy / "random.py").unlink()
    (student_copy / CHAPTER).write_text(N_MINUS_ONE)
    output = run_process(python, student_copy / "check.py", "1", cwd=TINY, status=1).stdout
    assert "Hint: This is divided by N-1." in output
    plain = "import pytest, sys; sys.exit(pytest.main(['-q', '-k', 'ch01']))"
    assert (
        "2 failed, 2 passed" in run_process(python, "-Pc", plain, cwd=student_copy, status=1).stdout
    )


def test_infinite_loop_fails_one_exercise_with_spawned_workers(student_copy):
    (student_copy / CHAPTER).write_text(
        CORRECT_SOURCE.replace("return np.var(x)", "while True: pass")
    )
    run_check_py(student_copy, "01", status=1, env=os.environ | {"GRADER_WORKER": "spawn"})
    graded = read_exercises(student_copy / "build/check")
    assert graded["mean"]["status"] == "passed"
    assert {case["status"] for case in graded["variance"]["cases"]} == {"timeout"}


def test_handout_contains_only_released_exercises_and_accumulates(run_grader, course, tmp_path):
    output_directory = tmp_path / "students"
    with (course / "course.toml").open("a") as file:
        file.write('[assignments."作业1"]\nexercises = ["mean"]\noptional = ["variance"]\n')
        file.write('due = 2999-03-01T23:59:00+08:00\n[assignments.hw2]\nexercises = ["ch02_calls"]')
    (course / "tests/public/ch02_calls_data.py").write_text("NEXT_WEEK = 1")
    run_grader("handout", output_directory, "--only", "mean", cwd=course)
    course_text = "".join(
        text
        for name, text in read_texts(output_directory).items()
        if "/grader/" not in name[len(str(output_directory)) :]
    )
    assert "sum of the rows" in course_text
    for unreleased in ("variance", "twice", "N-1", "NEXT_WEEK", 'assignments."hw2', SEED):
        assert unreleased not in course_text
    replace_in_file(
        output_directory / CHAPTER, "raise NotImplementedError", "return X.mean(axis=0)  # mine"
    )
    output = run_grader("handout", output_directory, "--only", "variance", cwd=course).stdout
    assert "added variance" in output and "work that is not in the zip" in output
    assert not any(
        "# mine" in text for name, text in read_texts(output_directory).items() if ".zip/" in name
    )
    output = run_check_py(output_directory, "作业1").stdout
    assert "Due next: 作业1, on Fri 2999-03-01 at 23:59 UTC+0800" in output
    graded = read_exercises(output_directory / "build/check")
    assert {name: e["status"] for name, e in graded.items()} == {
        "mean": "passed",
        "variance": "todo",
    }


DATA_MODULE = """import numpy as np

from tests.public import loaders

rng = np.random.default_rng(0)
FIRST_DRAW = rng.normal()
SECOND_DRAW = rng.normal()
HIDDEN_ONLY = 1
LATER_LIMIT = 2


def check_later(value):
    assert value < LATER_LIMIT + loaders.load_later() + FIRST_DRAW
"""
LOADERS = """from pathlib import Path


def read_number(name):
    return float((Path(__file__).parent / f"{name}.txt").read_text())


def load_current():
    return read_number("current")


def load_later():
    return read_number("later")
"""
DATA_TESTS = """
from tests.public import ch01_basics_data as data
from tests.public.loaders import load_current, load_later


@pytest.mark.exercise("mean")
def test_current():
    expect.close(mean(np.array([[data.SECOND_DRAW * load_current()]])), [-0.13210486], "mean")


@pytest.mark.exercise("variance")
def test_later():
    data.check_later(variance(np.array([load_later()])))
"""


def test_handout_omits_data_and_checks_of_unreleased_exercises(run_grader, course, tmp_path):
    files = {"ch01_basics_data.py": DATA_MODULE, "loaders.py": LOADERS}
    for name, text in (files | {"current.txt": "1", "later.txt": "2"}).items():
        (course / "tests/public" / name).write_text(text)
    with (course / "tests/public/test_ch01_basics.py").open("a") as file:
        file.write(DATA_TESTS)
    handout = tmp_path / "handout"
    run_grader("handout", handout, "--only", "mean", cwd=course)
    assert not re.findall(
        "(?i)later|HIDDEN_ONLY", str(read_texts(handout / "tests/public").values())
    )
    assert not (handout / "tests/public/later.txt").exists()
    (handout / CHAPTER).write_text(CORRECT_SOURCE)
    assert "1 passed" in run_check_py(handout).stdout
    run_grader("handout", handout, "--only", "variance", cwd=course)
    assert "2 passed" in run_check_py(handout).stdout


def test_unchanged_course_keeps_its_release_id(run_grader, student_copy):
    before = (student_copy / "release.json").read_bytes()
    run_grader("handout", student_copy)
    assert (student_copy / "release.json").read_bytes() == before


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("notes.txt", (TINY / "reference/ch01_basics.py").read_text(), "the code of"),
        ("old.bak", (TINY / "tests/hidden/test_ch01_basics.py").read_text(), "a copy of tests/hid"),
        ("wrong.txt", (TINY / "reference/mistakes/ch01_basics.py").read_text(), "a copy of refer"),
        ("data.py", f"KEY = '{SEED}'", "contains the seed"),
        ("conftest.py", "from reference import ch01_basics", "not released"),
    ],
    ids=["solution", "hidden", "mistakes", "seed", "import"],
)
def test_leak_aborts_handout(run_grader, course, tmp_path, name, text, cause):
    (course / "tests/public" / name).write_text(text)
    output = run_grader("handout", tmp_path / "out", cwd=course, status=2).stderr
    assert cause in output and not (tmp_path / "out").exists()


def test_handout_rejects_unrelated_output_directory(run_grader, course, student_copy):
    before = hash_tree(course), hash_tree(student_copy)
    assert (
        "neither empty nor a handout" in run_grader("handout", course, cwd=course, status=2).stderr
    )
    replace_in_file(course / "course.toml", "A tiny", "Another")
    assert "another course" in run_grader("handout", student_copy, cwd=course, status=2).stderr
    replace_in_file(course / "course.toml", "Another", "A tiny")
    assert (hash_tree(course), hash_tree(student_copy)) == before


def test_student_requirements_match_pyproject_and_total_under_30(full_handout):
    project = (ROOT / "pyproject.toml").read_text()
    expected = re.findall(r'"(.+)"', project.split("dependencies = [")[1].split("# Staff only")[0])
    assert (full_handout / "requirements.txt").read_text().split() == expected
    names = [Requirement(line).name for line in expected]
    for name in names:
        for dependency in map(Requirement, requires(name) or ()):
            applies = not dependency.marker or dependency.marker.evaluate({"extra": ""})
            if applies and dependency.name not in names:
                names.append(dependency.name)
    assert len(expected) < len(names) < 30


def test_check_py_rejects_unsupported_python(full_handout):
    old = "import sys, runpy; sys.version_info = (3, 8); runpy.run_path('check.py')"
    assert (
        "needs 3.11 or later"
        in run_process(sys.executable, "-c", old, cwd=full_handout, status=2).stderr
    )


def test_check_py_creates_venv_with_user_pip_settings(student_copy, tmp_path):
    (student_copy / "requirements.txt").write_text("borrowed>=1\n")
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    settings = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_USER": "1"}
    output = run_check_py(student_copy, status=2, env=os.environ | settings).stderr
    assert "pip could not install" in output and "Traceback" not in output
    with zipfile.ZipFile(wheels / "borrowed-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("borrowed.pth", SITE_PACKAGES)
        metadata = "Metadata-Version: 2.1\nName: borrowed\nVersion: 1\n"
        wheel.writestr("borrowed-1.dist-info/METADATA", metadata)
        wheel.writestr("borrowed-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("borrowed-1.dist-info/RECORD", "")
    assert "3 to do" in run_check_py(student_copy, env=os.environ | settings).stdout
    again = run_process(student_copy / ".venv/bin/grader", "list", cwd=student_copy)
    assert "variance" in again.stdout and not again.stderr


def test_bundled_assignments_match_homework_markers():
    marked = {}
    for path in ROOT.glob("tests/public/test_*.py"):
        for name, rest in re.findall(r'mark\.exercise\(\s*"(\w+)"([^@]*?)\)\n', path.read_text()):
            for chapter in re.findall(r'"ch(\d+)-hw', rest):
                marked.setdefault(f"hw{int(chapter)}", set()).add(name)
    assignments = tomllib.loads((ROOT / "course.toml").read_text())["assignments"]
    listed = {name: set(assignment["exercises"]) for name, assignment in assignments.items()}
    assert marked == {name: ids for name, ids in listed.items() if not name.endswith("_full")}
    for name in listed.keys() - marked.keys():
        assert marked[name.removesuffix("_full")] < listed[name]
