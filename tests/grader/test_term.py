"""A term of three assignments on the tiny course, from the first release to the total."""

import csv
import re
import shutil
from pathlib import Path

import pytest

from tests.grader.conftest import replace_in_file
from tests.grader.releases import run_check_py

ASSIGNMENTS = """
[assignments]
hw1 = { exercises = ["mean"], weight = 10, due = 2020-03-01T23:59:00+08:00 }
hw2 = { exercises = ["variance"], weight = 20, due = 2020-04-01T23:59:00+08:00 }
hw3 = { exercises = ["twice"], weight = 30, due = 2020-05-01T23:59:00+08:00 }
"""
STUDENT_IDS = ANN, BOB, CYD = "2023001", "2023002", "2023003"
ROSTER = f"学号,姓名\n{ANN},Ann\n{BOB},Bob\n{CYD},Cyd\n"
EXAM = f"学号,exam\n{ANN},45\n{BOB},30\n{CYD},40\n"
PLAN = '[columns.exam]\nfile = "exam.csv"\nout_of = 50\nweight = 40\n'

# Correct and incorrect function bodies for the stubs.
MEAN, ONLY_SUMS = "return X.mean(axis=0)", "return X.sum(axis=0)"
UNGUARDED = "return float(np.var(x))"
VARIANCE = f"if not len(x):\n        raise ValueError\n    {UNGUARDED}"
N_MINUS_ONE = VARIANCE.replace("(x))", "(x, ddof=1))")
TWICE = "return f(f(x))"

APPEAL = f"""
drop = ["test_no_samples"]
students.{CYD}.adjust = {{ points = 0.5, reason = "The method is right" }}
"""
# Bob and Cyd are two days late, and only Cyd has an extension.
LATE = f"""
late.percent_per_day = 10
students.{BOB} = {{ received = 2020-05-03T09:00:00+08:00 }}
students.{CYD} = {{ received = 2020-05-03T09:00:00+08:00, due = 2020-05-04T23:59:00+08:00 }}
"""


def read_column(path, header):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row[header] for row in csv.DictReader(file)}


def read_numbers(path, header):
    return {
        student_id: float(text) for student_id, text in read_column(path, header).items() if text
    }


def test_full_term_from_release_to_totals(run_grader, course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (course / "course.toml").open("a") as settings:
        settings.write(ASSIGNMENTS)
    for name, text in (("roster.csv", ROSTER), ("exam.csv", EXAM), ("term.toml", PLAN)):
        Path(name).write_text(text, encoding="utf-8")

    def run_staff_command(*args):
        return run_grader(*args, "--course", course, cwd=tmp_path).stdout

    def run_student_command(student_id, *args):
        return run_check_py(tmp_path / student_id, *args, cwd=tmp_path / student_id).stdout

    def release_assignment(name):
        output = run_staff_command("handout", "handout", "--only", name)
        return tmp_path / re.search(r"zip to upload: +(.+)", output)[1]

    def grade_assignment(name):
        options = "--only", name, "--roster", "roster.csv", "--jobs", 1
        run_staff_command("batch", f"uploads/{name}", "--out", f"results/{name}", *options)
        return read_numbers(f"results/{name}/gradebook.csv", "score")

    def submit_and_grade(name, chapter, bodies):
        """Submit `bodies` for the last stub, grade them and compare the checksums with pack's."""
        (uploads := tmp_path / "uploads" / name).mkdir(parents=True)
        checksums = dict.fromkeys(STUDENT_IDS, "")
        for student_id, body in bodies.items():
            path = Path(student_id, "exercises", f"{chapter}.py")
            head, _, tail = path.read_text("utf-8").rpartition("raise NotImplementedError")
            path.write_text(head + body + tail, encoding="utf-8")
            output = run_student_command(student_id, "pack", name, "--student", student_id)
            checksums[student_id] = re.search(r"Checksum: (\w+)", output)[1]
            shutil.move(re.search(r"Hand in: +(.+)", output)[1], uploads)
        scores = grade_assignment(name)
        assert read_column(f"results/{name}/gradebook.csv", "checksum") == checksums
        return scores

    # hw1. Bob sums the rows, and Cyd submits nothing.
    shutil.unpack_archive(release_assignment("hw1"), ANN)
    run_student_command(ANN, "hw1")  # the first check writes the stubs
    for student_id in (BOB, CYD):
        shutil.copytree(ANN, student_id)
    assert submit_and_grade("hw1", "ch01_basics", {ANN: MEAN, BOB: ONLY_SUMS}) == {ANN: 2, BOB: 0}

    # hw2 comes with a correction to hw1's docstring, in a function that is already implemented.
    replace_in_file(course / "reference/ch01_basics.py", "of the rows of X.", "of the N rows of X.")
    corrected = release_assignment("hw2")
    for student_id, body in ((ANN, MEAN), (BOB, ONLY_SUMS), (CYD, "raise NotImplementedError")):
        run_student_command(student_id, "update", corrected)
        code = Path(student_id, "exercises/ch01_basics.py").read_text("utf-8")
        assert "of the N rows of X." in code and body in code
    # Of 2 points, a quarter are public, and six hidden cases share the rest. One is the empty x.
    scores = submit_and_grade(
        "hw2", "ch01_basics", {ANN: VARIANCE, BOB: UNGUARDED, CYD: N_MINUS_ONE}
    )
    assert scores == {ANN: 2, BOB: 2 - 1.5 / 6, CYD: 1.5 / 6}

    # Bob appeals. The case is dropped for all, and staff give Cyd half a point for the method.
    page = Path(run_staff_command("dispute", "results/hw2", BOB, "variance").strip()).read_text(
        "utf-8"
    )
    assert "np.var(x)" in page and "No samples" in page and ANN not in page and CYD not in page
    before = Path("results/hw2/gradebook.csv").read_bytes()
    Path("results/hw2/policy.toml").write_text(APPEAL)
    assert grade_assignment("hw2") == {ANN: 2, BOB: 2, CYD: 0.5}
    assert read_numbers("results/hw2/changes.csv", "old") == {BOB: 1.75, CYD: 0.25}
    assert read_numbers("results/hw2/changes.csv", "new") == {BOB: 2, CYD: 0.5}
    assert Path("results/hw2/history/gradebook-1.csv").read_bytes() == before

    # hw3, with late submissions.
    last = release_assignment("hw3")
    for student_id in STUDENT_IDS:
        run_student_command(student_id, "update", last)
    Path("results/hw3").mkdir()
    Path("results/hw3/policy.toml").write_text(LATE)
    assert submit_and_grade("hw3", "ch02_calls", dict.fromkeys(STUDENT_IDS, TWICE)) == {
        ANN: 1,
        BOB: 0.8,
        CYD: 1,
    }

    # The weights are 10, 20 and 30, and the exam's is 40.
    total_command = "total", "results/hw1", "results/hw2", "results/hw3", "--plan", "term.toml"
    run_staff_command(*total_command, "--roster", "roster.csv")
    assert read_numbers("total.csv", "total") == pytest.approx(
        {
            ANN: 10 + 20 + 30 + 40 * 45 / 50,
            BOB: 0 + 20 + 30 * 0.8 + 40 * 30 / 50,
            CYD: 0 + 20 * 0.5 / 2 + 30 + 40 * 40 / 50,
        }
    )
    # Bob gains most by dropping hw1, but Cyd by dropping hw2. The other two take over its weight.
    run_staff_command(*total_command, "--drop-lowest", 1)
    assert read_numbers("total.csv", "total") == pytest.approx(
        {ANN: 60 + 36, BOB: 60 * (20 + 24) / 50 + 24, CYD: 60 * 30 / 40 + 32}
    )
