"""The installed package, away from the checkout."""

import csv
import re
import shutil
import sys

import pytest

from tests.grader.conftest import TINY, read_exercises
from tests.grader.releases import create_bare_environment, run_process

ROOT = TINY.parents[2]
PACKAGED_DIRECTORIES = "grader locale reference tests/public tests/hidden"
ROOT_FILES = "pyproject.toml hatch_build.py course.toml README.md LICENSE .gitignore"
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")
# Correct only if it can read the file at `path`.
FILE_READING_SOURCE = """
import numpy as np

def gaussian_mle(X):
    text = open({path!r}, encoding="utf-8").read()
    return X.mean(axis=0), np.atleast_2d(np.cov(X.T, bias=True))
"""


@pytest.fixture(name="installed", params=["wheel", "git"])
def install_package(request, tmp_path):
    source = tmp_path / "source"
    for name in PACKAGED_DIRECTORIES.split():
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ROOT_FILES.split():
        shutil.copy(ROOT / name, source)
    if request.param == "wheel":
        run_process(*PIP, "wheel", *OFFLINE, source, "--wheel-dir", tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
            run_process("git", *step, cwd=source)
        package = f"git+{source.as_uri()}"
    python = create_bare_environment(tmp_path / "env")
    run_process(
        *PIP, "--python", python, "install", *OFFLINE, "--ignore-installed", "--no-compile", package
    )
    shutil.rmtree(source)
    return tmp_path / "env"


def test_grade_batch_and_handout_use_the_bundled_course(run_grader, installed, tmp_path):
    def run_installed_grader(*args):
        return run_process(
            installed / "bin/grader", *args, "--only", "gaussian_mle", cwd=tmp_path
        ).stdout

    [answers] = installed.glob("lib/*/site-packages/grader_course/reference/ch02_bayes.py")
    library = answers.parents[2] / "grader/__init__.py"
    for student, path in (("honest", library), ("copyist", answers)):
        (tmp_path / "class" / student).mkdir(parents=True)
        (tmp_path / "class" / student / answers.name).write_text(
            FILE_READING_SOURCE.format(path=str(path))
        )
    output = run_installed_grader("grade", "class/copyist", "--out", "one")
    # The same confinement as from a checkout: the fallback is open only to root.
    confinement = re.search(r"can grade, with (.+)\.", run_grader("doctor").stdout)[1]
    assert "grader_course" in output and confinement in output
    [graded] = read_exercises(tmp_path / "one").values()
    denial = f"Permission denied: 'grader_course/reference/{answers.name}'"
    assert graded["score"] == 0 and denial in graded["cases"][0]["message"]
    run_installed_grader("batch", "class", "--out", "all", "--scores-only", "--jobs", "1")
    with (tmp_path / "all/gradebook.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"honest": graded["max_score"], "copyist": 0}
    run_installed_grader("handout", "students")
    assert "def gaussian_mle" in (tmp_path / "students/exercises/ch02_bayes.py").read_text()
    assert (tmp_path / "students/.gitignore").exists()
    assert not list(tmp_path.glob("students/**/reference"))
