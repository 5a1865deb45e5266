"""`grader dispute`: one student's appeal, and the release to a class."""

import csv
import html
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from grader.cli import main
from tests.grader.conftest import replace_in_file

PAST, FUTURE = "2020-03-01T23:59:59+08:00", "2999-03-01T23:59:59+08:00"
CODE = {
    "1001": "def mean(X):\n    print('<b>ann')\n    return X.sum(axis=0)\n\n"
    "def variance(x):\n    return x.var(ddof=1) if len(x) > 9 else x.var()\n",
    "1002": "def mean(X):\n    return X.mean(axis=0)  # by_bob\n\ndef variance(x:\n",
}
LARGE_CASE = '''

@pytest.mark.exercise("variance")
def test_large():
    """Many samples."""
    x = case_rng().normal(size=1234)
    expect.close(variance(x), reference.variance(x), "variance")
'''


def write_config(course_root, first=PAST, later=FUTURE, seed="tiny-secret-seed"):
    due_lines = [f"due = {time}" if time else "" for time in (first, later)]
    (course_root / "course.toml").write_text(
        f'title = "A tiny course"\nseed = "{seed}"\n'
        f'[assignments.hw1]\nexercises = ["ch01_basics"]\n{due_lines[0]}\n'
        f'[assignments.hw2]\nexercises = ["mean", "twice"]\n{due_lines[1]}\n'
    )


@pytest.fixture(scope="module")
def graded_course(run_grader, tmp_path_factory):
    course_root = shutil.copytree(
        Path(__file__).parent / "tiny", tmp_path_factory.mktemp("term") / "c"
    )
    write_config(course_root)
    with (course_root / "tests" / "hidden" / "test_ch01_basics.py").open("a") as cases:
        cases.write(LARGE_CASE)
    for student, text in CODE.items():
        (course_root / "in" / student).mkdir(parents=True)
        (course_root / "in" / student / "ch01_basics.py").write_text(text)
    roster = "student id,name,email\n1001,Ann <i>,ann@example.edu\n1002,Bob,\n1003,Cyd,\n"
    (course_root / "roster.csv").write_text(roster)
    options = "--only", "hw1", "--roster", "roster.csv", "--scores-only"
    run_grader("batch", "in", "--out", "out", *options, cwd=course_root)
    return course_root


@pytest.fixture
def course_root(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "c")


@pytest.fixture
def run_failing_dispute(monkeypatch, capsys):
    def run_failing_dispute(course_root, *arguments):
        monkeypatch.chdir(course_root)
        assert main(["dispute", *arguments]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run_failing_dispute


def extract_blocks(page, kind):
    return list(map(html.unescape, re.findall(rf'<pre class="{kind}">(.*?)</pre>', page, re.S)))


def evaluate_inputs(page):
    """Execute each input block in `page` and return the values of `x`."""
    values = []
    for block in extract_blocks(page, "input"):
        exec(re.search(r"^x = .*", block, re.M)[0], scope := {"np": np})
        values.append(scope["x"])
    return values


def test_page_shows_code_failing_inputs_and_both_answers(run_grader, course_root):
    shutil.rmtree(course_root / "in")
    process = run_grader("dispute", "out", "1001", "Variance", cwd=course_root)
    page = (course_root / process.stdout.strip()).read_text(encoding="utf-8")
    assert "x.var(ddof=1) if len(x) &gt; 9" in page and "Ann &lt;i&gt;" in page
    samples = [x for x in evaluate_inputs(page) if len(x)]
    assert list(map(len, samples)) == [11, 12, 13, 14, 15, 1234]
    answers = [float(text) for text in extract_blocks(page, "answer") if text != "np.nan"]
    assert answers == pytest.approx([x.var(ddof=1) for x in samples])
    assert list(map(float, extract_blocks(page, "expected"))) == pytest.approx(
        [x.var() for x in samples]
    )


def test_page_survives_seed_change_but_not_case_change(run_grader, course_root):
    path = (
        course_root
        / run_grader("dispute", "out", "1001", "variance", cwd=course_root).stdout.strip()
    )
    before = extract_blocks(path.read_text(encoding="utf-8"), "input")
    write_config(course_root, seed="another-secret-seed")
    run_grader("dispute", "out", "1001", "variance", cwd=course_root)
    assert extract_blocks(path.read_text(encoding="utf-8"), "input") == before
    with (course_root / "tests/hidden/test_ch01_basics.py").open("a") as file:
        file.write("# edited\n")
    run_grader("dispute", "out", "1001", "variance", cwd=course_root)
    page = path.read_text(encoding="utf-8")
    assert extract_blocks(page, "input") == [block for block in before if len(block) < 4000]
    assert "too large to show" in page


def test_reused_exercise_prints_a_warning(run_grader, course_root):
    assert "hw2 still uses" in run_grader("dispute", "out", "1001", "mean", cwd=course_root).stdout
    page = (course_root / "out" / "disputes" / "1001" / "mean.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;ann" in page and "<b>" not in page
    assert not list(course_root.glob("out/students/*/*.html"))


def test_release_excludes_other_students_and_reused_exercises(run_grader, course_root):
    assert "Left out: mean" in run_grader("dispute", "out", "--release", cwd=course_root).stdout
    pages = {p.stem: p.read_text(encoding="utf-8") for p in course_root.glob("out/released/*")}
    assert pages.keys() == CODE.keys() and 1234 in map(len, evaluate_inputs(pages["1001"]))
    assert not re.search(r"Bob|by_bob|\b1002\b", pages["1001"])
    assert not re.search(r"Ann|ddof|\b1001\b", pages["1002"]) and "def variance(x:" in pages["1002"]
    # The hidden data of `mean`, which hw2 reuses, lie just above 777000.
    assert not re.search(r"secret-seed|7770\d\d\.", "".join(pages.values()))
    with (course_root / "out/upload/mail-merge-released.csv").open(encoding="utf-8-sig") as sheet:
        rows = [(r["email"], Path(r["attachment"]).stem) for r in csv.DictReader(sheet)]
    assert rows == [("ann@example.edu", "1001"), ("", "1002")]

    write_config(course_root, later=PAST)
    shutil.copy(course_root / "out/released/1001.html", course_root / "out/released/1003.html")
    run_grader("dispute", "out", "--release", cwd=course_root)
    assert re.search(
        r"7770\d\d\.", (course_root / "out/released/1001.html").read_text(encoding="utf-8")
    )
    assert not (course_root / "out/released/1003.html").exists()


def test_release_without_due_times_requires_closed_flag(
    run_grader, run_failing_dispute, course_root
):
    write_config(course_root, first=None, later=None)
    assert "no due time" in run_failing_dispute(course_root, "out", "--release")
    assert (
        "Left out: mean"
        in run_grader("dispute", "out", "--release", "--closed", cwd=course_root).stdout
    )


@pytest.mark.parametrize(
    "course, policy, flags, cause",
    [
        ({"first": FUTURE}, "", ["--closed"], "not due until 2999"),
        ({}, f'[students."1002"]\ndue = {FUTURE}', ["--closed"], "1002 has an extension"),
        ({}, "[late]\npercent_per_day = 10", [], "late work is accepted"),
        ({"seed": "2027"}, "", [], "a short seed"),
    ],
)
def test_premature_release_is_refused(
    run_failing_dispute, course_root, course, policy, flags, cause
):
    write_config(course_root, **course)
    if "seed" in course:  # as if the batch had been graded with it
        replace_in_file(course_root / "out" / "batch.json", "tiny-secret-seed", course["seed"])
    (course_root / "out" / "policy.toml").write_text(policy)
    assert cause in run_failing_dispute(course_root, "out", "--release", *flags)
    assert not (course_root / "out" / "released").exists()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("out 9999 mean", "has the id 9999"),
        ("out 1003 mean", "No code was graded for 1003"),
        ("out 1001 varianse", "Did you mean variance"),
        ("out 1001", "Name a student and an exercise"),
        ("out 1001 mean --release", "Name a student and an exercise"),
        ("in 1001 mean", "not a directory that `grader batch` wrote"),
    ],
)
def test_invalid_input_prints_one_line(run_failing_dispute, graded_course, arguments, cause):
    assert cause in run_failing_dispute(graded_course, *arguments.split())
    assert not (graded_course / "out" / "disputes").exists()
