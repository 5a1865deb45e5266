"""`make docs`: generate course.md and the README's screenshots."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from grader.cases.collection import Case, collect_cases
from grader.course.config import Course, load_course
from grader.course.names import select
from grader.reports.summary import format_points

DOCS = Path(__file__).resolve().parent
INTRODUCTION = """\
# The course

{chapters} chapters, {exercises} exercises, {cases:,} cases. `make docs` writes this page.

Sections and homework follow two sets of lecture notes, from which the course takes facts and data:
[PRMLNote](https://github.com/Aye10032/PRMLNote) (`ch` numbers) and
[BigData_MachineLearning](https://github.com/qw2261/BigData_MachineLearning) (`bd` numbers).
Where the notes are wrong, the docstring says so. The real data sets have their
[credits](../tests/public/data/README.md).
"""
REVIEW_KEYS = (
    "nzcCheck the divisor of the covariance.\nnznznznzn34cShow why the boundary is linear.\n"
)
SWAPPED_MEANS = "w = np.linalg.solve(shared, m1 - m2)", "w = np.linalg.solve(shared, m2 - m1)"


def render_course_page(course: Course, cases: list[Case]) -> str:
    counts = {"chapters": len(course.chapters), "exercises": len(course.exercises)}
    lines = [INTRODUCTION.format(**counts, cases=len(cases))]
    for chapter in course.chapters:
        total = format_points(sum(exercise.points for exercise in chapter.exercises))
        lines += [f"## {chapter.title}", "", f"`{chapter.id}`, {total} points.", ""]
        lines += ["| Exercise | Points | Notes | Homework |", "|---|---|---|---|"]
        for exercise in chapter.exercises:
            homework_ids = [case.homework for case in cases if case.exercise == exercise.name]
            homework = {h for ids in homework_ids for h in ([ids] if isinstance(ids, str) else ids)}
            notes = re.search(r"^ +Notes: (.+(?:\n +\S.*)*)", exercise.stub, re.M)
            section = " ".join(re.split(r'The notes|"""|>>>', notes[1])[0].split()) if notes else ""
            cells = [f"`{exercise.name}`", format_points(exercise.points), section]
            lines.append(f"| {' | '.join(cells)} | {', '.join(sorted(homework))} |")
        lines.append("")
    return "\n".join(lines)


def generate_course_page() -> str:
    course = load_course(DOCS.parent)
    with collect_cases(course, select(course), True) as cases:
        return render_course_page(course, cases)


def capture_screenshot() -> None:
    from playwright.sync_api import sync_playwright

    reference = (DOCS.parent / "reference" / "ch02_bayes.py").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        source_path = Path(directory, "ch02_bayes.py")
        source_path.write_text(reference.replace(*SWAPPED_MEANS), encoding="utf-8")
        options = ["--only=gaussian_mle", "--only=linear_boundary", "--student=2023001"]
        command = [sys.executable, "-m", "grader", "grade", str(source_path), "--out", directory]
        subprocess.run([*command, *options], cwd=DOCS.parent, check=True, capture_output=True)
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])
        page = browser.new_page(viewport={"width": 860, "height": 1160})
        page.goto(Path(directory, "feedback.html").as_uri())
        page.screenshot(path=DOCS / "feedback.png")


def capture_review_screenshot() -> None:
    """Mark a few of the demo's submissions by keyboard, and capture the last one."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        demo = [DOCS.parent / "benchmarks/demo.py", "--students=24", "--out", directory]
        subprocess.run([sys.executable, *demo], check=True, capture_output=True)
        options = [Path(directory, "results"), "--port=0", "--marker=marker1"]
        command = [sys.executable, "-m", "grader", "review", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(line.strip() for line in server.stdout if "?token=" in line)
                chromium = shutil.which("chromium")
                browser = playwright.chromium.launch(
                    executable_path=chromium, args=["--no-sandbox"]
                )
                page = browser.new_page(viewport={"width": 1200, "height": 800})
                page.goto(link)
                page.keyboard.type(REVIEW_KEYS)
                expect(page.locator("body")).to_have_attribute("aria-busy", "false")
                expect(page.locator("img.page")).to_have_js_property("naturalWidth", 1600)
                page.screenshot(path=DOCS / "review.png")
            finally:
                server.terminate()
                server.communicate()


if __name__ == "__main__":
    (DOCS / "course.md").write_text(generate_course_page(), encoding="utf-8")
    capture_screenshot()
    capture_review_screenshot()
