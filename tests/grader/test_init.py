"""`grader init`."""

import sys
import tomllib

from tests.grader.conftest import replace_in_file
from tests.grader.releases import CHAPTER, hash_tree, run_process


def test_new_course_verifies_and_runs_under_plain_pytest(run_grader, tmp_path):
    directory = tmp_path / 'Statistics "101"'
    run_grader("init", directory)
    assert "2 exercises, 16 cases" in run_grader("verify", cwd=directory).stdout
    assert "NotImplementedError" in (directory / "exercises/ch01_example.py").read_text()
    plain = run_process(sys.executable, "-m", "pytest", "--submission", "reference", cwd=directory)
    assert "16 passed" in plain.stdout


def test_init_generates_unique_seeds_and_never_overwrites(run_grader, tmp_path):
    for name in "ab":
        run_grader("init", tmp_path / name)
    a, b = (tomllib.loads((tmp_path / name / "course.toml").read_text()) for name in "ab")
    assert a["seed"] != b["seed"]
    before = hash_tree(tmp_path)
    assert "not an empty directory" in run_grader("init", tmp_path / "a", status=2).stderr
    assert hash_tree(tmp_path) == before


def test_stubs_follow_changed_module_docstring(run_grader, course):
    run_grader("stubs", cwd=course)
    replace_in_file(course / "reference/ch01_basics.py", "Means and spreads", "Centres and spreads")
    run_grader("stubs", "--check", cwd=course, status=1)
    run_grader("stubs", cwd=course)
    assert (course / CHAPTER).read_text().startswith('"""Centres and spreads."""\n\nimport numpy')
