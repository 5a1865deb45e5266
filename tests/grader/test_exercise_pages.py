"""The exercise pages, the overview and `hint`, in a handout."""

import json
import shutil
from pathlib import Path

import pytest

from grader.course.config import load_course
from grader.course.notes import read_notes_index
from tests.grader.conftest import TINY, replace_in_file
from tests.grader.releases import (
    CHAPTER,
    CORRECT_SOURCE,
    N_MINUS_ONE,
    STEP_HINTS,
    add_step_hints,
    run_check_py,
)

MARKUP = "</code><script>document.title = 'owned'</script><b id=mine>"
NOTES = '[sections]\n"1.2" = { title = "Averages", url = "https://example.org/1.2" }\n'


def read_page(copy, name):
    return (copy / "build/pages" / name).read_text("utf-8")


def list_page_versions(copy):
    return {path.name: path.stat().st_mtime_ns for path in copy.glob("build/pages/**/*.html")}


@pytest.fixture(scope="module")
def handout(run_grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    course = shutil.copytree(TINY, root / "course")
    add_step_hints(course, STEP_HINTS)
    (course / "reference/hints/ch02_calls.toml").write_text(
        '[twice]\nsteps = ["Pass the first result to the same function."]'
    )
    (course / "reference/notes.toml").write_text(NOTES)
    statement = "It is $x_1 / N$.\n\n    $$" + " + ".join(["x_i"] * 40) + "$$\n\n    Notes: 1.2.3"
    replace_in_file(
        course / "reference/ch01_basics.py", "    >>> mean", f"    {statement}\n\n    >>> mean"
    )
    with (course / "course.toml").open("a") as file:
        file.write('\n[assignments.later]\nexercises = ["mean"]\ndue = 2099-03-01T23:59:00Z\n')
    run_grader("handout", root / "handout", "--only=01", cwd=course)
    return root / "handout"


@pytest.fixture
def copy(handout, tmp_path):
    return shutil.copytree(handout, tmp_path / "copy")


def test_hints_are_revealed_in_order_and_only_if_released(copy):
    assert [path.name for path in copy.glob("hints/*")] == ["ch01_basics.json"]
    first = run_check_py(copy, "hint", "mean").stdout
    assert "Hint 1 of 2" in first and "Average each" in first and "Reduce" not in first
    page = read_page(copy, "ch01_basics/mean.html")
    assert 'id="hint-1"><summary>' in page and "Average each" in page and "Reduce" not in page
    second = run_check_py(copy, "hint", "01").stdout
    assert "Average each" in second and "Reduce" in second and "no more hints" in second
    assert run_check_py(copy, "hint", "mean").stdout == second


def test_check_rewrites_only_changed_pages(copy):
    (copy / CHAPTER).write_text(N_MINUS_ONE)
    assert "pages/index.html" in run_check_py(copy, status=1).stdout
    page = read_page(copy, "ch01_basics/variance.html")
    assert "This is divided by N-1." in page
    assert '<div class="suspect"><code class="number">11</code>' in page
    assert "1 of 2 exercises pass" in read_page(copy, "index.html")
    before = list_page_versions(copy)
    (copy / CHAPTER).write_text(CORRECT_SOURCE)
    assert "pages/ch01_basics/variance.html" in run_check_py(copy, "variance").stdout
    changed = {name for name, time in list_page_versions(copy).items() if time != before[name]}
    assert changed == {"variance.html", "index.html"}
    overview = read_page(copy, "index.html")
    assert "2 of 2 exercises pass" in overview and "due 2099-03-01 23:59" in overview


def test_open_page_reloads_and_keeps_its_position(copy, browser):
    padding = "".join(f"    step = {number}\n" for number in range(60))
    source = f"def mean(X):\n{padding}    raise KeyError({MARKUP!r})\n"
    (copy / CHAPTER).write_text(source)
    run_check_py(copy, "hint", "mean")
    run_check_py(copy, "mean", status=1)
    page, errors, urls = browser.new_page(viewport={"width": 375, "height": 500}), [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: urls.append(request.url))
    page.goto((copy / "build/pages/ch01_basics/mean.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("#mine").count() == 0 and MARKUP in page.inner_text("body")
    assert page.locator(".statement math[display=block]").count() == 1
    assert page.get_by_text("Averages").get_attribute("href") == "https://example.org/1.2"
    page.click("#hint-1 summary")
    page.evaluate("scrollTo(0, 700)")
    (copy / CHAPTER).write_text(f"def mean(X):\n{padding}    return X.mean(axis=0)\n")
    run_check_py(copy, "mean")
    page.wait_for_selector("h1 .status.passed")
    page.wait_for_load_state("load")
    assert page.evaluate("[scrollY, document.querySelector('#hint-1').open]") == [700, True]
    assert errors == [] and all(url.startswith("file:") for url in urls)


def test_classes_and_variables_have_pages(run_grader, tmp_path):
    course = shutil.copytree(Path(__file__).parent / "object_course", tmp_path / "course")
    run_grader("stubs", cwd=course)
    run_grader("hint", "Stack", cwd=course)
    pages = {path.stem: path.read_text("utf-8") for path in course.glob("build/pages/*/*.html")}
    assert pages.keys() == {exercise.name for exercise in load_course(course).exercises}
    assert "def push(self, item):" in pages["Stack"] and "Add <code>item</code>" in pages["Stack"]
    assert "The largest step size" in pages["LEARNING_RATE"]
    assert "0.03125" not in pages["LEARNING_RATE"]


def test_every_notes_line_of_the_bundled_course_has_a_link():
    course = load_course(Path(__file__).parents[2])
    index = read_notes_index(course)
    links = {e.name: index.find_links(e) for e in course.exercises if "Notes:" in e.stub}
    assert [name for name in links if not links[name]] == []
    assert [title[:3] for title, _ in links["svm_dual_objective"]] == ["7.1"]


@pytest.mark.parametrize(
    "table, problem",
    [
        ('[mean]\nsteps = "One step."', "[mean] must be steps"),
        ('[median]\nsteps = ["One step."]', "[median] is not an exercise"),
        ("[mean]\nsteps = ['$\\nosuch{x}$']", "a hint of mean: the formula"),
    ],
)
def test_verify_reports_invalid_hints(run_grader, course, table, problem):
    add_step_hints(course, table)
    assert problem in run_grader("verify", "--only=mean", cwd=course, status=1).stdout


def test_handout_rejects_leaks_in_hints_and_notebooks(run_grader, course, tmp_path):
    reference = (course / "reference/ch01_basics.py").read_text("utf-8")
    lines = reference.splitlines(keepends=True)[-4:]  # the body of `variance`
    quoted = ", then ".join(f"`{line.strip()}`" for line in lines)
    add_step_hints(
        course, STEP_HINTS.partition("[variance]")[0] + f"[variance]\nsteps = ['{quoted}']"
    )
    cell = {"source": [*lines, "# Average each of the $d$ columns separately."]}
    (course / "tests/public/demo.ipynb").write_text(json.dumps({"cells": [cell]}))
    options = {"cwd": course, "status": 2}
    error = run_grader("handout", tmp_path / "out", "--only=variance", **options).stderr
    assert "a hint of variance, or its translation, contains its solution" in error
    assert "demo.ipynb contains a hint of mean" in error
    assert "demo.ipynb contains the code of variance" in error
