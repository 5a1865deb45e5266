"""Extract the commands and examples from the manual, and run them."""

import os
import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import openpyxl
import pytest

from grader.cli import build_parser
from tests.grader import corpus
from tests.grader.releases import run_process

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
NOT_RUN = re.compile(
    r"(make|docker|gh) |.* (watch|review)\b"
)  # slow, needs a service, or never ends
SHELL = 'python() { "$PYTHON" "$@"; }; grader() { python -P -m grader "$@"; }; '

# What the chapter of docs/authoring.md needs besides the examples that the page shows.
BOUNDARY = '''

@exercise(points=2)
def linear_boundary(X1, X2, prior1=0.5) -> tuple[np.ndarray, float]:
    """Return (w, b) for two classes that have the covariance of the first."""
    (first, cov), (second, _) = gaussian_mle(X1), gaussian_mle(X2)
    w = np.linalg.solve(cov, first - second)
    return w, np.log(prior1 / (1 - prior1)) - w @ (first + second) / 2
'''
PUBLIC = """import numpy as np
import pytest

from exercises.ch02_bayes import gaussian_mle, linear_boundary
from grader import expect, plot

@pytest.mark.exercise("gaussian_mle")
@pytest.mark.parametrize("k", [1.1, 2.3])
def test_two_points(k):
    expect.close(gaussian_mle(np.array([[0], [2 * k]])), ([k], [[k * k]]))

@pytest.mark.exercise("linear_boundary")
@pytest.mark.parametrize("order", [1, -1])
def test_squares(order):
    X1 = np.array([[0.0, 0], [2, 0], [2, 2], [0, 2]])[::order]
    X2 = X1 + 4
{figure}
    expect.close(answer, ([-4, -4], 24))

@pytest.mark.exercise("gaussian_mle")
def test_two_features():
    expect.close(gaussian_mle(np.array([[0, 1], [2, 5]])), ([1, 3], [[1, 2], [2, 4]]))

@pytest.mark.exercise("linear_boundary")
def test_unequal_priors():
    X1 = np.array([[0, 1.3], [2, 1.3], [2, 3.3], [0, 3.3]])
    expect.close(linear_boundary(X1, X1 + 4, 0.3), ([-4, -4], 29.2 + np.log(3 / 7)))
"""
HIDDEN = """
from exercises.ch02_bayes import linear_boundary

@pytest.mark.exercise("gaussian_mle")
@pytest.mark.parametrize("n", [3, 4, 5])
def test_few_samples(n):
    test_random_samples(n, 2)

@pytest.mark.exercise("linear_boundary")
@pytest.mark.parametrize("n", range(5, 11))
def test_fresh_classes(n):
    arguments = *case_rng().normal(size=(2, n, 2)), 1 / n
    expect.close(linear_boundary(*arguments), reference.linear_boundary(*arguments))
"""
MISTAKES = """
mistake("gaussian_mle", "Centre the samples.", change={"X - X.mean(axis=0)": "X"})
mistake("linear_boundary", "The sides are swapped.", change={"first - second": "second - first"})
"""
SETTINGS = """title = "Manual"
seed = "a seed for the manual"
assignments.hw1.exercises = ["linear_boundary"]
assignments.hw1.due = 2020-03-01T23:59:00+08:00
assignments.hw2.exercises = ["gaussian_mle"]
assignments.hw3.exercises = ["median"]
"""


def read_text(page):
    return page.read_text(encoding="utf-8")


def read_code_blocks(page, language):
    return [code for tag, code in BLOCK.findall(read_text(page)) if tag == language]


def read_commands(page):
    lines = "".join(read_code_blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line.partition(" #")[0].strip() for line in lines if line.strip()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_options_exist(page):
    for line in read_commands(page):
        if match := re.search(r"(?:^|^docker run .* )grader (.*)", line):
            build_parser().parse_args(shlex.split(match[1]))
    for mention in re.findall(r"`grader ([a-z][^`]*)`", BLOCK.sub("", read_text(page))):
        with pytest.raises(SystemExit, match="^0$"):  # a mention may leave arguments out
            build_parser().parse_args([*shlex.split(mention), "--help"])
    for target in re.findall(r"(?:^|`)make ([a-z]+)(?=`| +[#&A-Z]|$)", read_text(page), re.M):
        assert f"\n{target}:" in read_text(ROOT / "Makefile")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', BLOCK.sub("", read_text(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_text(target).lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


def test_course_page_is_current():
    script = "import runpy; print(runpy.run_path('docs/generate.py')['generate_course_page']())"
    page = run_process(sys.executable, "-X", "utf8", "-c", script, cwd=ROOT).stdout
    assert page == read_text(ROOT / "docs/course.md") + "\n", "Run `make docs`."


def test_class_example_gives_the_documented_stub(run_grader, tmp_path):
    run_grader("init", tmp_path / "course")
    reference, _ = read_code_blocks(ROOT / "docs/objects.md", "python")
    corpus.write_files(tmp_path / "course", {"reference/ch02_stack.py": reference})
    run_grader("stubs", cwd=tmp_path / "course")
    stub = read_text(tmp_path / "course/exercises/ch02_stack.py")
    assert "LEARNING_RATE: float = ..." in stub and "class EmptyError(LookupError)" in stub
    assert "def pop(self) -> int:" in stub and "_items" not in stub


def write_course(run_grader, directory):
    """Write the chapter of docs/authoring.md, and the `grader init` example as chapter 3."""
    run_grader("init", directory)
    for path in list(directory.rglob("*ch01_example.py")):
        path.with_name(path.name.replace("01", "03")).write_text(
            read_text(path).replace("ch01", "ch03")
        )
        path.unlink()
    reference, case, figure, mistakes = read_code_blocks(ROOT / "docs/authoring.md", "python")
    files = {
        "course.toml": SETTINGS + read_code_blocks(ROOT / "docs/marking.md", "toml")[0],
        "reference/ch02_bayes.py": reference + BOUNDARY,
        "reference/mistakes/ch02_bayes.py": mistakes + MISTAKES,
        "tests/public/test_ch02_bayes.py": PUBLIC.format(figure=textwrap.indent(figure, "    ")),
        "tests/hidden/test_ch02_bayes.py": case + HIDDEN,
        "term.toml": read_code_blocks(ROOT / "docs/term.md", "toml")[0],
    }
    corpus.write_files(directory, files)


def write_submissions(directory, source):
    students = ["2023001", "2023017"]
    corpus.write_files(
        directory / "class", {f"{student}/ch02_bayes.py": source for student in students}
    )
    shutil.make_archive(directory / "submissions", "zip", directory / "class")
    for name, header, value in (("roster", "name", "Li Lei"), ("exam", "期末成绩", 80)):
        workbook = openpyxl.Workbook()
        for row in (["id", header], *([student, value] for student in students)):
            workbook.active.append(row)
        workbook.save(directory / f"{name}.xlsx")


def test_commands_and_examples_run(run_grader, tmp_path):
    course, students = tmp_path / "course", tmp_path / "students"
    write_course(run_grader, course)
    solution = read_text(course / "reference/ch02_bayes.py")
    solution = re.sub(r"^(from grader|@exercise).*", "", solution, flags=re.M)
    write_submissions(course, solution.replace("first - second", "second - first"))
    # A student needs the handout, and the term's total needs every batch.
    page_order = {"students.md": 1, "term.md": 2}
    pages = sorted(PAGES, key=lambda page: page_order.get(page.name, 0))
    for line in dict.fromkeys(line for page in pages for line in read_commands(page)):
        if NOT_RUN.match(line):
            continue
        directory = students if line.startswith("python check.py") else course
        if directory == students:
            shutil.copy(max(students.glob("build/*.zip")), students / "release.zip")
            shutil.copy(course / "reference/ch03_example.py", students / "exercises")
            (students / "exercises/ch02_bayes.py").write_text(solution, encoding="utf-8")
        if line.startswith("grader total"):
            run_grader(
                "batch", "submissions.zip", "--only", "hw3", "--out", "results/hw3", cwd=course
            )
        run_process(
            "sh", "-c", SHELL + line, cwd=directory, env=os.environ | {"PYTHON": sys.executable}
        )
    other_pages = [page for page in PAGES if page.name not in ("authoring.md", "objects.md")]
    [api] = [code for page in other_pages for code in read_code_blocks(page, "python")]
    assert run_process(sys.executable, "-c", api, cwd=course).stdout == "4.0 4.0\n"
