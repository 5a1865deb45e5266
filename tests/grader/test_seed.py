"""Grades rest on a private seed, and a batch keeps the seed of its first run."""

import json
import shutil
import subprocess
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.course.config import load_course
from grader.course.seed import apply_private_seed, get_seed_path
from grader.errors import InputError
from tests.grader import corpus
from tests.grader.conftest import TINY, replace_in_file

PUBLISHED_SEED = "prml-public-seed"
# The staff report of each hidden case of `mean` quotes the case's data.
ECHO_SOURCE = "def mean(X):\n    raise ValueError(X[0, 0])\n"


@pytest.fixture(name="published")
def copy_published_course(course):
    replace_in_file(course / "course.toml", "tiny-secret-seed", PUBLISHED_SEED)
    corpus.write_files(course.parent / "class" / "1001", {corpus.FILE: ECHO_SOURCE})
    return course


@pytest.fixture
def run_batch(run_grader, published):
    """`run_batch(name)` grades into the directory `name`, and returns the hidden data."""

    def grade_class(name, **options):
        output_directory = published.parent / name
        arguments = "--only", "mean", "--scores-only", "--no-cache", "--out", output_directory
        run_grader("batch", "../class", *arguments, cwd=published, **options)
        return read_hidden_data(output_directory / "staff/1001/result.json")

    return grade_class


def read_hidden_data(result_path):
    [exercise] = json.loads(result_path.read_bytes())["chapters"][0]["exercises"]
    data = [case["detail"]["call"] for case in exercise["cases"] if case["hidden"]]
    assert len(data) == 6 and all("777" in call for call in data)
    return data


def test_commands_share_one_seed_that_is_never_distributed(run_grader, published, run_batch):
    subprocess.run(["git", "init", "-q"], cwd=published, check=True)
    data = run_batch("first", env={"CI": "true"})
    seed = (published / ".private/seed").read_text().strip()
    assert len(seed) == 32
    run_grader("grade", "../class/1001", "--only", "mean", "--out", "../single", cwd=published)
    assert read_hidden_data(published.parent / "single/staff/result.json") == data
    corpus.write_files(published, {"conftest.py": "", "tests/data/a.txt": ""})
    run_grader("gradescope", "../autograder.zip", cwd=published)
    settings = zipfile.Path(published.parent / "autograder.zip", "course/course.toml").read_text()
    assert tomllib.loads(settings)["seed"] == seed
    names = zipfile.ZipFile(published.parent / "autograder.zip").namelist()
    assert {"course/conftest.py", "course/tests/data/a.txt"} <= set(names)
    run_grader("handout", "../handout", cwd=published)
    for name in ("handout", "single", "first/students", "first/upload"):
        files = [path for path in (published.parent / name).rglob("*") if path.is_file()]
        assert files and not [path for path in files if seed.encode() in path.read_bytes()]
    assert b".private" not in subprocess.check_output(["git", "status", "-suall"], cwd=published)
    (published / "tests/public/notes.txt").write_text(seed)
    process = run_grader("handout", "../leak", cwd=published, status=None)
    assert process.returncode and "contains the seed" in process.stderr

    shutil.rmtree(published / ".private")
    (published.parent / "first").rename(published.parent / "moved")
    assert run_batch("moved") == data
    assert run_batch("second") != data
    assert run_batch("third", env={"GRADER_SEED": seed, "GITHUB_ACTIONS": "true"}) == data


def test_version_1_batch_keeps_published_seed_but_is_not_posted(run_grader, published, run_batch):
    private_data = run_batch("marks")
    record_path = published.parent / "marks/batch.json"
    record = json.loads(record_path.read_bytes())
    del record["seed"]
    record["versions"] = {"course": load_course(published).compute_digest(), "grader": "1.0.0"}
    record_path.write_text(json.dumps(record))
    published_data = run_batch("marks")
    assert published_data != private_data
    record_path.write_text(json.dumps(record))
    replace_in_file(published / "course.toml", PUBLISHED_SEED, "set-after-the-first-batch")
    assert run_batch("marks") == published_data
    (published.parent / "pulls.json").write_text("[]")
    assert "published seed" in run_grader("ci", "post", "..", cwd=published, status=2).stderr


@pytest.mark.parametrize(
    "environment",
    [{"GITHUB_ACTIONS": "true"}, {"GITLAB_CI": "true"}, {"GRADER_SEED": PUBLISHED_SEED}],
)
def test_job_without_private_seed_is_refused(run_grader, published, environment):
    arguments = "batch", "../class", "--out", "../out"
    process = run_grader(*arguments, cwd=published, env=environment, status=2)
    assert "Set the environment variable GRADER_SEED" in process.stderr
    assert not (published / ".private").exists() and not list(published.parent.rglob("*.json"))


def test_seed_in_course_toml_is_used(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert apply_private_seed(load_course(TINY)).seed == "tiny-secret-seed"


def test_concurrent_first_uses_agree(published):
    with ThreadPoolExecutor(16) as pool:
        courses = list(pool.map(apply_private_seed, [load_course(published)] * 16))
    assert {c.seed for c in courses} == {(published / ".private/seed").read_text().strip()}


def test_installed_course_keeps_seed_in_state_directory(published, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    course = load_course(shutil.copytree(published, tmp_path / "site-packages/grader_course"))
    seed = apply_private_seed(course).seed
    [path] = tmp_path.rglob("seed")
    assert path.is_relative_to(tmp_path / "state") and path.read_text().strip() == seed
    assert path.stat().st_mode & 0o077 == 0
    get_seed_path(course).write_text("\n")
    with pytest.raises(InputError, match="holds no private seed"):
        apply_private_seed(course)
