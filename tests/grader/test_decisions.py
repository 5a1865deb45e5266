"""Staff decisions from the gradebook, the policy and the API, through `grader batch`."""

import shutil
import subprocess
import sys
import tarfile
from datetime import datetime

import openpyxl
import pytest

from grader.batch import gradebook
from grader.batch.manual_scores import SCORE
from grader.batch.policy_decisions import ADJUSTMENT, DROP, STUDENT_KINDS, AdjustmentValue
from grader.batch.publish import refresh_batch
from grader.course.config import load_course
from grader.decisions.records import Key
from tests.grader.conftest import replace_in_file
from tests.grader.decision_batch import edit_gradebook, record_in_app, run_total, write_csv
from tests.grader.test_batch import (
    CHAPTER,
    FIVE,
    FOUR,
    THREE,
    TINY,
    add_prefix,
    read_csv,
    read_scores,
    write_files,
)
from tests.grader.test_format1 import ARCHIVE

IDS = ANN, BOB, CYD = "10001", "10002", "10003"
SHEET = f"学号,成绩,提交时间\n{ANN},,2027-03-03 10:00\n{BOB},,2027-03-01 10:00\n{CYD},,\n"
DUE = "due = 2027-03-01T23:59:59+08:00\n"
LATE = DUE + "late.percent_per_day = 10\n"
RERUN_SCRIPT = """
import pathlib, sys
from grader.batch.pipeline import rerun_batch
from grader.course.config import load_course

rerun_batch(load_course(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]))
"""


@pytest.fixture(scope="module")
def graded_directory(run_grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("decisions")
    for student, files in zip(IDS, (FIVE, FOUR, THREE), strict=True):
        write_files(root, add_prefix(f"in/{student}/", files))
    run_grader("batch", "in", "--out", "out", "--course", TINY, "--scores-only", cwd=root)
    return root


@pytest.fixture(name="output_directory")
def copy_graded_directory(graded_directory, tmp_path):
    """Return a batch directory in which Ann has 5, Bob 4 and Cyd 3."""
    shutil.copytree(graded_directory, tmp_path, dirs_exist_ok=True)
    return tmp_path / "out"


@pytest.fixture
def rerun_batch(run_grader, output_directory):
    def rerun_batch(*options, policy=None, status=0):
        if policy is not None:
            (output_directory / "policy.toml").write_text(policy)
        command = "batch", "in", "--out", "out", "--course", TINY, "--scores-only", *options
        process = run_grader(*command, cwd=output_directory.parent, status=status)
        return process.stdout + process.stderr

    return rerun_batch


def list_scores(output_directory):
    return list(read_scores(output_directory).values())


def refresh_output(output_directory):
    """Apply the decisions without a run, and return the notices as text."""
    notices = refresh_batch(load_course(TINY), output_directory).record.notices
    return "\n".join(f"{n.kind}: {n.subject}: {n.text}" for n in notices)


def format_adjustment(student, points, extra=""):
    return f'students.{student}.adjust = {{ points = {points}, reason = "Appeal"{extra} }}\n'


@pytest.mark.parametrize("has_revisions", [True, False])
def test_stale_gradebook_applies_only_its_edits(rerun_batch, output_directory, has_revisions):
    stale_rows = read_csv(output_directory / "gradebook.csv")
    if not has_revisions:
        stale_rows = [{k: v for k, v in row.items() if k != "revision"} for row in stale_rows]
    rerun_batch(policy="".join(format_adjustment(student, -1) for student in IDS))
    edit_gradebook(
        output_directory, {BOB: "1,5"}, stale_rows[::-1], encoding="utf-16", delimiter=";"
    )
    assert run_total(output_directory) == (0, {ANN: "80", BOB: "30", CYD: "40"})
    assert "conflict" not in refresh_output(output_directory)
    assert list_scores(output_directory) == [4, 1.5, 2]


def test_edit_of_older_row_conflicts_but_correction_applies(output_directory):
    stale_rows = read_csv(output_directory / "gradebook.csv")
    record_in_app(output_directory, Key(SCORE, ANN), 2)
    for score in ("1", "1.5"):  # saved twice from one open spreadsheet
        edit_gradebook(output_directory, {ANN: "4", BOB: score}, stale_rows)
        notices = refresh_output(output_directory)
        assert list_scores(output_directory) == [2, float(score), 3]
    assert (
        "row 2: score 4 is not applied: this copy of the row is older than 2, set by ann" in notices
    )
    assert "row 3: score 1.5 replaces 1" in notices
    edit_gradebook(output_directory, {BOB: "1"}, stale_rows)
    assert "row 3: score 1 is not applied" in refresh_output(output_directory)
    log = read_csv(output_directory / "decisions.csv")
    assert [(row["student"], row["value"], row["source"]) for row in log] == [
        (ANN, "2", "app"),
        (BOB, "1", "gradebook"),
        (BOB, "1.5", "gradebook"),
    ]
    assert all(row["author"] and datetime.fromisoformat(row["time"]).tzinfo for row in log)


def test_score_saved_after_the_import_is_not_overwritten(output_directory, monkeypatch):
    def save_edit_once(*_):
        monkeypatch.undo()
        edit_gradebook(output_directory, {BOB: "1"})

    record_in_app(output_directory, Key(SCORE, ANN), 2)
    monkeypatch.setattr(gradebook, "back_up_file", save_edit_once)
    refresh_output(output_directory)
    assert list_scores(output_directory) == [2, 1, 3]


def test_truncated_or_foreign_row_records_no_score(output_directory):
    path = output_directory / "gradebook.csv"
    edit_gradebook(output_directory, {ANN: {"score": "1", "raw_score": "1", "revision": "r0"}})
    path.write_text(path.read_text("utf-8").partition(f"{CYD},,")[0] + f"{CYD},,0", "utf-8")
    assert refresh_output(output_directory).count("has no known revision") == 2
    assert list_scores(output_directory) == [5, 4, 3]


def test_computed_cell_edit_is_reported_and_added_column_is_kept(rerun_batch, output_directory):
    path = output_directory / "gradebook.csv"
    stale_rows = read_csv(path)
    edits = {ANN: {"mean": "0", "备注": "=see me", "": "-1"}, BOB: {"status": "excused"}, CYD: ""}
    edit_gradebook(output_directory, edits)
    output = rerun_batch()
    assert "row 2: mean was changed from '2' to '0'" in output
    assert "row 3: status was changed from 'graded' to 'excused'" in output
    assert "row 4: a computed score cannot be cleared" in output
    edit_gradebook(output_directory, {ANN: {"备注": ""}, BOB: {"备注": "007"}}, stale_rows)
    assert "Needs attention" not in rerun_batch()
    assert list_scores(output_directory) == [5, 4, 3]
    rows = read_csv(path)
    assert [row["备注"] for row in rows] == ["'=see me", "007", ""]
    assert rows[0]["column 17"] == "-1"
    write_csv(path, [{k: v for k, v in row.items() if k != "备注"} for row in rows])
    refresh_output(output_directory)
    assert list(read_csv(path)[0])[-2:] == ["revision", "column 17"]


def test_stale_workbook_applies_only_its_edits(rerun_batch, output_directory, tmp_path):
    write_files(tmp_path, {"roster.csv": f"学号\n{ANN}\n{BOB}\n0{CYD}\n"})
    rerun_batch("--roster", "roster.csv")
    workbook = openpyxl.load_workbook(path := output_directory / "gradebook.xlsx")
    record_in_app(output_directory, Key(ADJUSTMENT, ANN), AdjustmentValue(-1))
    refresh_output(output_directory)
    workbook.active["C3"], workbook.active["P1"], workbook.active["P2"] = 2.5, "room", 12
    workbook.save(path)
    refresh_output(output_directory)
    assert list_scores(output_directory) == [4, 2.5, 3]
    sheet = openpyxl.load_workbook(path).active
    assert [sheet[name].value for name in ("C2", "C3", "P2")] == [4, 2.5, 12]


def test_policy_changes_only_its_changed_entries(rerun_batch, output_directory):
    policy = LATE + "".join(f"students.{s}.received = 2027-03-03T10:00:00+08:00\n" for s in IDS)
    rerun_batch(policy=policy)
    assert list_scores(output_directory) == [4, 3.2, 2.4]
    on_time = datetime.fromisoformat("2027-03-01T10:00:00+08:00")
    for student in (ANN, BOB):
        record_in_app(output_directory, Key(STUDENT_KINDS["received"], student), on_time)
    assert run_total(output_directory)[0] == 2  # the gradebook is out of date
    output = rerun_batch()
    assert f"{ANN}: 4 -> 5 (lifted: late by 2 days, 20% off (-1))" in output
    assert list_scores(output_directory) == [5, 4, 2.4]
    output = rerun_batch(policy=LATE + f"students.{BOB}.received = 2027-03-02T10:00:00+08:00")
    assert list_scores(output_directory) == [5, 3.6, 3]
    assert f"{ANN}: `received` was removed from the policy, but the decision by ann" in output
    assert f"{BOB}: The policy's new `received` replaces the decision by ann" in output


def test_rerun_remembers_inputs_and_refresh_needs_none(rerun_batch, output_directory, tmp_path):
    write_files(tmp_path, {"sheet.csv": SHEET, "roster.csv": f"学号\n{ANN}\n{BOB}\n{CYD}\n10004\n"})
    output = rerun_batch("--sheet", "sheet.csv", "--roster", "roster.csv", policy=DUE)
    assert f"late: {ANN}: The upload is late by 2 days" in output and f"late: {BOB}" not in output
    assert "Using --sheet" in rerun_batch(policy=LATE)
    assert list_scores(output_directory) == [4, 4, 3, "missing"]
    (tmp_path / "sheet.csv").unlink()
    assert "sheet.csv, which no longer exists" in rerun_batch(status=2)

    shutil.rmtree(tmp_path / "in")
    extension = datetime.fromisoformat("2027-03-02T23:00:00+08:00")
    record_in_app(output_directory, Key(STUDENT_KINDS["due"], ANN), extension)
    record_in_app(output_directory, Key(ADJUSTMENT, BOB, "appeal"), AdjustmentValue(0.5))
    record_in_app(output_directory, Key(DROP, subject="test_no_samples"), True)
    assert "pending: test_no_samples" in refresh_output(output_directory)
    assert list_scores(output_directory) == [4.5, 4.5, 3, "missing"]
    sheet_rows = read_csv(output_directory / "upload/sheet.csv")
    assert [row["成绩"] for row in sheet_rows] == ["4.5", "4.5", "3"]


def test_score_above_maximum_requires_bonus(rerun_batch, output_directory, tmp_path, capsys):
    edit_gradebook(output_directory, {ANN: "55", BOB: "1"})
    cause = "gradebook.csv, row 2: 55 is more than the maximum, 5."
    assert cause in rerun_batch(status=2)
    assert run_total(output_directory)[0] == 2 and cause in capsys.readouterr().err
    edit_gradebook(output_directory, {ANN: "5.5 bonus", BOB: "4"})
    output = rerun_batch(policy=format_adjustment(BOB, 55), status=2)
    assert f"student {BOB}: the adjustment of 55 is more than the maximum" in output
    output = rerun_batch(
        policy=format_adjustment(BOB, 2) + format_adjustment(CYD, 3, ", bonus=true")
    )
    assert f"{BOB}: 1 of the adjustment is above the maximum" in output
    assert list_scores(output_directory) == [5.5, 5, 6]
    plan_path = tmp_path / "plan.toml"
    plan_path.write_text(f"students.{BOB}.out = 7")
    assert run_total(output_directory, "--plan", plan_path)[0] == 2
    plan_path.write_text(f'students.{BOB}.out = "7 bonus"')
    assert run_total(output_directory, "--plan", plan_path)[1] == {
        ANN: "110",
        BOB: "140",
        CYD: "120",
    }


def test_rerun_applies_upload_assigned_through_api(rerun_batch, output_directory):
    rerun_batch()  # stores the path of this copy of the export
    record_in_app(output_directory, Key(STUDENT_KINDS["submission"], CYD), ANN)
    subprocess.run([sys.executable, "-P", "-c", RERUN_SCRIPT, TINY, output_directory], check=True)
    assert read_scores(output_directory) == {BOB: 4, CYD: 5}


def test_refused_first_run_leaves_no_directory(rerun_batch, output_directory):
    shutil.rmtree(output_directory)
    assert "absent.csv is not a file" in rerun_batch("--roster", "absent.csv", status=2)
    assert not output_directory.exists()


def test_missing_store_is_refused(rerun_batch, output_directory):
    rerun_batch(policy=format_adjustment(BOB, -1))
    (output_directory / "decisions.sqlite").unlink()
    assert "decisions.sqlite, which holds the staff decisions, is missing" in rerun_batch(status=2)


def test_reassigned_or_regraded_upload_leaves_no_stale_page(run_grader, course, tmp_path):
    replace_in_file(course / "course.toml", 'seed = "', 'seed = "a-long-prefix-')
    for student in IDS:
        write_files(
            tmp_path, {f"in/{student}/{CHAPTER}": f"def mean(X):\n    return 'by_{student}'\n"}
        )

    def run_command(arguments):
        return run_grader(*arguments.split(), "--course", course, cwd=tmp_path).stdout

    def list_files_with(text):
        paths = filter(lambda path: path.is_file(), output_directory.rglob("*"))
        relative = [
            p.relative_to(output_directory) for p in paths if text.encode() in p.read_bytes()
        ]
        return " ".join(map(str, relative))

    output_directory = tmp_path / "out"
    run_command("batch in --out out --only mean")
    run_command(f"dispute out {ANN} mean")
    run_command("dispute out --release --closed")
    assert f"released/{ANN}.html" in list_files_with(f"by_{ANN}")
    write_files(tmp_path, {"out/policy.toml": f'students.{BOB}.submission = "{ANN}"'})
    assert "pages of regraded students were removed (2)" in run_command(
        "batch in --out out --only mean"
    )
    assert ANN not in list_files_with(f"by_{ANN}") and not list_files_with(f"by_{BOB}")
    recipients = read_csv(output_directory / "upload/mail-merge-released.csv")
    assert [row["student"] for row in recipients] == [CYD]


def test_version_1_directory_migrates_with_pending_edits(run_grader, tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    output_directory = tmp_path / "results/hw1"
    old_rows, expected = read_csv(output_directory / "gradebook.csv"), read_scores(output_directory)
    command = [
        "batch",
        "submissions",
        "--course",
        "course",
        "--only",
        "hw1",
        "--out",
        "results/hw1",
        "--scores-only",
    ]
    assert "Give it with --sheet" in run_grader(*command, cwd=tmp_path, status=2).stderr
    edit_gradebook(output_directory, {"0023001": "1"})
    (output_directory / "policy.toml").write_text(
        (output_directory / "policy.toml").read_text("utf-8").replace("0.5", "1.5"), "utf-8"
    )
    run_grader(*command, "--roster", "roster.csv", "--sheet", "sheet.csv", cwd=tmp_path)
    expected |= {"0023001": 1, "0023002": 3.5}
    assert read_scores(output_directory) == expected
    edit_gradebook(output_directory, {"0023003": "2"}, old_rows)
    run_grader(*command, cwd=tmp_path)
    assert read_scores(output_directory) == expected | {"0023003": 2}
