"""`grader review` opens a batch directory that release 1.0.0 wrote, without its inputs."""

import shutil
import tarfile
import zipfile

import pytest

from grader.batch.manual_scores import SCORE
from grader.batch.publish import refresh_batch
from grader.course.config import load_course
from grader.decisions.records import Key
from tests.grader.conftest import replace_in_file
from tests.grader.decision_batch import record_in_app
from tests.grader.review_batch import Client, serve_batch
from tests.grader.test_batch import read_csv, read_scores
from tests.grader.test_format1 import ARCHIVE


@pytest.fixture(name="root")
def extract_batch(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.rmtree(tmp_path / "submissions")
    (tmp_path / "sheet.csv").unlink()
    return (tmp_path / "results/hw1").rename(tmp_path / "out")


def refresh_output(root):
    return refresh_batch(load_course(root.parent / "course"), root).record


def test_review_keeps_every_score_and_applies_new_decisions(root, tmp_path):
    old_rows, old_sheet = read_csv(root / "gradebook.csv"), (root / "upload/sheet.csv").read_bytes()
    old_scores = read_scores(root)
    with serve_batch(tmp_path) as server:
        rows = read_csv(root / "gradebook.csv")
        assert [{header: row[header] for header in old_rows[0]} for row in rows] == old_rows
        assert (root / "upload/sheet.csv").read_bytes() == old_sheet
        client = Client(server.link)
        for path in ("/", "/attention/", "/history", "/exercises/variance/"):
            client.get_page(path)
        path = f"/students/{client.find_handle('0023004')}"
        assert "late by 2 days" in client.get_page(path)
        client.post_form(f"{path}/due", time="2020-03-05T00:00:00")
        record_in_app(root, Key(SCORE, "0023005"), None)
        record_in_app(root, Key(SCORE, "0023003"), "excused")
    assert read_scores(root) == old_scores | {"0023003": "excused", "0023004": 4, "0023005": 2}
    grades = [row["hw1 (77)"] for row in read_csv(root / "upload/sheet.csv")]
    assert grades[1:] == ["100", "62.5", "", "100", "50", "", ""]
    assert 'id="final-mark"' in (root / "students/0023002/feedback.html").read_text("utf-8")


def test_sheet_whose_column_is_unknown_is_withdrawn(root):
    replace_in_file(root / "upload/sheet.csv", "62.5", "70")
    edited = (root / "upload/sheet.csv").read_bytes()
    assert any("cannot be updated" in notice.text for notice in refresh_output(root).notices)
    assert not (root / "upload/sheet.csv").exists()
    assert (root / "history/sheet-2.csv").read_bytes() == edited


def test_feedback_zip_keeps_its_platform_layout_and_recipients(root):
    names = [f"{student}_assignsubmission_file/feedback.html" for student in ("0023001", "0023002")]
    with zipfile.ZipFile(root / "upload/feedback.zip", "w") as archive:
        for name in names:
            archive.write(root / "students" / name[:7] / "feedback.html", name)
    refresh_output(root)
    with zipfile.ZipFile(root / "upload/feedback.zip") as archive:
        assert archive.namelist() == names
        assert archive.read(names[1]) == (root / "students/0023002/feedback.html").read_bytes()
