"""Rosters, sheets, policies and file names, in the formats that users save."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

from grader.batch.paths import get_directory_name
from grader.batch.policy import TEMPLATE, LatePenalty, Policy, read_policy
from grader.errors import InputError
from grader.tables.grade_sheet import GradeSheet
from grader.tables.io import normalize_id, read_table
from grader.tables.roster import MatchError, Roster

STUDENTS = [("0023001", "张三"), ("2023E80132", "欧阳明"), ("202318014628001", "Li, Wei")]
DUE = datetime(2027, 3, 1, tzinfo=UTC)


@pytest.fixture
def save_file(tmp_path):
    def save_file(data):
        (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "file"

    return save_file


def choose_csv_format(rows, rng):
    """Pick a random CSV format. Return the padded `rows` and a function that encodes rows."""
    rows = rng.choice([[], [["2027年春季学期选课名单"], []], [["Student"]]]) + rows + [[], [""] * 3]
    separator, encoding = rng.choice(",;\t"), rng.choice(["utf-8", "utf-8-sig", "gbk", "utf-16"])
    quoting, end = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), rng.choice(["\n", "\r\n", "\r"])

    def encode_rows(rows):
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
        return buffer.getvalue().encode(encoding)

    return rows, encode_rows


@pytest.mark.parametrize("seed", range(40))
def test_roster_is_parsed_identically_in_every_format(save_file, seed):
    rng = random.Random(seed)
    header = ["ID", rng.choice(["学号", " STUDENT_ID", "学号（必填）", "Student No."])]
    rows = [[*header, rng.choice(["姓 名", "Name"]), "院系"]]
    for number, (student_id, name) in enumerate(STUDENTS, 1):
        variants = [student_id, f" {student_id} ", f"'{student_id}", f'="{student_id}"'] + (
            [int(student_id)] if student_id.isdigit() else []
        )
        rows.append([number, rng.choice(variants), name, "人工智能学院"])
    rows, encode_rows = choose_csv_format(rows + [["", "合计", "3人"]], rng)
    path = save_file(encode_rows(rows))
    if seed % 4 == 0:
        workbook = openpyxl.Workbook()
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append([cell.strip('="') if isinstance(cell, str) else cell for cell in row])
        workbook.save(path)
    students = Roster(read_table(path)).students
    assert [(normalize_id(s.id), s.name) for s in students] == [
        (normalize_id(i), n) for i, n in STUDENTS
    ]


@pytest.mark.parametrize("seed", range(25))
def test_filled_sheet_preserves_format(save_file, seed):
    comment = '第一行, "很好";\r\n第二行'
    rows = [["学号", "姓名", "备注", "成绩"], *([*student, comment, ""] for student in STUDENTS)]
    rows, encode_rows = choose_csv_format(rows, random.Random(seed))
    table = read_table(save_file(encode_rows(rows)))
    _, data = GradeSheet(table, Roster(table), []).fill_grades({STUDENTS[0][0]: (2.5, "")}, 5)
    rows[-5][-1] = "2.5"
    assert data == encode_rows(rows)


def test_sheet_preserves_excused_rows_comments_and_earlier_scores(save_file):
    text = "Student,ID,SIS User ID,hw1 (7),Comments\nA,1,10001,EX,\nB,2,10002,3,Nice.\n"
    table = read_table(save_file(text))
    with pytest.raises(InputError, match=r"--column: hw1 \(7\)"):
        GradeSheet(table, Roster(table), ["hw2"])
    grades = dict.fromkeys(("10001", "10002"), (4, "Fine."))
    for _ in range(2):
        _, data = GradeSheet(table, Roster(table), ["HW1"]).fill_grades(grades, 5)
        assert data.decode() == text.replace("3,Nice.", "4,Nice. [Autograder: Fine.]")
        table = read_table(save_file(data))


@pytest.mark.parametrize(
    "cell, expected",
    [
        ("Monday, 1 March 2027, 9:03 PM", datetime(2027, 3, 1, 21, 3)),
        ("2027年03月1日 星期一 21:03", datetime(2027, 3, 1, 21, 3)),
        ("2027/3/1 21:03", datetime(2027, 3, 1, 21, 3)),
        ("01/03/2027 21:03", None),
        ("-", None),
    ],
)
def test_submission_time_is_parsed_unless_ambiguous(save_file, cell, expected):
    table = read_table(save_file(f'ID number,Grade,Last modified (submission)\n10001,,"{cell}"\n'))
    assert GradeSheet(table, Roster(table), []).read_submission_times().get("10001") == expected


@pytest.mark.parametrize(
    "text, cause",
    [
        ("学号,姓名\n007,张三\n\n7,李四\n", "row 4: the id 7 is also in row 2"),
        ("Name;Class\nAnn;1\n", "headers found: Name, Class"),
        ("学号,姓名\n2.02318E+14,张三\n", "row 2: .* has lost digits"),
        ("Name,Student ID\nLi, Wei,2023001\n", "row 2: more cells"),
        ("学号,姓名,学号,姓名\n1,张三,2,李四\n", "two columns"),
        ("学号,姓名\n", "lists no student"),
        ("", "no column"),
        ("PK\3\4 and no more", "not a readable table"),
    ],
)
def test_invalid_roster_reports_cause(save_file, text, cause):
    with pytest.raises(InputError, match=cause):
        Roster(read_table(save_file(text)))


@pytest.mark.parametrize(
    "name, expected",
    [
        ("张三 2023001 作业1", "2023001"),
        ("zhangsan2023001", "2023001"),
        ("２０２３００１－张三", "2023001"),
        ("pb2023001_li", "PB2023001"),
        ("hw-7-赵七", "7"),
        ("7-赵七-第二次", "7"),
        ("张三", "unmatched"),
        ("20230010-张三", "unmatched"),
        ("作业7-张三", "unmatched"),
        ("2023002-张三", "ambiguous"),
        ("2023001-张三丰", "ambiguous"),
        ("2023001+2023002", "ambiguous"),
    ],
)
def test_file_name_matches_only_by_unambiguous_id(save_file, name, expected):
    text = "学号,姓名\n2023001,张三\n2023002,李四\n2023003,张三丰\nPB2023001,王五\n7,赵七\n"
    try:
        actual = Roster(read_table(save_file(text))).match_file_name(name, {"hw"}).id
    except MatchError as error:
        actual = error.kind
    assert actual == expected


def test_directory_names_are_unique_and_portable():
    ids = ["..", "a/b", "a\\b", "a_b", "con", "a.", "x" * 300, "x" * 301]
    names = [get_directory_name(student_id) for student_id in ids]
    assert len(set(names)) == len(ids)
    assert not [n for n in names if "/" in n or "\\" in n or n.endswith(".") or len(n) > 80]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_policy_template_is_valid(save_file, encoding):
    lines = [line.removeprefix("# ") for line in TEMPLATE.splitlines()[3:]]
    text = "\r\n".join(lines).replace("Appeal upheld", "申诉成立，第二题的答案是正确的")
    policy = read_policy(save_file(text.encode(encoding)), False)
    changes = [step for step, _ in policy.compute_adjustments("2023001", 4, DUE + timedelta(5))]
    assert [change.points for change in changes] == [-0.8, 1.5]
    assert changes[1].reason.endswith("申诉成立，第二题的答案是正确的")


@pytest.mark.parametrize(
    "text, cause",
    [
        ("due = 2027-03-01T23:59:00", "a time with its zone"),
        ("due = 2027-03-01", "a time with its zone"),
        ("[late]\npercent_per_day = 10", "due time"),
        ("[students.1]\nadjust = { points = 2 }", "student 1: .*reason"),
        ("[students.1]\nadjust = { points = nan, reason = 'x' }", "student 1"),
        ("[students.1]\nextension = 2", "student 1: .*extension"),
        ("[students.01]\n[students.1]", "twice"),
        ("timezone = 'Beijing'", "not a time zone"),
        ("drop = [", "file: "),
    ],
)
def test_invalid_policy_reports_cause(save_file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_policy(save_file(text), False)


@pytest.mark.parametrize(
    "seconds, penalty", [(-1, 0), (300.9, 0), (301, 1), (86_700, 1), (86_701, 2), (10**7, 5)]
)
def test_late_penalty_rounds_days_up(seconds, penalty):
    policy = Policy(DUE, late=LatePenalty(percent_per_day=10, max_percent=50, grace_minutes=5))
    steps = policy.compute_adjustments("1", 10, DUE + timedelta(0, seconds))
    assert sum(step.points for step, _ in steps) == -penalty
