"""LMS exports and grade sheets as each platform writes them, in several languages."""

import csv
import io
import random
import zipfile
from datetime import datetime, timedelta

import openpyxl
import pytest
import xlwt
from babel.dates import format_datetime

from grader.errors import InputError
from grader.tables.comments import merge_comment
from grader.tables.grade_sheet import GradeSheet
from grader.tables.io import encode_csv, read_table
from grader.tables.roster import Account, Roster
from grader.tables.times import parse_time
from tests.grader.test_batch import (
    CHAPTER,
    FIVE,
    FOUR,
    MEAN,
    TWICE,
    TWO,
    VARIANCE,
    add_prefix,
    build_zip,
    read_csv,
    read_scores,
    run_batch,  # noqa: F401
    write_files,
)

# ruff: noqa: F811
NAMES = ["Ines Roth", "Omar Diaz", "Yuki Mori"]
IDS = ["70001", "70002", "70003"]
ROSTER = "Student ID,Name,Email\n" + "".join(
    f"{student_id},{name},{name[:4]}@example.edu\n"
    for student_id, name in zip(IDS, NAMES, strict=True)
)
# By language: the headers, the participant prefix, the maximum and a submission time.
WORKSHEETS = {
    "de": (
        "ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|Änderbar"
        "|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
        *("Teilnehmer/in", "15,00", "Freitag, 5. März 2027, 21:03"),
    ),
    "fr": (
        "Identifiant|Nom complet|Adresse de courriel|Statut|Groupe|Note|Note maximale|Modifiable"
        "|Dernière modification (travail remis)|Dernière modification (note)|Commentaires",
        *("Participant", "15,00", "vendredi 5 mars 2027, 21:03"),
    ),
    "es": (
        "Identificador|Nombre completo|Dirección de correo|Estado|Grupo|Calificación"
        "|Calificación máxima|Editable|Última modificación (entrega)"
        "|Última modificación (calificación)|Comentarios de retroalimentación",
        *("Participante", "15,00", "viernes, 5 de marzo de 2027, 21:03"),
    ),
    "ja": (
        "ID|フルネーム|メールアドレス|ステータス|グループ|評点|最大評点|変更可"
        "|最終更新日時 (提出)|最終更新日時 (評定)|フィードバックコメント",
        *("参加者", "15.00", "2027年 03月 5日(金曜日) 21:03"),
    ),
    "zh_cn": (
        "标识符|全名|电子邮件地址|状态|小组|成绩|最高分|可更改|上次修改（作业）|上次修改（评分）|反馈意见",
        *("参与人", "15.00", "2027年03月5日 星期五 21:03"),
    ),
    "zh_tw": (
        "識別碼|全名|電子郵件信箱|狀態|群組|成績|最高成績|可更改|最後修改（學生）|最後修改（老師）|評語回饋",
        *("參與者", "15.00", "2027年 03月 5日(週五) 下午 09:03"),
    ),
}


def build_worksheet(language, groups=("Team_A/1", "Team_A/1", "Standard-Gruppe")):
    header, prefix, maximum, time = WORKSHEETS[language]
    rows = [
        [f"{prefix}{41 + i}", name, f"{name[:4]}@example.edu", "?", group, "", maximum, "?"]
        + [time, "-", "See me."]
        for i, (name, group) in enumerate(zip(NAMES, groups, strict=True))
    ]
    return encode_csv([header.split("|"), *rows]).replace(b"'-", b"-")


@pytest.fixture(name="load_table")
def get_table_loader(tmp_path):
    def load_table(data, name="table.csv"):
        write_files(tmp_path, {name: data})
        return read_table(tmp_path / name)

    return load_table


@pytest.mark.parametrize("language", WORKSHEETS)
@pytest.mark.parametrize("has_roster", [True, False])
def test_moodle_worksheet_is_read_in_any_language(load_table, language, has_roster):
    table = load_table(build_worksheet(language))
    roster = Roster(load_table(ROSTER, "roster.csv") if has_roster else table)
    sheet = GradeSheet(table, roster, ["hw"])
    student = roster.match_account(Account(NAMES[1], (), "42"), "Moodle")
    assert student.id == (IDS[1] if has_roster else "Omar@example.edu")
    assert sheet.read_submission_times()[student.id] == datetime(2027, 3, 5, 21, 3)
    members = roster.find_group_members(Account("Team A1", (), "43"), "Moodle")
    assert {member.name for member in members} == set(NAMES[:2])
    _, data = sheet.fill_grades({student.id: (2.5, "Good.")}, 5)
    row = load_table(data).rows[2]
    assert row[5] == ("7,5" if language in ("de", "fr", "es") else "7.5")
    assert row[-1] == "See me. [Autograder: Good.]"


def test_moodle_groups_share_score_and_unreadable_time_is_reported(run_batch, tmp_path):
    # The first group's ID equals the participant ID of a student in the default group.
    export = add_prefix("Team A1_43_assignsubmission_file/", FIVE)
    export |= add_prefix("Standard-Gruppe_assignsubmission_file/", TWO)
    head, _, tail = build_worksheet("de").rpartition("Freitag, 5. März 2027".encode())
    policy = "due = 2027-03-04T12:00:00Z\nlate.percent_per_day = 10"
    files = {"in.zip": build_zip(export), "sheet.csv": head + b"05/03/2027" + tail}
    write_files(tmp_path, files | {"roster.csv": ROSTER, "policy.toml": policy})
    output = run_batch("--sheet", "sheet.csv", "--policy", "policy.toml").stdout
    assert list(read_scores(tmp_path / "out").values()) == [4, 4, 2]
    assert "70003: sheet.csv, row 4: '05/03/2027, 21:03' is not an unambiguous date" in output


@pytest.mark.parametrize(
    "language",
    ["en", "de", "fr", "es", "it", "pt", "nl", "ru", "pl", "tr", "sv", "ca", "ja", "zh", "ko"],
)
def test_formatted_times_are_parsed(language):
    rng = random.Random(language)
    for _ in range(40):
        time = datetime(2027, 1, 1) + timedelta(minutes=rng.randrange(365 * 24 * 60))
        pattern = rng.choice(["EEEE, d MMMM y, HH:mm", "EEEE dd. MMMM y HH:mm"])
        if language in ("en", "ja", "zh"):
            pattern = pattern.replace("HH:mm", "h:mm a")
        assert parse_time(format_datetime(time, pattern, locale=language)) == time


def test_sakai_export_with_stripped_names_is_graded_and_keeps_comments(run_batch, tmp_path):
    rows = "".join(f"{student_id},{student_id},,,\n" for student_id in IDS)
    files = {"/grades.csv": f"課題,SCORE_GRADE_TYPE\n\n表示ID,ID,姓,名,成績\n{rows}"}
    for student_id, code in zip(IDS, [FIVE, {".zip": build_zip(FOUR)}, TWO], strict=True):
        files |= add_prefix(f"/, ({student_id})//", code)
        files[f"/, ({student_id})/comments.txt"] = "<p>[Autograder: Old.] See me.</p>"
        files[f"/, ({student_id})/添付/"] = ""
    write_files(tmp_path, {"in.zip": build_zip(files)})
    run_batch(pages=True)
    assert list(read_scores(tmp_path / "out").values()) == [5, 4, 2]
    archive = zipfile.ZipFile(tmp_path / "out/upload/feedback.zip")
    assert b"70002" in archive.read("assignment/, (70002)/添付/feedback.html")
    comment = archive.read("assignment/, (70001)/comments.txt")
    assert comment == b"<p>[Autograder: All correct.] See me.</p>"
    assert b"70002,70002,,,4\n" in archive.read("assignment/grades.csv")


def build_xls(rows, number_format="General"):
    workbook, buffer = xlwt.Workbook(), io.BytesIO()
    sheet, style = workbook.add_sheet("hw"), xlwt.easyxf(num_format_str=number_format)
    for index, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(index, column, value, style)
    workbook.save(buffer)
    return buffer.getvalue()


def build_xlsx(rows, number_format):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.active["B2"].number_format = number_format
    workbook.save(buffer)
    return buffer.getvalue()


def test_sakai_workbook_is_written_with_three_header_lines(load_table):
    rows = [["Display ID", "ID", "Last Name", "First Name", "grade"]]
    table = load_table(build_xls(rows + [[i, i, "", "", ""] for i in IDS]), "grades.xls")
    name, data = GradeSheet(table, Roster(table), []).fill_grades(dict.fromkeys(IDS, (3, "")), 5)
    imported = csv.reader(data.decode().splitlines()[3:])
    assert name == "grades.csv" and [(r[1], r[4]) for r in imported] == [(i, "3") for i in IDS]


@pytest.mark.parametrize("build_workbook", [build_xls, build_xlsx])
@pytest.mark.parametrize(
    "value, number_format, expected",
    [(0.85, "0%", "85%"), (0.575, "0.0%", "57.5%"), (85, '0"%"', "85%"), (0.85, "0.00", "0.85")],
)
def test_percentage_is_read_as_displayed(
    load_table, build_workbook, value, number_format, expected
):
    table = load_table(build_workbook([["ID", "exam"], ["70001", value]], number_format))
    assert table.rows[1] == ["70001", expected]


def test_ods_percentage_is_read_as_displayed(load_table):
    cells = [
        '"string"><text:p>ID</text:p>',
        '"percentage" office:value="0.85"><text:p>85 %</text:p>',
    ]
    row = "".join(f"<table:table-cell office:value-type={c}</table:table-cell>" for c in cells)
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": '<office:document-content><table:table table:name="a"><table:table-row>'
        f"{row}</table:table-row></table:table></office:document-content>",
    }
    assert load_table(build_zip(files)).rows == [["ID", "85%"]]


def test_canvas_names_with_combining_marks_and_uuids_are_graded(run_batch, tmp_path):
    uuid = "0a1b2c3d-1111-4222-8333-abcdefabcdef"
    export = {
        **add_prefix("शर्मारवि_11_1_", FIVE),
        f"i\u0307pek_LATE_12_2_ch01_basics-{uuid}.py": "from helper import mean\n",
        f"i\u0307pek_LATE_12_3_helper-{uuid}.py": MEAN,
        f"น้ำฝน_13_4_hw-{uuid}.zip": build_zip(FOUR),
    }
    sheet = "Student,ID,SIS User ID,hw (7)\n" + "".join(f"S,1{i[-1]},{i},\n" for i in IDS)
    write_files(tmp_path, {"in.zip": build_zip(export), "sheet.csv": sheet})
    run_batch("--sheet", "sheet.csv")
    assert list(read_scores(tmp_path / "out").values()) == [5, 2, 4]


def test_latest_loose_copy_is_graded_and_pages_are_named_by_id(run_batch, tmp_path):
    files = {
        "70001_ch01_basics.py": MEAN,
        "70001_ch01_basics_v2.py": MEAN + VARIANCE,
        "70001_ch02_calls.py": TWICE,
        "70002_ch01_basics-v9.py": MEAN + VARIANCE,
        "70002_ch01_basics-v10.py": MEAN,
        "ch01_basics_70003 (1).py": MEAN + VARIANCE,
        "ch01_basics_70003 (2).py": MEAN,
    }
    policy = 'students.70003.submission = "ch01_basics_70003 (1).py"'
    write_files(tmp_path, add_prefix("in/", files) | {"roster.csv": ROSTER, "policy.toml": policy})
    output = run_batch("--policy", "policy.toml", pages=True).stdout
    assert list(read_scores(tmp_path / "out").values()) == [5, 2, 4]
    assert f"Skipped: 70001_{CHAPTER}" in output and "Skipped: 70002_ch01_basics-v9.py" in output
    archive = zipfile.ZipFile(tmp_path / "out/upload/feedback.zip")
    assert archive.namelist() == [f"{student_id}.html" for student_id in IDS]
    for student_id in IDS:
        page = tmp_path / "out/students" / student_id / "feedback.html"
        assert archive.read(f"{student_id}.html") == page.read_bytes()


@pytest.mark.parametrize(
    "maxima, expected_scores, notice",
    [
        (["100", "100", ""], ["80", "80", "80"], "Row 4 (70003) has no maximum, so that of"),
        (["100", "10", "n/a"], ["80", "8", ""], "Row 4 (70003) has no maximum, and the others"),
        (["", "", ""], ["4", "4", "4"], "no maximum, so scores are out of 5"),
    ],
)
def test_missing_maximum_is_reported(load_table, maxima, expected_scores, notice):
    rows = zip(IDS, [""] * 3, maxima, strict=True)
    table = load_table(encode_csv([("ID number", "Grade", "Maximum grade"), *rows]))
    sheet = GradeSheet(table, Roster(table), [])
    filled = load_table(sheet.fill_grades(dict.fromkeys(IDS, (4, "")), 5)[1])
    assert [row["Grade"] for row in read_csv(filled.path)] == expected_scores
    assert notice in sheet.notices[0].text


@pytest.mark.parametrize("seed", range(5))
def test_staff_text_survives_any_sequence_of_comments(seed):
    rng = random.Random(seed)
    text = "Before [sic]. [Autograder: First.] After: x[0]."
    for _ in range(50):
        text = merge_comment(text, "".join(rng.choices("[]a. \n", k=8)))
    assert merge_comment(text, "Last.") == "Before [sic]. [Autograder: Last.] After: x[0]."


def test_staff_text_after_undelimited_comment_is_kept():
    assert merge_comment("Autograder: Good. Mine.", "Good.") == "[Autograder: Good.] Mine."
    assert "Mine." in merge_comment("Autograder: Bad. Mine.", "Good.")


@pytest.mark.parametrize(
    "data, cause",
    [
        ('ID,Name\n1,"Ines\n2,Omar\n', "row 2: a quotation mark is never closed"),
        ('ID,Name\n1,x\n2,"' + "x" * 200_000, "row 3: a quotation mark is never closed"),
        (build_zip({"a.txt": ""}), "damaged, truncated or not a workbook"),
        (build_xls([["ID"]])[:700], "damaged, truncated or not a workbook"),
    ],
    ids=["quote", "long", "zip", "xls"],
)
def test_unreadable_table_names_file_and_cause(load_table, data, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        load_table(data)


def test_class_name_is_not_a_moodle_identifier(load_table):
    rows = "".join(f"自动化2301,{student_id},,2023\n" for student_id in IDS)
    table = load_table(f"班级,学号,成绩,年级\n{rows}")
    _, data = GradeSheet(table, Roster(table), []).fill_grades({IDS[0]: (4, "")}, 5)
    assert load_table(data).rows[1] == ["自动化2301", IDS[0], "4", "2023"]


def test_exponential_id_with_every_digit_is_accepted(load_table):
    assert Roster(load_table("学号,姓名\n7.0001E+04,森\n")).students[0].id == "70001"
