"""Written questions, from the upload to the gradebook, the student's page and the term total."""

import io
import os
import shutil
import zipfile

import pytest

from grader.batch.policy_decisions import ADJUSTMENT, CLASS_KINDS, STUDENT_KINDS, AdjustmentValue
from grader.batch.store import load_batch
from grader.cli import main
from grader.decisions.records import Attribution, Key
from grader.errors import InputError
from grader.marking.kinds import (
    APPEAL,
    COMMENT,
    CREDIT,
    MARK,
    MISCONDUCT,
    SAVED_COMMENT,
    Appeal,
    Comment,
    Credit,
    Mark,
    RubricItem,
    SavedComment,
    build_item_key,
)
from grader.marking.recording import record_mark, record_rubric_item
from grader.marking.rubrics import Question, load_rubrics
from grader.submission.listing import MAX_ATTACHMENT_MB
from tests.grader.conftest import TINY, replace_in_file
from tests.grader.corpus import write_files
from tests.grader.decision_batch import edit_gradebook, open_batch_store, write_csv
from tests.grader.releases import CORRECT_SOURCE, N_MINUS_ONE
from tests.grader.test_batch import read_csv
from tests.grader.written_batch import (
    MODEL_ANSWER,
    RUBRIC_TEXT,
    WrittenBatch,
    add_written_questions,
)

CODE = "ch01_basics.py"
HOSTILE_NAME = '<img src=x onerror="alert(1)">:证明.PDF'


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_export(path, proof=b"%PDF first"):
    files = {
        "1001.zip": build_zip({CODE: CORRECT_SOURCE, "proof.pdf": proof}),
        f"1002/{CODE}": N_MINUS_ONE,
        f"1002/{HOSTILE_NAME}": b"%PDF second",
        "1003.pdf": b"%PDF only written work",
        "1004.zip": b"PK\3\4 truncated",
        "1005.zip": build_zip({CODE: CORRECT_SOURCE}),
        "1005 page10.jpg": b"ten",
        "1005 page2.jpg": b"two",
        "1006 code.zip": build_zip({CODE: CORRECT_SOURCE}),
        "1006 proof.zip": build_zip({"answers.docx": b"PK\3\4 document"}),
        "1008/wrong_name.py": "def average(X): return X.mean(0)\n",
        "1008/proof.pdf": b"%PDF eighth",
    }
    path.write_bytes(build_zip(files))


def run_batch(run_grader, batch, *options):
    arguments = batch.export, "--out", batch.root, "--only", "hw1", "--jobs", 1, *options
    return run_grader("batch", *arguments, cwd=batch.course).stdout


@pytest.fixture(name="graded", scope="module")
def grade_class(tmp_path_factory, run_grader):
    directory = tmp_path_factory.mktemp("written")
    course = add_written_questions(shutil.copytree(TINY, directory / "course"))
    batch = WrittenBatch(course, directory / "export.zip", directory / "hw1")
    write_export(batch.export)
    rows = [
        {"id": 1000 + n, "name": f"Student {'ABCDEFGH'[n - 1]}", "grade": ""} for n in range(1, 9)
    ]
    write_csv(directory / "sheet.csv", rows)
    run_batch(run_grader, batch, "--sheet", directory / "sheet.csv", "--column", "grade")
    return batch


@pytest.fixture(name="batch")
def copy_batch(graded, tmp_path):
    export = shutil.copy(graded.export, tmp_path / "export.zip")
    return WrittenBatch(graded.course, export, shutil.copytree(graded.root, tmp_path / "hw1"))


def import_table(batch, text, status=0, name="marks.csv", encoding="utf-8"):
    (path := batch.root.parent / name).write_bytes(text.encode(encoding))
    assert main(["marks", "import", str(batch.root), str(path)]) == status


def mark_questions(batch, student, proof, sketch):
    batch.record_decision(Key(MARK, student, "proof"), proof)
    batch.record_decision(Key(MARK, student, "sketch"), sketch)


def test_unmarked_work_is_pending_and_attachments_are_copied(graded):
    rows = graded.read_rows()
    assert {s: (r["status"], r["raw_score"]) for s, r in rows.items() if s != "1002"} == {
        "1001": ("pending", "4"),
        "1003": ("pending", "0"),
        "1004": ("unreadable", ""),
        "1005": ("pending", "4"),
        "1006": ("pending", "4"),
        "1007": ("missing", ""),
        "1008": ("unreadable", ""),  # its script may be misnamed work, so it is not a zero
    }
    assert {(row["score"], row["max_score"]) for row in rows.values()} == {("", "10")}
    assert {row["grade"] for row in read_csv(graded.root / "upload" / "sheet.csv")} == {""}
    batch = load_batch(graded.root)
    copies = {
        row.student: [
            (batch.paths.locate_student(row.student).attachments / a.file_name).read_bytes()
            for a in row.attachments
        ]
        for row in batch.record.rows
    }
    assert copies == {
        "1001": [b"%PDF first"],
        "1002": [b"%PDF second"],
        "1003": [b"%PDF only written work"],
        "1004": [],
        "1005": [b"two", b"ten"],
        "1006": [b"PK\3\4 document"],
        "1007": [],
        "1008": [b"%PDF eighth"],
    }
    assert batch.record.rows[1].attachments[0].file_name.startswith("img_src_x_onerror_alert_1-")
    assert "<img src=x" not in graded.get_page_path("1002").read_text("utf-8")
    assert "Final mark pending" in graded.read_page_text("1001")
    assert "No code was found" in graded.read_page_text("1003")
    assert f"could not be read {rows['1004']['cause']}" in graded.read_page_text("1004")
    assert "1004.html" in zipfile.ZipFile(batch.paths.feedback_zip).namelist()


def test_rubric_edit_changes_every_mark_and_only_those_pages(batch):
    mark_questions(batch, "1001", Mark(("square",), comment="<b>Almost</b>"), Mark(points=2))
    mark_questions(batch, "1003", Mark(("square",)), Mark(points=0))
    mark_questions(batch, "1005", Mark(points=1), Mark(comment="Not a mark yet"))
    batch.record_decision(Key(MARK, "1001", "extra"), Mark(points=1))
    rows = batch.refresh_rows()
    assert [rows[s]["score"] for s in ("1001", "1003", "1005")] == ["9", "3", ""]
    pages = {s: batch.get_page_path(s) for s in rows if s != "1007"}
    times = {student: path.stat().st_mtime_ns for student, path in pages.items()}

    edit = batch.record_decision(build_item_key("proof", "square"), RubricItem(RUBRIC_TEXT, 1.5))
    rows = batch.refresh_rows()
    assert [rows[s]["score"] for s in ("1001", "1003")] == ["7.5", "1.5"]
    assert {s for s, path in pages.items() if path.stat().st_mtime_ns != times[s]} == {
        "1001",
        "1003",
    }
    text = batch.read_page_text("1001")
    for expected in ("7.5 / 10 points", "4 / 4 Code", f"+1.5 {RUBRIC_TEXT}", "<b>Almost</b>"):
        assert expected in text
    assert MODEL_ANSWER not in text and "States the conclusion" not in text
    assert read_csv(batch.root / "upload" / "sheet.csv")[0]["grade"] == "7.5"
    assert b"7.5 / 10" in zipfile.ZipFile(batch.root / "upload/feedback.zip").read("1001.html")

    with open_batch_store(batch.root) as store:
        store.undo_decision(edit.revision, "ann", "app")
    assert batch.refresh_rows()["1001"]["score"] == "9"
    batch.record_decision(build_item_key("proof", "square"), RubricItem("x", 3, is_deleted=True))
    assert batch.refresh_rows()["1001"]["status"] == "pending"


def test_first_item_fixes_whether_a_rubric_deducts(batch):
    attribution, questions = Attribution("ann", "app"), [Question("sketch", "Sketch it", 2)]
    with open_batch_store(batch.root) as store:
        for item_id, points in (("blank", 0), ("axis", -0.5), ("neat", 1)):
            rubric = load_rubrics(store, questions)["sketch"]
            record_rubric_item(store, rubric, item_id, RubricItem("x", points), attribution, 0)
        rubric = load_rubrics(store, questions)["sketch"]
        marks = Mark(("axis",)), Mark(("axis", "axis")), Mark(("axis", "neat")), Mark()
        assert list(map(rubric.compute_score, marks)) == [1.5, 1.5, 2, None]
        for invalid in (Mark(points=2.5), Mark(("unknown",))):
            with pytest.raises(InputError):
                record_mark(store, rubric, "1001", invalid, attribution, 0)


def test_page_shows_each_step_but_no_staff_only_reason(batch):
    mark_questions(batch, "1002", Mark(points=2), Mark(points=2))
    mark_questions(batch, "1001", Mark(points=0), Mark(points=0))
    for key, value in {
        Key(CLASS_KINDS["due"]): "2027-03-01T12:00:00Z",
        Key(CLASS_KINDS["late"]): {"percent_per_day": 50},
        Key(STUDENT_KINDS["received"], "1002"): "2027-03-02T08:00:00Z",
        Key(CREDIT, "1002", "variance"): Credit(99, "Only the divisor is wrong"),
        Key(SAVED_COMMENT, "", "s"): SavedComment("Use ddof=0"),
        Key(COMMENT, "1002", "c"): Comment("variance", "old", "s", CODE, 11, "return np.var(x)"),
        Key(APPEAL, "1002", "a"): Appeal("proof", "secret request", "upheld", "We agree", 1),
        Key(APPEAL, "1001", "a"): Appeal("proof", points=3),
    }.items():
        batch.record_decision(key, value)
    batch.record_decision(Key(ADJUSTMENT, "1002", "a"), AdjustmentValue(-0.5), "secret: like 1001")
    batch.record_decision(Key(ADJUSTMENT, "1002", "b"), AdjustmentValue(2), "Found a typo", False)
    edit_gradebook(batch.root, {"1004": "5"})
    rows = batch.refresh_rows()
    assert [rows[s]["score"] for s in ("1001", "1002", "1004")] == ["4", "6.5", "5"]
    text = batch.read_page_text("1002")
    steps = "−4 Late by 1 day: 50% off −0.5 Adjusted by staff +2 Adjusted by staff: Found a typo"
    assert f"{steps} +1 Appeal upheld 6.5 / 10 Final mark" in text
    for expected in ("Only the divisor", f"{CODE}:11 return np.var(x) Use ddof=0", "We agree"):
        assert expected in text
    for path in (batch.get_page_path("1002"), *(batch.root / "upload").glob("*.csv")):
        assert b"secret" not in path.read_bytes()
    assert "= 5 Score set by staff" in batch.read_page_text("1004")
    assert [notice.subject for notice in batch.list_notices("appeal")] == ["1001"]


def test_regrade_keeps_marks_and_cache_and_flags_a_replaced_upload(batch, run_grader, tmp_path):
    for student in ("1001", "1005"):
        mark_questions(batch, student, Mark(("square",)), Mark(points=1))
    batch.course = shutil.copytree(batch.course, tmp_path / "course")
    replace_in_file(batch.course / "course.toml", 'id = "square", points = 3', "points = 2")
    replace_in_file(batch.course / "course.toml", '"Sketch it"\npoints = 2', '"Draw"\npoints = 3')
    write_export(batch.export, proof=b"%PDF replaced")
    (batch.root / "policy.toml").write_text('students.1006.submission = "1006 proof.zip"')
    assert "Submissions run this time: 0." in run_batch(run_grader, batch)
    rows = batch.read_rows()
    assert [(rows[s]["score"], rows[s]["max_score"]) for s in ("1001", "1005")] == [("8", "11")] * 2
    assert [notice.subject for notice in batch.list_notices("stale")] == ["1001"]
    assert len(batch.list_notices("rubric")) == 1
    assert rows["1006"]["raw_score"] == "4"
    assert "replaced upload" in rows["1001"]["cause"]
    assert "earlier upload" in batch.read_page_text("1001")
    copies = (batch.root / "attachments" / "1001").iterdir()
    assert [path.read_bytes() for path in copies] == [b"%PDF replaced"]

    main(["marks", "export", str(batch.root), str(path := tmp_path / "marks.csv")])
    write_csv(path, [row | {"flag": ""} for row in read_csv(path)])
    assert main(["marks", "import", str(batch.root), str(path)]) == 0
    assert not batch.list_notices("stale")


def test_import_reads_tables_as_saved_and_refuses_all_for_one_row(batch, capsys):
    header = "student,question,points,comment\n1001,proof,4,\n"
    rows = "1002,proof,4.5,\n9999,proof,1,\n1002,prof,1,\n"
    rows += "1002,sketch,-1,\n1001,proof,3,\n1003,proof,nan,"
    import_table(batch, header + rows, status=2)
    error = capsys.readouterr().err
    assert all(f"row {number}:" in error for number in range(3, 9)) and "row 2:" not in error
    assert batch.refresh_rows()["1001"]["proof"] == ""

    text = "第一次作业\n\n学号;Question;得分;评语\n1001.0;PROOF;3,5;符号写反了\n"
    text += ";;;\n1001;Sketch it;1/2;\n"
    import_table(batch, text + "1007;proof;50%;\n1007;sketch;0;\n1002;proof;;\n", encoding="gbk")
    rows = batch.read_rows()
    assert [rows[s]["score"] for s in ("1001", "1002", "1007")] == ["8.5", "", "2"]
    assert "符号写反了" in batch.read_page_text("1001")
    import_table(batch, header, name="second.csv")
    assert batch.read_rows()["1001"]["score"] == "9"
    import_table(batch, text, status=2)  # the first file, which is now out of date


def test_stale_export_does_not_undo_newer_marks(batch, tmp_path, capsys):
    mark_questions(batch, "1001", Mark(("square",), comment="=1+1"), Mark(points=1))
    export = ["marks", "export", str(batch.root), str(path := tmp_path / "marks.csv")]
    assert main(export) == 0
    exported = read_csv(path)

    def import_edits(edits, status=0):
        write_csv(
            path, [row | edits.get((row["student"], row["question"]), {}) for row in exported]
        )
        assert main(export) == 2  # it would overwrite the edits
        assert main(["marks", "import", str(batch.root), str(path)]) == status
        return batch.refresh_rows()

    batch.record_decision(Key(MARK, "1001", "sketch"), Mark(points=2))
    rows = import_edits({("1005", "proof"): {"points": "1"}, ("1001", "proof"): {"comment": "Ok"}})
    assert (rows["1001"]["score"], rows["1005"]["proof"]) == ("9", "1")
    assert f"+3 {RUBRIC_TEXT} Ok" in batch.read_page_text("1001")
    assert import_edits({("1005", "proof"): {"points": "2"}})["1005"]["proof"] == "2"
    rows = import_edits(
        {("1001", "sketch"): {"points": "0"}, ("1006", "proof"): {"points": "1"}}, 2
    )
    assert (rows["1001"]["sketch"], rows["1006"]["proof"]) == ("2", "")
    assert "older than the current mark (2), by ann" in capsys.readouterr().err
    import_edits({("1006", "proof"): {"points": "1", "revision": exported[2]["revision"]}}, 2)


def test_total_has_bands_and_never_drops_misconduct(batch, run_grader, tmp_path):
    theory = WrittenBatch(batch.course, batch.export, tmp_path / "theory")
    roster = batch.course.parent / "sheet.csv"
    options = "--out", theory.root, "--only", "theory", "--roster", roster
    run_grader("batch", theory.export, *options, cwd=batch.course)
    import_table(theory, "student,question,points\n1001,proof,4\n1005,proof,4\n1008,proof,1\n")
    assert theory.read_rows()["1008"]["score"] == "1"
    assert "4 / 4 points" in theory.read_page_text("1001")
    for student in ("1001", "1005"):
        mark_questions(batch, student, Mark(points=1), Mark(points=1))
    batch.record_decision(Key(MISCONDUCT, "1005"), True, "secret: copied from 1001")
    batch.refresh_rows()
    assert "0 / 10 points" in (text := batch.read_page_text("1005")) and "secret" not in text

    (plan := tmp_path / "plan.toml").write_text("[bands]\nF = 0\nA = 90\nB = 60\n")
    options = "--plan", plan, "--drop-lowest", 1, "--out", tmp_path / "total.csv"
    run_grader("total", batch.root, theory.root, *options, cwd=batch.course)
    totals = {r["student"]: (r["total"], r["grade"]) for r in read_csv(tmp_path / "total.csv")}
    assert (totals["1001"], totals["1005"], totals["1003"]) == (("100", "A"), ("0", "F"), ("", ""))
    assert "3 of 8 totals are final" in (tmp_path / "total.html").read_text("utf-8")


def test_platform_uploads_without_code_keep_their_attachments(graded, run_grader, tmp_path):
    """Canvas and Moodle names, a file over the limit, and a link that leaves the export."""
    export = tmp_path / "export"
    write_files(
        export,
        {
            "studenta_501_9001_proof.pdf": b"%PDF canvas",
            "Student B_777_assignsubmission_file/page 1.png": b"moodle",
            "Student B_777_assignsubmission_file/scan.pdf": b"",
        },
    )
    moodle_directory = export / "Student B_777_assignsubmission_file"
    os.truncate(moodle_directory / "scan.pdf", (MAX_ATTACHMENT_MB + 1) << 20)
    (moodle_directory / "link.pdf").symlink_to(graded.course / "course.toml")
    batch = WrittenBatch(graded.course, export, tmp_path / "theory")
    run_grader("batch", export, "--out", batch.root, "--only", "theory", cwd=graded.course)
    assert [row["status"] for row in batch.read_rows().values()] == ["pending"] * 2
    copies = {path.read_bytes() for path in batch.root.glob("attachments/*/*")}
    assert copies == {b"%PDF canvas", b"moodle"}
    [notice] = batch.list_notices("attachment")
    assert "scan.pdf is not copied: it is larger than 200 MB" in notice.text


def test_blackboard_attempts_are_combined_despite_their_receipts(graded, run_grader, tmp_path):
    files = {}
    for student, day, names in (
        ("ann", 1, ["proof.pdf"]),
        ("ann", 2, [CODE]),
        ("bob", 1, [CODE, "proof.pdf"]),
        ("bob", 2, [CODE, "proof.pdf"]),
    ):
        stem = f"hw1_{student}_attempt_2027-03-0{day}-10-00-00"
        files[f"{stem}.txt"] = f"Name: {student} ({student})\nDate Submitted: {day}\n"
        files |= {f"{stem}_{name}": CORRECT_SOURCE if name == CODE else "%PDF" for name in names}
    batch = WrittenBatch(graded.course, write_files(tmp_path / "export", files), tmp_path / "hw1")
    run_batch(run_grader, batch, "--scores-only")
    ann, bob = load_batch(batch.root).record.rows
    assert ann.raw_score == 4 and "proof.pdf" in [a.path for a in ann.attachments]
    assert "03-02" in ann.origin and "03-01" in bob.origin  # an identical resubmission is not late
