"""A run that reuses earlier work writes the same files as a run that reuses none."""

import os
import threading
import zipfile

import pytest

from grader.batch import versions
from grader.batch.archive import write_zip
from grader.batch.output import replace_if_unchanged
from grader.catalogs import use_language
from grader.course.config import load_course
from grader.i18n import get_language
from tests.grader.test_batch import CHAPTER, MEAN, TINY, VARIANCE, read_scores, write_files


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def read_reports(directory):
    paths = [*directory.glob("students/*/*"), *directory.glob("staff/*/feedback.html")]
    reports = {str(path.relative_to(directory)): path.read_bytes() for path in paths}
    statistics = (directory / "index.html").read_text("utf-8").partition('<section id="scores">')[2]
    assert statistics
    return reports, statistics, read_zip(directory / "upload/feedback.zip")


def test_regrade_equals_first_run(run_grader, tmp_path):
    uploads = tmp_path / "class"

    def run_batch(name):
        options = "--out", tmp_path / name, "--only", "01", "--jobs", 1
        run_grader("batch", uploads, *options, env={"PYTHONHASHSEED": "random"})
        return tmp_path / name

    biased = VARIANCE.replace("x.var()", "x.std()")
    correct, incorrect = MEAN + VARIANCE, MEAN + biased
    sources = {"edited": correct, "renamed": incorrect, "removed": MEAN, "unchanged": correct}
    write_files(uploads, {f"{name}/{CHAPTER}": text for name, text in sources.items()})
    run_batch("regraded")
    # The edit keeps the file's inode, size and modification time.
    status = (path := uploads / "edited" / CHAPTER).stat()
    path.write_text(incorrect, "utf-8")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (uploads / "renamed" / CHAPTER).rename(uploads / "renamed/homework.py")
    (uploads / "removed").rename(uploads / "added")
    regraded, fresh = run_batch("regraded"), run_batch("fresh")
    scores = read_scores(regraded)
    assert scores == read_scores(fresh)
    assert scores["edited"] == scores["renamed"] < scores["unchanged"]
    assert read_reports(regraded) == read_reports(fresh)


def test_compiled_templates_cause_no_regrade(tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "__file__", str(tmp_path / "batch/versions.py"))
    digests = []
    for name in ("a.py", "reports/__pycache__/template.cache", "reports/template.html"):
        write_files(tmp_path, {name: "text"})
        digests.append(versions.collect_versions(load_course(TINY), [])["grader"])
    assert digests[0] == digests[1] != digests[2]


def test_zip_keeps_only_current_entries(tmp_path):
    path, sources = tmp_path / "feedback.zip", {"comments.txt": b"old"}
    for name in ("a", "张三/b", "c"):
        sources[name] = tmp_path / name[-1]
        sources[name].write_text(name * 1000, "utf-8")
    path.write_text("not a zip file")
    write_zip(path, sources, 2)
    del sources["a"]
    (tmp_path / "c").write_text("new")
    write_zip(path, sources | {"comments.txt": b"new"}, 2)
    assert read_zip(path) == {
        "comments.txt": b"new",
        "张三/b": "张三/b".encode() * 1000,
        "c": b"new",
    }
    assert path.read_bytes().count(b"PK\3\4") == 3


@pytest.mark.parametrize("has_hard_links", [True, False])
@pytest.mark.parametrize("saves_by_rename", [True, False])
@pytest.mark.parametrize("step", ["rename", "link"])
def test_save_during_replacement_is_kept(
    tmp_path, monkeypatch, step, saves_by_rename, has_hard_links
):
    path = tmp_path / "gradebook.csv"
    path.write_bytes(b"imported")

    def refuse_link(*_):
        raise PermissionError

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse_link)
    original = getattr(os, step)

    def save_and_continue(*arguments):
        monkeypatch.setattr(os, step, original)
        saved = tmp_path / "saved" if saves_by_rename else path
        saved.write_bytes(b"edited")
        saved.replace(path)
        return original(*arguments)

    monkeypatch.setattr(os, step, save_and_continue)
    assert not replace_if_unchanged(tmp_path, path, b"imported", b"computed")
    assert path.read_bytes() == b"edited"
    assert replace_if_unchanged(tmp_path, path, b"edited", b"merged")
    assert [p.read_bytes() for p in tmp_path.rglob("*") if p.is_file()] == [b"merged"]


def test_batch_language_does_not_reach_other_threads():
    languages = []
    with use_language(TINY, "zh"):
        thread = threading.Thread(target=lambda: languages.append(get_language()))
        thread.start()
        thread.join()
        languages.append(get_language())
    assert [*languages, get_language()] == ["en", "zh", "en"]
