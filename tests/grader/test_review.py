"""`grader review` over HTTP: access control, hidden names, the attention list and durability."""

import html
import json
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.client import HTTPException

import msgspec
import pytest

from grader.batch.leads import Lead, LeadPair
from grader.batch.output import lock_directory
from grader.batch.paths import BatchPaths
from grader.batch.store import GradebookRow
from grader.marking.kinds import MARK
from grader.review.redaction import REDACTED, Redactor
from tests.grader.decision_batch import open_batch_store
from tests.grader.review_batch import (
    BIASED,
    CODE_FILE,
    CORRECT,
    Client,
    encode_image,
    grade_class,
    read_gradebook,
    serve_batch,
    wait_until,
    write_inputs,
)
from tests.grader.test_batch import build_zip

NAMES = {
    "2027001": "Zelda Quux",
    "2027002": "李雷",
    "2027003": "Two Uploads",
    "2027004": "Two Files",
    "2027005": "No Upload",
    "2027006": "Late Comer",
}
POLICY = """
[late]
percent_per_day = 50
[students."2027006"]
received = 2027-03-02T10:00:00+08:00
"""


@pytest.fixture(scope="module")
def graded_root(run_grader, tmp_path_factory):
    root, note = tmp_path_factory.mktemp("review"), "By Zelda Quux (2027001), zq@uni.edu"
    files = {
        f"2027001/{CODE_FILE}": f"# {note}, quux_zelda\n{BIASED}",
        "2027001/Zelda Quux 2027001.md": f"{note}: the proof",
        "2027001/page.html": "<script>alert(1)</script>",
        "2027001/broken.pdf": "%PDF-1.4 cut short",
        f"2027002/{CODE_FILE}": f"# 作者李雷\n{BIASED}",
        "2027002/李雷的证明.txt": "学号2027002，我是李雷。",
        "2027003.zip": build_zip({CODE_FILE: CORRECT}),
        "2027003(2).zip": build_zip({CODE_FILE: BIASED}),
        "2027004/draft.py": BIASED,
        "2027004/final.py": CORRECT,
        f"2027006/{CODE_FILE}": CORRECT,
        "homework.zip": build_zip({CODE_FILE: CORRECT, "proof.png": encode_image()}),
    }
    write_inputs(root, NAMES, files)
    (root / "out").mkdir()
    (root / "out/policy.toml").write_text(POLICY)
    grade_class(run_grader, root)
    shutil.copytree(root / "out", root / "original")
    return root


@pytest.fixture
def root(graded_root):
    shutil.rmtree(graded_root / "out")
    shutil.copytree(graded_root / "original", graded_root / "out")
    return graded_root


def test_access_needs_a_current_token_a_known_host_and_the_csrf_token(run_grader, root):
    with serve_batch(root) as server:
        assert server.link.startswith("http://127.0.0.1:")
        ann = Client(server.link)
        assert (ann.login.status, ann.login.headers["Location"]) == (303, "/")
        assert "HttpOnly" in ann.login.headers["Set-Cookie"]
        link = run_grader("markers", "add", root / "out", "bob").stdout.strip()
        assert link.partition("=")[2].encode() not in (root / "out/decisions.sqlite").read_bytes()
        assert run_grader("markers", "list", root / "out").stdout == "ann\nbob\n"
        bob, handle = Client(link), ann.find_handle("2027001")
        bob.get_page(page := f"/questions/proof/{handle}")
        run_grader("markers", "revoke", root / "out", "bob")
        bob.post_form(page, 401, item="solution")
        for client in (bob, Client(link), Client(server.link[:-1])):
            for path in ("/", page, f"/files/{handle}", f"/files/{handle}/0", "/attention/", "/x"):
                response = client.send_request("GET", path)
                assert response.status == 401 and "2027" not in response.text

        assert ann.send_request("GET", "/", headers={"Host": "other.example"}).status == 400
        ann.get_page(page)
        for headers in ({"X-CSRF-Token": ""}, {"Origin": "http://other.example"}):
            ann.post_form(page, 403, headers, item="solution")
        for points in ("4.5", "-1", "nan", "inf", "three", "0_1"):
            assert "from 0 to 4" in ann.post_form(page, 400, points=points)
        assert "no item" in ann.post_form(page, 400, item="unknown")
        assert 'id="score">–<' in ann.get_page(page)
        ann.post_form(page, points="２，５")
        assert 'id="score">2.5<' in ann.get_page(page)

        assert "This file is damaged" in ann.get_page(f"/files/{handle}")
        assert "<script" not in ann.page and f'href="/files/{handle}/0" download' in ann.page
        download = ann.send_request("GET", f"/files/{handle}/1")
        assert download.headers["Content-Disposition"] == "attachment; filename=page.html.txt"
        assert download.headers["Content-Security-Policy"].startswith("sandbox")
        [copy] = (root / "out/attachments/2027001").glob("page-*")
        copy.unlink()
        copy.symlink_to(root / "sheet.csv")
        for path in (f"/files/{handle}/1", f"/files/{handle}/9", "/similar/..%2findex.html"):
            assert ann.send_request("GET", path).status == 404
        assert ann.send_request("GET", "/static/../app.py").status == 404
        port = ann.address.partition(":")[2]
        error = run_grader("review", root / "out", "--port", port, cwd=root / "course", status=2)
        assert f"Port {port} is in use" in error.stderr


def test_hidden_names_are_absent_from_every_response(root):
    with serve_batch(root) as server:
        ann = Client(server.link)
        handle = ann.find_handle("2027001")
        ann.get_page(f"/questions/proof/{handle}")
        ann.post_form(f"/comments/proof/{handle}", text="Zelda, see me.")
        ann.post_form(f"/students/{handle}/appeals", request="Zelda Quux disagrees")
    with serve_batch(root, "--hide-names") as server:
        ann, texts = Client(server.link), {}
        ann.get_page("/")
        ann.post_form("/names", show="")
        paths = ["/", f"/students/{handle}", f"/students/{handle}/feedback", "/attention/"]
        for path in paths:  # follows every link
            if path not in texts:
                response = ann.send_request("GET", path)
                assert response.status in (200, 302, 403), path
                is_download = response.headers.get("Content-Disposition")  # the file is unchanged
                texts[path] = str(response.headers) + ("" if is_download else response.text)
                base = path.rpartition("/")[0]
                for url in re.findall(r'(?:href|data-source)="([^"?.][^"]*)"', texts[path]):
                    paths.append(html.unescape(url if url.startswith("/") else f"{base}/{url}"))
    everything = " ".join([*texts, *texts.values()])
    assert all(text in everything for text in ("the proof", "see me", "ddof", "作者", "学号"))
    assert not re.findall(r"(?i)202700\d\b|zelda|quux|zq@|李雷|%E6%9D%8E|comer", everything)


def test_attention_list_is_settled_in_the_app(root):
    lead = Lead("ch01_basics", ("2027001", "2027002"), [LeadPair(("a", "b"), 0.9, "x.html")])
    with serve_batch(root) as server:
        ann = Client(server.link)
        handles = {student: ann.find_handle(student) for student in NAMES}
        for handle in handles.values():
            if handle != handles["2027005"]:
                ann.get_page(f"/questions/proof/{handle}")
                ann.post_form(ann.path, points=4)
        wait_until(lambda: "are up to date" in ann.get_page("/"))
        before = read_gradebook(root)
        assert (before["2027004"]["score"], before["2027006"]["score"]) == ("8", "4")

        with lock_directory(BatchPaths(root / "out"), create=False):  # as during a run
            (root / "out/similar/.leads.json").write_bytes(msgspec.json.encode([lead]))
            ann.get_page("/attention/")
            item = ann.find_match(r'id="lead-([^"]+)"')
            ann.post_form("/attention/lead/confirmed", item=item, zero="2027002", reason="copied")
            assert "not saved" in ann.post_form("/attention/lead/cleared", 409, item=item)
            item = ann.find_match(r'id="owner-(\w+)"')
            for student, message in (("2027050", "not on the roster"), ("2027001", "already has")):
                assert message in ann.post_form("/attention/owner", 400, item=item, student=student)
            ann.post_form("/attention/owner", item=item, student="2027005")
            ann.post_form("/attention/owner", 409, item=item, student="2027001", replace="on")
            assert '<option value="2027003.zip"' in ann.page and 'value="draft.py"' in ann.page
            ann.post_form(f"/students/{handles['2027003']}/submission", choice="2027003.zip")
            ann.post_form(f"/students/{handles['2027004']}/file", 400, choice="../x.py")
            ann.post_form(f"/students/{handles['2027004']}/file", choice="draft.py")
            ann.post_form(f"/students/{handles['2027006']}/due", 400, time="tomorrow")
            ann.post_form(f"/students/{handles['2027006']}/due", time="2027-03-02T10:00")
            ann.post_form(f"/students/{handles['2027001']}/appeals", request="N-1 is fine")
            ann.get_page("/attention/")
            ann.post_form(ann.find_match(r'action="([^"]+/upheld)"'), points=1, response="Agreed.")
            assert read_gradebook(root) == before
        wait_until(lambda: "are up to date" in ann.get_page("/"))
        assert "homework.zip" not in ann.get_page("/attention/")
        assert "Check the mark" in ann.page  # 2027003 was marked on the other upload
        assert "Agreed." in ann.get_page(f"/students/{handles['2027001']}/feedback")

        ann.get_page("/")
        ann.post_form("/shares", marker="ann", question="proof", share=json.dumps(["section", "B"]))
        assert "3 of 3 marked" in ann.get_page("/questions/proof/next")
    rows, biased_score = read_gradebook(root), float(before["2027001"]["score"])
    assert (rows["2027005"]["status"], rows["2027005"]["mean"]) == ("pending", "2")
    scores = [float(row["score"]) for row in rows.values() if row["score"]]
    assert scores == [biased_score + 1, 0, 8, biased_score, 8]


def test_redaction_covers_classmates_but_keeps_code_and_numbers():
    students = {"2027001": "Max Quux", "s-77123": "欧阳修", "12": "Ann B. Lee"}
    author, *_ = rows = [GradebookRow(i, name, "graded") for i, name in students.items()]
    redactor = Redactor(rows)
    for name in ("Max", "maxquux", "QUUX, MAX", "欧阳修", "S-77123", "Lee, Ann B", "m@x.edu.cn"):
        assert redactor.redact_text(f"与{name}讨论", author) == f"与{REDACTED}讨论"
    code = "max(a@b.T) + 12 + 20270010 + Maximum"
    assert redactor.redact_text(code, author) == code


def test_teammates_share_marks_and_a_failed_regrade_is_reported(run_grader, root):
    with (root / "out/policy.toml").open("a") as policy:
        policy.write(
            'submission = "homework.zip"\n[students."2027005"]\nsubmission = "homework.zip"'
        )
    grade_class(run_grader, root)
    with serve_batch(root) as server:
        ann = Client(server.link)
        first, second, other = map(ann.find_handle, ("2027005", "2027006", "2027004"))
        ann.get_page(f"/questions/proof/{first}")
        ann.post_form(ann.path, item="derivative")
        ann.post_form(f"/comments/proof/{first}", text="Good start.")
        ann.get_page("/saved/proof")
        ann.post_form(ann.find_match(r'action="(/saved/edit/\w+)"'), text="A good start.")
        assert 'id="score">2<' in ann.get_page(f"/questions/proof/{second}")
        assert "A good start." in ann.page

        (root / "in").rename(root / "moved")
        try:
            ann.post_form(f"/students/{other}/file", choice="draft.py")
            wait_until(lambda: "in does not exist" in ann.get_page("/"))
        finally:
            (root / "moved").rename(root / "in")
        ann.post_form("/jobs")
        wait_until(lambda: read_gradebook(root)["2027004"]["variance"] != "2")
    assert "A good start." in (root / "out/students/2027006/feedback.html").read_text("utf-8")


def test_a_run_waits_for_a_refresh(root):
    script = (
        "import sys, time, pathlib; from grader.batch import output, store\n"
        "with output.lock_directory(store.BatchPaths(pathlib.Path(sys.argv[1])), False, True):\n"
        "    print(flush=True); time.sleep(0.5)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, root / "out"], stdout=subprocess.PIPE
    ) as p:
        assert p.stdout.readline() == b"\n"
        with lock_directory(BatchPaths(root / "out"), create=False):
            assert p.wait(timeout=60) == 0


def test_acknowledged_marks_survive_a_kill_and_are_published_at_the_next_start(root):
    acknowledged = {}

    def mark_repeatedly(student):
        client = Client(server.link)
        page = f"/questions/proof/{client.find_handle(student)}"
        with suppress(OSError, HTTPException):
            for count in range(1, 400):
                client.get_page(page)
                client.post_form(page, points=count / 100)
                acknowledged[student] = count

    students = ["2027001", "2027002", "2027003", "2027004"]
    with serve_batch(root) as server:
        threads = [threading.Thread(target=mark_repeatedly, args=[s]) for s in students]
        for thread in threads:
            thread.start()
        wait_until(lambda: len(acknowledged) == 4 and sum(acknowledged.values()) > 30)
        server.kill()
        for thread in threads:
            thread.join()
    with open_batch_store(root / "out") as store:
        marks = {d.student: d.value["points"] for d in store.list_current(MARK)}
    for student, count in acknowledged.items():
        assert marks[student] in (count / 100, (count + 1) / 100)  # one may have been in flight
    old_link = server.link
    with serve_batch(root) as server:
        ann = Client(server.link.partition("?")[0] + "?" + old_link.partition("?")[2])
        wait_until(lambda: "are up to date" in ann.get_page("/"))
        assert {s: float(read_gradebook(root)[s]["proof"]) for s in students} == marks


def test_overview_is_not_up_to_date_after_a_failed_regrade(root):
    with serve_batch(root) as server:
        ann = Client(server.link)
        ann.get_page("/attention/")
        item = ann.find_match(r'id="owner-(\w+)"')
        (root / "in").rename(root / "moved")
        ann.post_form("/attention/owner", item=item, student="2027005")
        wait_until(lambda: "could not be updated" in ann.get_page("/"))
        wait_until(lambda: not re.search("is running|about to be", ann.get_page("/")))
        assert "are up to date" not in ann.page
