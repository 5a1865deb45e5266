"""Similarity detection flags copies and does not flag independent solutions."""

import random
import re
from pathlib import Path

import pytest

from grader.batch.overview import build_similarity_report, write_overview
from grader.batch.store import Batch, BatchRecord, GradebookRow, load_batch
from grader.course.config import load_course
from grader.submission.find import SourceFile, Submission

ROOT = Path(__file__).parents[2]
CHAPTER = "ch02_bayes"
STYLES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "benchmarks" / "styles" / CHAPTER).glob("*.py"))
}
COURSE = load_course(ROOT)
REFERENCE = COURSE.read_reference(CHAPTER)


@pytest.fixture
def demo_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import demo

    return demo


def build_batch(root, submissions, chapters=(CHAPTER,)):
    """Build an ungraded batch with only the fields that the similarity search reads."""
    exercises = [e.name for e in COURSE.exercises if e.chapter in chapters]
    batch = Batch(root, BatchRecord(course=COURSE.title, names=[], exercises=exercises))
    for student, code in submissions.items():
        texts = code if isinstance(code, dict) else {CHAPTER: code}
        files = {module: SourceFile(f"{module}.py", text) for module, text in texts.items()}
        row = GradebookRow(
            student, "", "graded", origin=student, checksum=Submission(files).checksum
        )
        for module, file in files.items():
            row.files[module] = file.path
            batch.get_source_path(row, module).parent.mkdir(parents=True, exist_ok=True)
            batch.get_source_path(row, module).write_text(file.text, encoding="utf-8")
        batch.record.rows.append(row)
    return batch


def build_report(batch, *earlier):
    return build_similarity_report(batch, COURSE, earlier, process_count=1)


def list_cluster_members(batch, *earlier):
    return sorted(
        [batch.record.rows[index].student for index in cluster.row_indices] + cluster.source_labels
        for cluster in build_report(batch, *earlier).clusters
    )


def extract_function(text, name):
    return re.search(rf"^def {name}\(.*?(?=^def |\Z)", text, re.S | re.M)[0]


def test_demo_class_reports_exactly_the_plagiarised_submissions(run_grader, demo_module, tmp_path):
    copiers_by_source = demo_module.write_demo_inputs(tmp_path, 90, seed=0)
    options = "--only", "02", "--roster", "roster.csv", "--course", ROOT, "--scores-only"
    run_grader("batch", "download.zip", "--out", "results", *options, cwd=tmp_path)
    batch, last_year = load_batch(tmp_path / "results"), tmp_path / "last-year.zip"
    assert len(copiers_by_source["a solution passed round"]) == 30
    assert list_cluster_members(batch, last_year) == sorted(
        [
            copiers_by_source["a solution passed round"],
            copiers_by_source["a friend's solution"],
            [*copiers_by_source["last year's solution"], str(last_year / "2026017")],
            [*copiers_by_source["the reference"], "the reference"],
        ]
    )
    copiers = {student for students in copiers_by_source.values() for student in students}
    assert {row.score for row in batch.record.rows if row.student in copiers} == {21}
    generated = {student.id: student for student in demo_module.generate_class(90)}
    for row in batch.record.rows[7:]:
        if row.student not in copiers:
            failed = {e.id for e in batch.read_result(row).exercises if e.status != "passed"}
            assert failed >= {*generated[row.student].mistakes, *generated[row.student].todo}
            assert generated[row.student].mistakes or generated[row.student].todo or not failed

    write_overview(batch, COURSE, [tmp_path / "roster.csv"])
    page = (batch.root / "index.html").read_text(encoding="utf-8")
    links = re.findall(r'href="(similar/[^"]+)"', page)
    assert len(links) == 29 + 1 + 1 and all((batch.root / link).exists() for link in links)
    assert "Not compared" in page and batch.record.notices[-1].kind == "earlier"


def test_copy_of_the_reference_is_shown_as_complete(tmp_path):
    [cluster] = build_report(build_batch(tmp_path, {"ann": REFERENCE})).clusters
    assert cluster.pairs[0].match.fraction == 1


def test_independent_solutions_and_stubs_are_not_flagged(tmp_path):
    stub = COURSE.get_chapter(CHAPTER).stub
    documented = {name: f"{stub}\n\n{text}" for name, text in STYLES.items()}
    assert (
        list_cluster_members(build_batch(tmp_path, documented | {"idle": stub, "idle too": stub}))
        == []
    )


def test_second_solutions_do_not_match_the_reference(tmp_path):
    paths = (ROOT / "tests" / "course" / "second").glob("ch*.py")
    second = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    copied = {chapter: COURSE.read_reference(chapter) for chapter in second}
    batch = build_batch(tmp_path, {"second": second, "copier": copied}, second)
    assert second and list_cluster_members(batch) == [["copier", "the reference"]] * len(second)


@pytest.mark.parametrize("seed, style", list(enumerate(STYLES)))
def test_disguised_copy_is_detected(demo_module, tmp_path, seed, style):
    copy = demo_module.disguise_source(STYLES[style], random.Random(seed)).replace("np.", "numpy.")
    (cluster,) = build_report(build_batch(tmp_path, STYLES | {"copy": copy})).clusters
    (pair,) = cluster.pairs
    assert (pair.first.label, pair.second.label) == ("copy", style) and pair.match.fraction > 0.9


def test_partial_copy_is_detected_in_helper_module_despite_syntax_error(tmp_path):
    copied_names = "quadratic_discriminants", "linear_boundary", "gaussian_naive_bayes"
    source = STYLES["einsum"] + "\ndef broken(:\n"
    source += "".join(
        f"\ndef {name}(*a):\n    return tools.my_{name}(*a)\n" for name in copied_names
    )
    tools = "".join(
        extract_function(STYLES["loops"], name).replace("def ", "def my_") for name in copied_names
    )
    (cluster,) = build_report(
        build_batch(tmp_path, STYLES | {"einsum": {CHAPTER: source, "tools": tools}})
    ).clusters
    assert [pair.match.exercises for pair in cluster.pairs] == [copied_names]


def test_common_code_is_discounted(tmp_path):
    lecture_names = "quadratic_discriminants", "linear_boundary", "gaussian_naive_bayes"
    lecture = "\n" + "".join(extract_function(STYLES["loops"], name) for name in lecture_names)
    others = {name: text for name, text in STYLES.items() if name != "loops"}
    assert (
        list_cluster_members(
            build_batch(tmp_path, {name: text + lecture for name, text in others.items()})
        )
        == []
    )
    copies = {name: others[name] + lecture for name in ("einsum", "library")}
    assert list_cluster_members(build_batch(tmp_path, others | copies)) == [["einsum", "library"]]


def test_reference_copies_are_detected_in_a_majority(tmp_path):
    leaked = {f"{i:02}": f"# {i}\n{REFERENCE}" for i in range(12)}
    batch = build_batch(tmp_path, leaked | {"own": STYLES["loops"]})
    assert list_cluster_members(batch) == [[*leaked, "the reference"]]


def test_majority_solution_produces_a_note(tmp_path):
    report = build_report(
        build_batch(tmp_path, {str(i): f"# {i}\n{STYLES['plain']}" for i in range(12)})
    )
    assert not report.clusters and "Most of the class shares 100%" in report.notes[0]


def test_short_functions_do_not_match_the_reference(tmp_path):
    short = "bayes_posterior", "likelihood_ratio_rule", "min_risk_decision", "gaussian_mle"
    text = "".join(extract_function(REFERENCE, name).partition("@exercise")[0] for name in short)
    batch = build_batch(tmp_path, {"brief": text})
    batch.record.exercises = list(short)
    assert list_cluster_members(batch) == []


def test_shared_team_upload_is_not_flagged(tmp_path):
    batch = build_batch(tmp_path, {"a": STYLES["plain"], "b": STYLES["plain"]})
    assert list_cluster_members(batch) == [["a", "b"]]
    batch.record.rows[1].origin = "a"
    assert list_cluster_members(batch) == []


def test_rerun_reads_only_changed_code_and_removes_stale_pages(tmp_path):
    batch = build_batch(tmp_path, STYLES | {"copy": STYLES["plain"]})
    assert list_cluster_members(batch) == [["plain", "copy"]]
    (tmp_path / "similar" / "notes.html").write_text("mine")
    batch = build_batch(tmp_path, STYLES | {"copy": STYLES["loops"] + "# changed"})
    batch.get_source_path(batch.record.rows[0], CHAPTER).unlink()
    assert list_cluster_members(batch) == [["loops", "copy"]]
    assert len(list(tmp_path.glob("similar/*.html"))) == 2
    assert (tmp_path / "similar" / "notes.html").read_text() == "mine"


@pytest.mark.parametrize("depth", [400, 2500, 50_000])
def test_malformed_and_deeply_nested_code_is_tolerated(tmp_path, depth):
    deep = STYLES["plain"] + "\ndef gaussian_mle(X):\n    return " + "+".join(["X"] * depth)
    malformed = {
        "deep": deep,
        "binary": "\0\1def (",
        "empty": "",
        "alias": "gaussian_mle = gaussian_mle",
    }
    assert list_cluster_members(build_batch(tmp_path, malformed | {"plain": STYLES["plain"]})) == [
        ["deep", "plain"]
    ]


def test_pair_page_shows_escaped_code_side_by_side(browser, tmp_path):
    comment = "# </pre><img src=x onerror=alert(1)>"
    copy = STYLES["loops"].replace("total = 0.0", f"total = 0.0  {comment}").replace("total", "z")
    (cluster,) = build_report(build_batch(tmp_path, {"<i>a": STYLES["loops"], "b": copy})).clusters
    page = browser.new_page()
    page.goto((tmp_path / "similar" / cluster.pairs[0].page_name).as_uri())
    assert page.locator("h1 span").all_inner_texts() == ["b", "<i>a"]
    left, right = (page.locator("pre").nth(side) for side in (0, 1))
    assert comment in left.inner_text() and not page.locator("img").count()
    assert "z += likelihoods" in "".join(left.locator("mark").all_inner_texts())
    assert "total += likelihoods" in "".join(right.locator("mark").all_inner_texts())
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    page.close()
