"""`grader total`, on gradebooks with known scores."""

import csv
import itertools
import json
import random
import shutil
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from grader.cli import main
from grader.tables.roster import Student
from grader.term.components import Component
from grader.term.totals import compute_totals
from tests.grader.conftest import replace_in_file

ASSIGNMENTS = """
[assignments]
hw1 = { exercises = ["mean"], weight = 10 }
hw2 = { exercises = ["variance"], weight = 20 }
hw3 = { exercises = ["twice"], weight = 30 }
"""
CHAPTERS = {
    "ch01_basics": "def mean(X):\n    return X.mean(axis=0)\n\n"
    "def variance(x):\n    return 1 / len(x) and x.var()\n",  # 1.75 of 2: the wrong exception
    "ch02_calls": "def twice(f, x):\n    return f(f(x))\n",
}
CLASS = {"007": "Ann", "1002": "=Bob", "1003": "Cyd", "1004": "Dee"}
PLAN = '[columns.exam]\nfile = "exam.csv"\nout_of = 50\nweight = 40\n'
EXAM = [["student id", "exam"], ["7", "42.5"], ["1002", "25"], ["1003", "absent"], ["1004", "EX"]]


@pytest.fixture(scope="module")
def graded_course(run_grader, tmp_path_factory):
    """Bob submits nothing for hw2, Cyd leaves before hw3, and Dee joins after hw1."""
    root = shutil.copytree(Path(__file__).parent / "tiny", tmp_path_factory.mktemp("term") / "c")
    with (root / "course.toml").open("a") as settings:
        settings.write(ASSIGNMENTS)
    for name, absent_id in (("hw1", "1004"), ("hw2", "1002"), ("hw3", "1003")):
        listed = [
            (i, full_name) for i, full_name in CLASS.items() if i != absent_id or name == "hw2"
        ]
        write_csv(root / "roster.csv", [("student id", "name"), *listed])
        for student, (module, text) in itertools.product(
            CLASS.keys() - {absent_id}, CHAPTERS.items()
        ):
            (root / f"in-{name}" / student).mkdir(parents=True, exist_ok=True)
            (root / f"in-{name}" / student / f"{module}.py").write_text(text)
        options = "--only", name, "--roster", "roster.csv", "--scores-only"
        run_grader("batch", f"in-{name}", "--out", name, *options, cwd=root)
    write_csv(root / "exam.csv", EXAM)
    return root


@pytest.fixture
def run_total(graded_course, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded_course, tmp_path / "c"))

    def run_total(plan="", *options, status=0):
        Path("plan.toml").write_text(plan, encoding="utf-8")
        assert main(["total", "hw1", "hw2", "hw3", "--plan", "plan.toml", *options]) == status
        if Path("total.csv").exists():
            with open("total.csv", encoding="utf-8-sig") as file:
                return {row["student"]: row for row in csv.DictReader(file)}
        return None

    return run_total


def write_csv(path, rows, encoding="utf-8", delimiter=","):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def parse_column(rows, column="total"):
    return {student: float(row[column]) for student, row in rows.items() if row[column]}


def test_totals_handle_weights_exam_and_roster_changes(run_total):
    rows = run_total(PLAN, "--roster", "roster.csv")
    assert parse_column(rows) == {"007": 10 + 17.5 + 30 + 34, "1002": 10 + 0 + 30 + 20}
    assert parse_column(rows, "so_far") == pytest.approx(
        {"1003": 27.5 / 30 * 60, "1004": 47.5 / 0.5}
    )
    assert rows["1003"]["notes"] == "hw3: not listed; not on the roster"
    assert rows["1004"]["status"] == "unsettled" and rows["1002"]["name"] == "'=Bob"


def test_plan_overrides_scores_and_weights(run_total):
    plan = '[weights]\nHW3 = 70\n[students]\n1004 = { hw1 = "excused" }\n1003 = { hw3 = 0.5 }\n'
    expected = {"007": 97.5, "1002": 80, "1003": 62.5, "1004": 87.5 / 0.9}
    assert parse_column(run_total(plan)) == pytest.approx(expected, abs=1e-4)


def test_drop_lowest_preserves_exam_weight(run_total):
    rows = run_total(PLAN, "--drop-lowest", "1")
    assert parse_column(rows) == {"007": 60 + 34, "1002": 60 + 20}
    assert rows["1002"]["notes"] == "hw2 dropped"


def test_drop_lowest_matches_brute_force():
    rng = random.Random(0)
    for _ in range(200):
        weighted_scores = [
            (rng.randint(0, 10), rng.choice([1, 2, 9])) for _ in range(rng.randint(2, 7))
        ]
        components = [
            Component(str(i), weight, 10, True, {"1": Student("1")}, {"1": float(score)})
            for i, (score, weight) in enumerate(weighted_scores)
        ]
        drop_count = rng.randrange(len(components))
        best = max(
            10 * sum(score * weight for score, weight in kept) / sum(weight for _, weight in kept)
            for kept in itertools.combinations(weighted_scores, len(weighted_scores) - drop_count)
        )
        assert compute_totals(components, None, drop_count)[0].percent == pytest.approx(
            best, abs=1e-4
        )


def test_grader_error_is_not_zero_or_dropped(run_grader, run_total):
    replace_in_file(Path("tests/hidden/test_ch02_calls.py"), "factor**2", "factor**3")
    run_grader(
        "batch", "in-hw3", "--out", "hw3", "--only", "hw3", "--scores-only", cwd=".", status=3
    )
    rows = run_total("", "--drop-lowest", "1", status=3)
    assert not parse_column(rows) and rows["007"]["hw3"] == "grader error"


def test_unreadable_or_unmatched_upload_is_not_zero(run_grader, run_total, capsys):
    shutil.rmtree("in-hw3/1002")
    Path("in-hw3/1002.zip").write_bytes(b"PK\3\4 cut short")
    Path("in-hw3/007").rename("in-hw3/Ann")
    options = "--only", "hw3", "--roster", "roster.csv", "--scores-only"
    run_grader("batch", "in-hw3", "--out", "hw3", *options, cwd=".")
    rows = run_total()
    assert [rows[s]["hw3"] for s in ("007", "1002")] == ["unmatched upload", "unreadable"]
    assert "assign it in the policy: 'Ann'" in capsys.readouterr().out
    assert not parse_column(rows)

    # Version 1.0.0 stored no `has_unmatched_upload`.
    record = json.loads(Path("hw3/batch.json").read_bytes())
    record["versions"]["grader"] = "1.0.0+00000000"
    assert sum(row.pop("has_unmatched_upload", False) for row in record["rows"]) == 1
    Path("hw3/batch.json").write_text(json.dumps(record))
    assert run_total() == rows


def test_manual_csv_score_counts_and_previous_total_is_archived(run_total):
    run_total()
    old = Path("total.csv").read_bytes()
    replace_in_file(Path("hw2/gradebook.csv"), ",,2,missing", ",2,2,missing")
    assert parse_column(run_total())["1002"] == 100
    assert Path("history/total-1.csv").read_bytes() == old


def test_manual_workbook_score_counts(run_total):
    workbook = load_workbook("hw2/gradebook.xlsx")
    workbook.active["C3"] = 2
    workbook.save("hw2/gradebook.xlsx")
    assert parse_column(run_total())["1002"] == 100


def test_lms_excused_status_is_not_zero(run_grader, run_total):
    rows = [(student, "EX" if student == "1002" else "") for student in CLASS]
    write_csv("sheet.csv", [("student id", "grade"), *rows])
    options = "--only", "hw2", "--sheet", "sheet.csv", "--scores-only"
    run_grader("batch", "in-hw2", "--out", "hw2", *options, cwd=".")
    assert parse_column(run_total())["1002"] == 100


def test_exam_sheet_formats_give_equal_totals(run_total):
    expected = run_total(PLAN)
    rows = [["期末考试成绩"], [], ["学号", "姓名", "EXAM "], ["007", "Ann", "42,5"], [], []]
    rows += [["１００２", "", "50%"], ["1003", "Cyd", "缺考"], ["1004.0", "Dee", "免考"]]
    for encoding, delimiter in (("gb18030", ";"), ("utf-16", "\t"), ("utf-8-sig", ",")):
        write_csv("exam.csv", rows, encoding, delimiter)
        assert run_total(PLAN) == expected
    workbook = Workbook()
    for row in (EXAM[0], [7, 42.5], [1002, 25], *EXAM[3:]):
        workbook.active.append(row)
    workbook.save("exam.xlsx")
    assert run_total(PLAN.replace(".csv", ".xlsx"), "--out", "total.xlsx") == expected
    sheet = load_workbook("total.xlsx").active
    assert [cell.value for cell in sheet[2][:3]] == ["007", "Ann", 91.5]
    assert sheet["B3"].data_type == "s"


@pytest.mark.parametrize(
    "plan, exam, options, cause",
    [
        (PLAN, [*EXAM, ["01002", "1"]], [], "row 6: the id 01002 is also in row 3"),
        (PLAN, [*EXAM, ["1005", "good"]], [], "row 6: 'good' is not a mark"),
        (PLAN, [*EXAM, ["1005", "425"]], [], "425 is more than the maximum, 50"),
        (PLAN, [EXAM[0], ["7", "0.85"]], [], "no exam score above 1"),
        (PLAN + 'header = "final"', EXAM, [], "no column called final"),
        (PLAN.replace("weight = 40", ""), EXAM, [], "missing required field `weight`"),
        ("[weights]\nhw4 = 1", EXAM, [], "hw4, which is not a gradebook"),
        ("[weights]\nhw1 = 0\nhw2 = 0\nhw3 = 0", EXAM, [], "Every weight is 0"),
        ("[students]\n1009 = { hw1 = 1 }", EXAM, [], "1009, who is in no gradebook"),
        ("[students]\n1002 = { hw1 = nan }", EXAM, [], "'nan' is not a mark"),
        (PLAN.replace("columns.exam", "columns.hw1") + 'header = "exam"', EXAM, [], "2 times"),
        ("", EXAM, ["--drop-lowest", "3"], "lowest 3 of 3"),
        ("", EXAM, ["--out", "exam.csv"], "not written by `grader total`"),
        ("", EXAM, ["--course", str(Path(__file__).parents[2])], "is from A tiny course"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(
    run_total, capsys, plan, exam, options, cause
):
    write_csv("exam.csv", exam)
    before = Path("exam.csv").read_bytes()
    assert run_total(plan, *options, status=2) is None
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and Path("exam.csv").read_bytes() == before
