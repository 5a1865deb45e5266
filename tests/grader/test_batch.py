"""`grader batch` on generated LMS exports for the tiny course, whose maximum score is 5."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import pytest

from tests.grader.conftest import replace_in_file

TINY = Path(__file__).parent / "tiny"
CHAPTER = "ch01_basics.py"
MEAN = "def mean(X):\n    return X.mean(axis=0)\n"
VARIANCE = "def variance(x):\n    if not len(x):\n        raise ValueError\n    return x.var()\n"
TWICE = "def twice(f, x):\n    return f(f(x))\n"
FIVE = {CHAPTER: MEAN + VARIANCE, "ch02_calls.py": TWICE}
FOUR = {CHAPTER: MEAN + VARIANCE}
THREE = {CHAPTER: MEAN, "ch02_calls.py": TWICE}
TWO = {CHAPTER: MEAN}
ONE = {"ch02_calls.py": TWICE}


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def add_prefix(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def write_files(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"), newline="")))


def read_scores(output_directory):
    rows = read_csv(output_directory / "gradebook.csv")
    assert all(bool(row["score"]) == (row["status"] == "graded") for row in rows)
    return {row["student"]: float(row["score"]) if row["score"] else row["status"] for row in rows}


@pytest.fixture
def run_batch(run_grader, tmp_path):
    """Run `grader batch` on in/ or in.zip in `tmp_path`, with roster.csv if it exists."""

    def run_batch(*args, course=TINY, pages=False, **options):
        path = "in.zip" if (tmp_path / "in.zip").exists() else "in"
        if (tmp_path / "roster.csv").exists():
            args += ("--roster", "roster.csv")
        args += () if pages else ("--scores-only",)
        args += () if "--jobs" in args else ("--jobs", 1)
        return run_grader(
            "batch", path, "--out", "out", "--course", course, *args, cwd=tmp_path, **options
        )

    return run_batch


# Two identical names, a resubmission (1 point, then 3), a corrupt upload and a missing one.
IDS = ["0023001", "0023002", "0023003", "0023004", "0023005"]
NAMES = ["张伟", "张伟", "李娜", "王芳", "赵磊"]
LOGINS = ["wei", "zhang-wei", "li_na", "fang", "lei"]
EXPECTED = dict(zip(IDS, [5, 2, 3, "unreadable", "missing"], strict=True))
ROSTER = "模式识别 选课名单\n\n序号,学号,姓名,邮箱,GitHub\n" + "".join(
    f"{i + 1},{IDS[i]},{NAMES[i]},{LOGINS[i]}@example.edu,{LOGINS[i]}\n" for i in range(5)
)
CORRUPT_ZIP = build_zip(FIVE)[:150]
# Each student's LMS-internal ID equals a classmate's student ID.
INTERNAL_IDS = [23002, 23001, 23004, 23005, 23003]
CANVAS_SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (76),hw (77)\r\n"
    "    Points Possible,,,,,10.00,100.00\r\n"
    + "".join(f'"{NAMES[i]}",{INTERNAL_IDS[i]},{IDS[i]},{LOGINS[i]},A,7.50,\r\n' for i in range(5))
    + '"Student, Test",999,,5f3a,A,,\r\n'
)
MOODLE_SHEET = (
    '\ufeffIdentifier,"Full name","Email address",Grade,"Maximum Grade",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    + "".join(
        f'"Participant {INTERNAL_IDS[i]}",{NAMES[i]},{LOGINS[i]}@example.edu,,5.00,'
        f'"Monday, {1 + i} March 2027, 9:03 PM",-,\n'
        for i in range(5)
    )
)
BLACKBOARD_SHEET = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"hw [Total Pts: 10 Score] |991"\r\n'
    + "".join(
        f'"{NAMES[i][0]}"\t"{NAMES[i][1]}"\t"{LOGINS[i]}"\t"{IDS[i]}"\t""\r\n' for i in range(5)
    )
)


def build_canvas_export():
    return {
        **add_prefix("张伟_23002_501_", FIVE),
        "张伟_LATE_23001_502_hw.zip": build_zip(TWO),
        "李娜_23004_503_ch01_basics-1.py": "from helper import mean\n",
        "李娜_23004_504_helper-1.py": MEAN,
        "李娜_23004_505_ch02_calls-2.py": TWICE,
        "王芳_23005_506_hw.zip": CORRUPT_ZIP,
    }


def build_moodle_export():
    return {
        **add_prefix("张伟_23002_assignsubmission_file/", FIVE),
        **add_prefix("张伟_23001_assignsubmission_file_", TWO),
        "李娜_23004_assignsubmission_file/ch01_basics.py": "def mean(X):\n    return 0\n",
        "李娜_23004_assignsubmission_file/ch01_basics (1).py": MEAN,
        "李娜_23004_assignsubmission_file/more.zip": build_zip(ONE),
        "李娜_23004_assignsubmission_onlinetext/onlinetext.html": "Sent again.",
        "王芳_23005_assignsubmission_file_/hw.zip": CORRUPT_ZIP,
    }


def build_blackboard_export():
    return {
        **add_prefix("Home_work 1_wei_attempt_2027-03-01-10-00-00_", FIVE),
        "Home_work 1_zhang-wei_attempt_2027-03-01-10-00-00_hw.zip": build_zip(TWO),
        **add_prefix("Home_work 1_li_na_attempt_2027-02-28-23-00-00_", ONE),
        **add_prefix("Home_work 1_li_na_attempt_2027-03-01-09-00-00_", THREE),
        "Home_work 1_li_na_attempt_2027-03-01-09-00-00.txt": "Name: 李娜 (li_na)\n",
        "Home_work 1_fang_attempt_2027-03-01-10-00-00_hw.zip": CORRUPT_ZIP,
    }


def build_sakai_export():
    directories = [
        f"作业一/{name},({student_id})/" for name, student_id in zip(NAMES, IDS, strict=True)
    ]
    resubmission = {CHAPTER: "def mean(X):\n    return 0\n", "ch01_basics-1.py": MEAN} | ONE
    files = {f"{directory}comments.txt": "" for directory in directories}
    for directory, submission in zip(
        directories, [FIVE, TWO, resubmission, {"hw.zip": CORRUPT_ZIP}], strict=False
    ):
        files |= add_prefix(f"{directory}提交作业的附件/", submission) | {
            f"{directory}timestamp.txt": "20270301020000000"
        }
    rows = "".join(
        f"{student_id},{student_id},{name},,\n" for name, student_id in zip(NAMES, IDS, strict=True)
    )
    files["作业一/grades.csv"] = f"\ufeff作业一,分数\n\n显示ID,ID,姓,名,分数\n{rows}"
    return files | add_prefix(f"{directories[1]}反馈的附件/", FIVE)


def build_gradescope_export():
    files, record = {}, "---\n"
    uploads = [
        (0, FIVE, 1),
        (1, TWO, 1),
        (2, THREE, 2),
        (2, ONE, 1),
        (3, {"hw.zip": CORRUPT_ZIP}, 1),
    ]
    for number, (i, submission, day) in enumerate(uploads):
        files |= add_prefix(f"assignment_7_export/submission_{number}/", submission)
        sid = "" if i == 1 else f"    :sid: {IDS[i]}\n"
        record += (
            f"submission_{number}:\n  :submitters:\n  - :name: {NAMES[i]}\n{sid}"
            f"    :email: {LOGINS[i]}@example.edu\n"
            f"  :created_at: 2027-03-0{day} 21:03:57.297916000 Z\n"
        )
    return files | {"assignment_7_export/submission_metadata.yml": record}


def build_named_files():
    return {
        "1班/0023001-张伟.zip": build_zip({"答题.docx": "x", "附件.zip": build_zip(FIVE)}),
        "1班/张伟 23002.docx": "x",
        "1班/张伟 23002.py": MEAN,
        "2班/李娜_0023003.zip": build_zip(ONE),
        **add_prefix("2班/李娜+0023003(2)/作业/", THREE),
        "2班/王芳０023004.zip": CORRUPT_ZIP,
    }


def build_git_clones():
    submission = [FIVE, TWO, THREE, {"hw.zip": CORRUPT_ZIP}]
    files = {"hw-1-li_na.zip": build_zip(ONE), "hw-1-li_na-v2/.git/HEAD": ""}
    for login, code in zip(["wei", "zhang-wei", "li_na-v2", "fang"], submission, strict=True):
        files |= add_prefix(f"hw-1-{login}/exercises/", code) | add_prefix(
            f"hw-1-{login}/reference/", FIVE
        )
    return files | add_prefix(
        "hw-1-chen-lei/exercises/", FIVE
    )  # not on the roster, though "lei" is


@pytest.mark.parametrize(
    "layout, sheet, expected_scores",
    [
        (build_canvas_export, CANVAS_SHEET.encode(), ["100", "40", "60"]),
        (build_moodle_export, MOODLE_SHEET.encode(), ["5", "2", "3"]),
        (build_blackboard_export, BLACKBOARD_SHEET.encode("utf-16"), ["10", "4", "6"]),
        (build_sakai_export, None, None),
        (build_gradescope_export, None, None),
        (build_named_files, None, None),
        (build_git_clones, None, None),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_export_format_assigns_scores_to_correct_students(
    run_batch, tmp_path, layout, sheet, expected_scores
):
    write_files(tmp_path, {"roster.csv": ROSTER.encode("gbk")})
    write_files(
        tmp_path,
        add_prefix("in/", layout())
        if layout is build_git_clones
        else {"in.zip": build_zip(layout())},
    )
    options = ["--column", "hw"] if layout is build_canvas_export else []
    if sheet:
        write_files(tmp_path, {"sheet.csv": sheet})
        options += ["--sheet", "sheet.csv"]
    process = run_batch(*options)
    output_directory = tmp_path / "out"
    assert read_scores(output_directory) == EXPECTED
    assert "unreadable: 0023004" in process.stdout and "cut short" in process.stdout
    assert process.stdout.count("unmatched") == (layout is build_git_clones)
    assert sorted(path.name for path in (output_directory / "students").iterdir()) == IDS[:3]
    if sheet:
        encoding, separator = (
            ("utf-16", "\t") if layout is build_blackboard_export else ("utf-8", ",")
        )
        old, new = (
            data.decode(encoding).splitlines(keepends=True)
            for data in (sheet, (output_directory / "upload/sheet.csv").read_bytes())
        )
        changed = [line for before, line in zip(old, new, strict=True) if line != before]
        column = 3 if layout is build_moodle_export else -1
        assert [row[column] for row in csv.reader(changed, delimiter=separator)] == expected_scores


def test_canvas_internal_ids_are_not_matched_as_student_ids(run_batch, tmp_path):
    files = {"李娜_23004_1_hw.zip": build_zip(TWO), "王芳_23005_2_0023004.zip": build_zip(TWO)}
    files["张伟_23002_3_hw.zip"] = build_zip(TWO)
    write_files(tmp_path, {"roster.csv": ROSTER, "in.zip": build_zip(files)})
    assert run_batch().stdout.count("with --sheet") == 3
    assert set(read_scores(tmp_path / "out").values()) == {"missing"}


def test_gbk_file_names_are_decoded(run_batch, tmp_path):
    names = [os.fsdecode(name.encode("gbk")) for name in ("0023003-李娜/作业/", "赵磊的作业/")]
    write_files(tmp_path / "in", add_prefix(names[0], TWO) | add_prefix(names[1], FIVE))
    write_files(tmp_path, {"roster.csv": ROSTER})
    assert "unmatched" in run_batch().stdout
    assert list(read_scores(tmp_path / "out").values()) == ["missing"] * 2 + [2] + ["missing"] * 2


def test_submission_name_is_student_id_without_roster(run_batch, run_grader, tmp_path):
    files = add_prefix("in/class/ann/", FIVE) | {"in/class/bob.zip": build_zip(TWO)}
    write_files(tmp_path, files | {"in/class/cy.py": TWICE, "in/class/.DS_Store": ""})
    run_batch("--jobs", 2)
    assert read_scores(tmp_path / "out") == {"ann": 5, "bob": 2, "cy": 1}
    header = (tmp_path / "out/gradebook.csv").read_bytes()
    assert header.startswith(
        b"\xef\xbb\xbfstudent,name,score,max_score,status,mean,variance,twice,"
    )
    run_grader("grade", tmp_path / "in/class/bob.zip", "--out", tmp_path / "alone")
    scores = (tmp_path / "out/students/bob/scores.json").read_bytes()
    assert scores == (tmp_path / "alone/scores.json").read_bytes()


@pytest.mark.parametrize("layout", [build_moodle_export, build_sakai_export])
def test_feedback_contains_only_own_results(run_batch, tmp_path, layout):
    write_files(
        tmp_path, {"roster.csv": ROSTER, "sheet.csv": MOODLE_SHEET, "in.zip": build_zip(layout())}
    )
    options = ["--sheet", "sheet.csv"] if layout is build_moodle_export else []
    run_batch(*options, pages=True)
    output_directory = tmp_path / "out"
    archive = zipfile.ZipFile(output_directory / "upload/feedback.zip")
    for i, row in enumerate(read_csv(output_directory / "upload/mail-merge.csv")[:3]):
        name = f"{NAMES[i]}_{INTERNAL_IDS[i]}_assignsubmission_file/feedback.html"
        if layout is build_sakai_export:
            name = f"作业一/{NAMES[i]},({IDS[i]})/反馈的附件/feedback.html"
        page = archive.read(name)
        assert page == Path(row["attachment"]).read_bytes()
        assert row["email"] == f"{LOGINS[i]}@example.edu"
        assert [student_id for student_id in IDS if student_id.encode() in page] == [IDS[i]]
        assert sorted(os.listdir(output_directory / "students" / IDS[i])) == [
            "feedback.html",
            "scores.json",
        ]
    if layout is build_sakai_export:
        assert "0023002,0023002,张伟,,2\n" in archive.read("作业一/grades.csv").decode()
    else:
        comment = read_csv(output_directory / "upload/sheet.csv")[2]["Feedback comments"]
        assert "variance" in comment and "mean" not in comment


def test_identical_code_is_graded_once_without_leaking_names(run_batch, tmp_path):
    code = {CHAPTER: "print(1 / 0)\ndef mean(X):\n    return X[99]\n"}
    for name in ("ann-lee", "bob-ray"):
        write_files(
            tmp_path, add_prefix(f"in/{name}/{name}/", code) | {f"in/{name}/{name}/x/{CHAPTER}": ""}
        )
    assert "run this time: 1." in run_batch(pages=True).stdout
    for name, other in (("ann-lee", b"bob-ray"), ("bob-ray", b"ann-lee")):
        feedback = b"".join(p.read_bytes() for p in (tmp_path / "out/students" / name).iterdir())
        assert name.encode() in feedback and other not in feedback
        assert b"secret-id" not in feedback


def test_policy_is_applied_and_grade_changes_are_listed(run_batch, course, tmp_path):
    unmatched_label = "Home_work 1_nobody_attempt_2027-03-01-10-00-00"
    files = build_blackboard_export() | add_prefix(f"{unmatched_label}_", FOUR)
    write_files(
        tmp_path, {"roster.csv": ROSTER, "sheet.csv": BLACKBOARD_SHEET, "in.zip": build_zip(files)}
    )
    output_directory = tmp_path / "out"
    assert (
        f"unmatched: {unmatched_label}" in run_batch("--sheet", "sheet.csv", course=course).stdout
    )
    first = (output_directory / "gradebook.csv").read_bytes()
    policy = f"""
        due = 2027-02-28T23:30:00+08:00
        late = {{ percent_per_day = 10 }}
        [students.0023001]
        adjust = [{{ points = -1, reason = "Shared code with 0023002" }}]
        [students.23002]
        due = "2027-03-01T10:00:00+08:00"
        [students.0023003]
        submission = "Home_work 1_li_na_attempt_2027-02-28-23-00-00"
        [students.0023005]
        submission = "{unmatched_label}"
        received = 2027-03-02T15:30:01Z
    """
    write_files(output_directory, {"policy.toml": policy})
    process = run_batch("--sheet", "sheet.csv", course=course)
    assert list(read_scores(output_directory).values()) == [3.5, 2, 1, "unreadable", 2.8]
    row = read_csv(output_directory / "gradebook.csv")[0]
    assert row["raw_score"] == "5"
    assert "10% off (-0.5)" in row["changes"] and "Shared code with 0023002 (-1)" in row["changes"]
    assert "0023002" not in read_csv(output_directory / "upload/mail-merge.csv")[0]["comment"]
    changes = [
        (m["student"], m["old"], m["new"]) for m in read_csv(output_directory / "changes.csv")
    ]
    assert changes == [(IDS[0], "5", "3.5"), (IDS[2], "3", "1"), (IDS[4], "missing", "2.8")]
    assert "0023001: 5 -> 3.5" in process.stdout and "unmatched" not in process.stdout
    assert (output_directory / "history/gradebook-1.csv").read_bytes() == first

    reference = course / "reference/ch02_calls.py"
    reference.write_text(reference.read_text().replace("points=1", "points=2"))
    run_batch("--sheet", "sheet.csv", course=course)
    last = read_csv(output_directory / "changes.csv")[-1]
    assert (last["student"], last["old"], last["new"]) == (IDS[2], "1", "2")
    assert "course changed" in last["cause"] and "twice 1 -> 2" in last["cause"]
    assert (output_directory / "policy.toml").read_text() == policy
    assert {"course", "grader", "numpy"} <= json.loads(
        (output_directory / "batch.json").read_text()
    )["versions"].keys()


def test_broken_case_reports_grader_error_and_can_be_dropped(run_batch, course, tmp_path):
    with (course / "tests/hidden/test_ch02_calls.py").open("a") as cases:
        cases.write(
            '\n@pytest.mark.exercise("twice")\ndef test_bad():\n    assert twice(abs, 1) == 7\n'
        )
    write_files(tmp_path, add_prefix("in/ann/", FIVE) | add_prefix("in/bob/", TWO))
    run_batch(course=course, status=3)
    assert read_scores(output_directory := tmp_path / "out") == {"ann": "grader_error", "bob": 2}
    write_files(output_directory, {"policy.toml": 'drop = ["test_bda"]'})
    assert "Did you mean test_bad" in run_batch(course=course, status=2).stderr
    write_files(output_directory, {"policy.toml": 'drop = ["test_bad"]'})
    run_batch(course=course)
    assert read_scores(output_directory) == {"ann": 5, "bob": 2}
    assert json.loads((output_directory / "students/ann/scores.json").read_text())["score"] == 5


def test_regrade_uses_cache_and_removes_stale_files(run_batch, tmp_path):
    write_files(
        tmp_path,
        add_prefix("in/ann/", FIVE) | add_prefix("in/bob/", TWO) | add_prefix("in/cy/", ONE),
    )
    assert "run this time: 3." in run_batch().stdout
    for name in ONE:
        (tmp_path / "in/cy" / name).unlink()
    write_files(
        tmp_path,
        add_prefix("in/bob/", FOUR) | {"in/cy/hw.zip": CORRUPT_ZIP, "out/staff/cy/note": "Mine"},
    )
    assert "run this time: 1." in run_batch().stdout
    assert read_scores(output_directory := tmp_path / "out") == {
        "ann": 5,
        "bob": 4,
        "cy": "unreadable",
    }
    assert not (output_directory / "students/cy").exists() and os.listdir(
        output_directory / "staff/cy"
    ) == ["note"]
    assert "run this time: 2." in run_batch("--no-cache").stdout


def test_manual_score_survives_regrade_and_fills_sheet(run_batch, tmp_path):
    files = (
        add_prefix("in/10001/", TWO) | add_prefix("in/10003/", ONE) | {"in/10002.zip": CORRUPT_ZIP}
    )
    write_files(tmp_path, files | {"sheet.csv": "学号,成绩\n10001,\n10002,\n10003,\n"})
    run_batch("--sheet", "sheet.csv")
    workbook = (output_directory := tmp_path / "out") / "gradebook.csv"
    for old, new in (("10001,,2,", "10001,,4.5,"), ("10002,,,", "10002,,3,"), (",,1,5", ",,EX,5")):
        replace_in_file(workbook, old, new)
    for _ in range(2):
        process = run_batch("--sheet", "sheet.csv", pages=True)
        assert "10001: 4.5 overrides 2." in process.stdout
        assert read_scores(output_directory) == {"10001": 4.5, "10002": 3, "10003": "excused"}
    assert [row["成绩"] for row in read_csv(output_directory / "upload/sheet.csv")] == [
        "4.5",
        "3",
        "",
    ]
    assert [move["new"] for move in read_csv(output_directory / "changes.csv")] == [
        "4.5",
        "3",
        "excused",
    ]
    replace_in_file(workbook, "10001,,4.5,", "10001,,-,")
    run_batch("--sheet", "sheet.csv")
    assert read_scores(output_directory) == {"10001": 2, "10002": 3, "10003": "excused"}


def test_late_submissions_extend_export_but_cannot_replace_it(run_batch, tmp_path):
    export = build_zip(
        add_prefix("10001/", FIVE) | add_prefix("10002/", TWO) | add_prefix("homework/", ONE)
    )
    write_files(tmp_path, {"in.zip": export, "roster.csv": "学号\n10001\n10002\n10003\n10004\n"})
    run_batch()
    (tmp_path / "in.zip").unlink()
    write_files(tmp_path, add_prefix("in/10004/", FOUR))
    assert "2 of the 2 students" in run_batch(status=2).stderr
    assert list(read_scores(tmp_path / "out").values()) == [5, 2, "missing", "missing"]
    policy = 'students.10003.submission = "homework"'  # as the first run named it
    write_files(tmp_path, {"in/download.zip": export, "out/policy.toml": policy})
    run_batch()
    assert list(read_scores(tmp_path / "out").values()) == [5, 2, 1, 4]


def test_stale_grade_sheet_is_moved_to_history(run_batch, tmp_path):
    write_files(tmp_path, add_prefix("in/10001/", FIVE) | {"sheet.csv": "学号,成绩\n10001,\n"})
    run_batch("--sheet", "sheet.csv")
    run_batch("--no-sheet")
    assert os.listdir(tmp_path / "out/upload") == ["mail-merge.csv"]
    assert read_csv(tmp_path / "out/history/sheet-1.csv") == [{"学号": "10001", "成绩": "5"}]


def write_class(root, size):
    variants = [(FIVE, 5), (FOUR, 4), (THREE, 3), (TWO, 2)]
    for i in range(size):
        write_files(
            root, {f"in/s{i}/{name}": f"{code}# {i}\n" for name, code in variants[i % 4][0].items()}
        )
    return {f"s{i}": variants[i % 4][1] for i in range(size)}


def test_killed_run_resumes_with_identical_output(run_batch, tmp_path):
    expected, output_directory = write_class(tmp_path, 24), tmp_path / "out"
    run_batch()
    expected_gradebook = (output_directory / "gradebook.csv").read_bytes()
    output_directory.rename(tmp_path / "unbroken")
    command = [sys.executable, "-P", "-m", "grader", "batch", "in", "--out", "out", "--scores-only"]
    for trigger_path in ("batch.json", "students/s1", "staff/s19", "gradebook.csv"):
        with subprocess.Popen([*command, "--course", TINY], cwd=tmp_path, process_group=0) as child:
            while not (output_directory / trigger_path).exists() and child.poll() is None:
                time.sleep(0.001)
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
    run_batch()
    assert (output_directory / "gradebook.csv").read_bytes() == expected_gradebook and read_scores(
        output_directory
    ) == expected
    for path in (tmp_path / "unbroken").glob("students/*/*"):
        assert (
            output_directory / path.relative_to(tmp_path / "unbroken")
        ).read_bytes() == path.read_bytes()


def test_full_disk_is_reported_and_results_are_kept(run_batch, tmp_path):
    expected = write_class(tmp_path, 6)
    disk_full_patch = (
        "import errno, pathlib\n"
        "write = pathlib.Path.write_bytes\n"
        "def write_bytes(path, data):\n"
        "    if path.parent.name != 's3':\n"
        "        return write(path, data)\n"
        "    write(path, data[:5])\n"
        "    raise OSError(errno.ENOSPC, 'No space left on device')\n"
        "pathlib.Path.write_bytes = write_bytes\n"
    )
    write_files(tmp_path, {"site/sitecustomize.py": disk_full_patch})
    process = run_batch(env={"PYTHONPATH": str(tmp_path / "site")}, status=2)
    assert "disk is full" in process.stderr and process.stderr.count("\n") == 1
    assert "run this time: 2." in run_batch().stdout
    assert read_scores(tmp_path / "out") == expected


def test_markup_and_formulas_are_escaped(run_batch, tmp_path):
    formula, markup = "=HYPERLINK(A1)", "<img src=x onerror=alert(1)>"
    workbook = openpyxl.Workbook()
    for row in [("学号", "姓名", "成绩", "评语"), ("007", formula), ("../@x1", markup)]:
        workbook.active.append(row)
    workbook.active["B2"].data_type = "s"
    workbook.save(tmp_path / "sheet.xlsx")
    code = {CHAPTER: f"def mean(X):\n    print({markup!r})\n    raise ValueError({formula!r})\n"}
    write_files(
        tmp_path,
        add_prefix("in/007/", code) | add_prefix("in/x/", code) | {"in/@SUM(1)\x1b[2J.zip": ""},
    )
    write_files(
        output_directory := tmp_path / "out", {"policy.toml": 'students."../@x1".submission = "x"'}
    )
    assert "\x1b" not in run_batch("--sheet", "sheet.xlsx", pages=True).stdout
    assert (
        list(read_scores(output_directory)) == ["007", "../@x1"]
        and len(os.listdir(output_directory / "students")) == 2
    )
    for path in output_directory.rglob("*.csv"):
        assert not [c for row in read_csv(path) for c in row.values() if c.startswith(("=", "@"))]
    for path in (output_directory / "gradebook.xlsx", output_directory / "upload/sheet.xlsx"):
        sheet = openpyxl.load_workbook(path).active
        assert [sheet["A2"].value, sheet["B2"].value, sheet["C2"].value] == ["007", formula, 0]
        assert "f" not in {cell.data_type for row in sheet for cell in row}
    pages = [path.read_text() for path in output_directory.rglob("*.html")]
    assert len(pages) >= 4 and not any(markup in page for page in pages)


def test_foreign_files_and_other_assignments_are_not_overwritten(run_batch, tmp_path):
    write_files(tmp_path, add_prefix("in/ann/", FIVE) | {"out/gradebook.csv": "mine"})
    assert "not from `grader batch`" in run_batch(status=2).stderr
    (tmp_path / "out/gradebook.csv").rename(tmp_path / "out/notes.csv")
    run_batch("--only", "01")
    assert "holds the results for 01" in run_batch("--only", "02", status=2).stderr
    assert "Using --only 01" in run_batch().stdout
    assert read_scores(tmp_path / "out") == {"ann": 4}
    assert (tmp_path / "out/notes.csv").read_text() == "mine"


def test_work_from_outside_the_platform_is_reported_as_undelivered(run_batch, tmp_path):
    files = {"roster.csv": "学号\n" + "\n".join(IDS), "sheet.csv": MOODLE_SHEET}
    files["sheet.csv"] = files["sheet.csv"].replace('"Full name"', '"Full name","ID number"')
    for student_id, login in zip(IDS, LOGINS, strict=True):
        files["sheet.csv"] = files["sheet.csv"].replace(f",{login}@", f",{student_id},{login}@")
    files["in/export.zip"] = build_zip(build_moodle_export())
    write_files(tmp_path, files | add_prefix(f"in/{IDS[4]}/", FIVE))
    output = run_batch("--sheet", "sheet.csv", pages=True).stdout
    assert output.count("feedback: ") == 1 and f"students/{IDS[4]}/feedback.html" in output
    # The roster has no e-mail addresses, so they come from the sheet.
    assert read_csv(tmp_path / "out/upload/mail-merge.csv")[4]["email"] == "lei@example.edu"
