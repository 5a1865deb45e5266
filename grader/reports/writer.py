"""Write the reports of one submission to an output directory."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from grader.course.config import Course
from grader.errors import InputError
from grader.files import write_atomic
from grader.grading.result import CaseResult, Result
from grader.i18n import tr
from grader.reports.scores import encode_scores

if TYPE_CHECKING:
    from grader.reports.html import PageCache
    from grader.reports.images import PanelRenderer

# base.html emits the first marker. Pages that 1.0.0 wrote have only the second, in their footer.
_PAGE_MARKERS = (b'<meta name="generator" content="grader">', b"Checksum of the code")
_MARKERS = {
    "scores.json": (b'"max_score"',),
    "feedback.html": _PAGE_MARKERS,
    "staff/result.json": (b'"checksum"',),
    "staff/feedback.html": _PAGE_MARKERS,
}


def write_reports(
    result: Result,
    directory: Path,
    course: Course,
    *,
    pages: bool = True,
    staff_directory: Path | None = None,
    page_cache: "PageCache | None" = None,
    render_panels: "PanelRenderer | None" = None,
) -> None:
    """Write the student's reports to `directory`, hidden details to `staff_directory`."""
    staff_directory, stored = staff_directory or directory / "staff", _remove_figures(result)
    result_directory = staff_directory if result.with_hidden else directory
    write_atomic(result_directory / "result.json", msgspec.json.encode(stored))
    if pages:
        from grader.reports.html import render_feedback_page

        previous_page = read_previous_page(directory)
        page = render_feedback_page(
            result, course.title, previous_page, page_cache=page_cache, render_panels=render_panels
        )
        write_atomic(directory / "feedback.html", page)
        if result.with_hidden:
            page = render_feedback_page(stored, course.title, for_staff=True, page_cache=page_cache)
            write_atomic(staff_directory / "feedback.html", page)
    write_atomic(directory / "scores.json", encode_scores(result))


def read_previous_page(directory: Path) -> str:
    """Read the existing feedback.html, whose images can be reused."""
    path = directory / "feedback.html"
    return path.read_text("utf-8", "replace") if path.exists() else ""


def is_generated_file(path: Path, markers: tuple[bytes, ...] = _PAGE_MARKERS) -> bool:
    """Whether the grader wrote `path`, which by default is an HTML page."""
    data = path.read_bytes()
    return any(marker in data for marker in markers)


def refuse_foreign_files(directory: Path) -> None:
    """Raise InputError if writing reports would overwrite a file that is not a report."""
    if directory.exists() and not directory.is_dir():
        raise InputError(tr("{directory} is a file. --out needs a directory.", directory=directory))
    for name, markers in _MARKERS.items():
        if (path := directory / name).exists() and not is_generated_file(path, markers):
            raise InputError(
                tr("{path} was not written by the grader. Choose another --out.", path=path)
            )


def _remove_figures(result: Result) -> Result:
    def copy_case(case: CaseResult) -> CaseResult:
        return replace(case, detail=replace(case.detail, figures=())) if case.detail else case

    chapters = []
    for chapter in result.chapters:
        exercises = [replace(e, cases=list(map(copy_case, e.cases))) for e in chapter.exercises]
        chapters.append(replace(chapter, exercises=exercises))
    return replace(result, chapters=chapters)
