"""Put the final mark, and each step to it, at the top of a student's feedback page."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from math import fsum
from pathlib import Path

import msgspec
from markupsafe import Markup

from grader.batch.marked_rows import list_stale_subjects
from grader.batch.output import remove_pages
from grader.batch.store import Batch, GradebookRow
from grader.course.translation import load_translator
from grader.files import write_atomic
from grader.marking.marks import StudentMarks
from grader.reports.html import get_environment
from grader.tables.io import normalize_id

_TEMPLATES = Path(__file__).parent / "templates"
# The stored result has no figures, so the page is edited rather than rendered again.
_SCORE_REGION = re.compile(r"(?<=<!--score-->).*?(?=<!--/score-->)", re.S)
_PageState = tuple[str, int]  # the digest of the section, and the page's modification time


def write_student_pages(batch: Batch, marks: Mapping[str, StudentMarks], has_pages: bool) -> None:
    """Rewrite only the pages whose section has changed, or that a regrade has replaced."""
    paths = batch.paths
    old_states: dict[str, _PageState] = {}
    with suppress(FileNotFoundError, msgspec.DecodeError):
        old_states = msgspec.json.decode(paths.page_states.read_bytes(), type=dict[str, _PageState])
    rows = [row for row in batch.record.rows if has_pages and _has_page(row)]
    translate, states = load_translator().translate, {}
    # After an interruption, a section may be missing from `old_states`.
    is_interrupted = paths.page_update_marker.exists()
    write_atomic(paths.page_update_marker, b"")
    for row in rows:
        path, name = paths.locate_student(row.student).feedback, row.directory_name
        student_marks = marks.get(normalize_id(row.student), StudentMarks())
        if row.has_result and not path.exists():
            continue
        if _is_autograded_only(batch, row, student_marks):
            may_have_section = name in old_states or is_interrupted
            if not may_have_section or b'id="final-mark"' not in path.read_bytes():
                continue
        environment = get_environment(_TEMPLATES)
        section = environment.get_template("final_mark.html").render(
            record=batch.record,
            row=row,
            marks=student_marks,
            stale=list_stale_subjects(row, student_marks),
            code_score=_compute_code_score(batch, row),
            translate=translate,
        )
        title = translate(batch.record.course)
        digest = hashlib.sha256(ascii((section, title, row.has_result)).encode()).hexdigest()[:16]
        if not path.exists() or old_states.get(name) != (digest, path.stat().st_mtime_ns):
            if row.has_result:
                page = _replace_score_region(path.read_text("utf-8", "replace"), section)
            else:
                template = environment.get_template("mark_page.html")
                page = template.render(title=title, row=row, section=Markup(section))
            write_atomic(path, page)
        states[name] = digest, path.stat().st_mtime_ns
    if states or paths.page_states.exists():
        write_atomic(paths.page_states, msgspec.json.encode(states))
    paths.page_update_marker.unlink()
    current_names = {row.directory_name for row in rows}
    current_names |= {row.directory_name for row in batch.record.rows if row.has_result}
    for directory in paths.students.glob("*/"):
        if directory.name not in current_names:
            remove_pages([directory / "feedback.html"])
            with suppress(OSError):
                directory.rmdir()


def _has_page(row: GradebookRow) -> bool:
    return row.has_result or row.status in ("graded", "pending", "unreadable")


def _is_autograded_only(batch: Batch, row: GradebookRow, marks: StudentMarks) -> bool:
    """Whether the page that grading wrote already shows the final mark."""
    has_steps = any(change.label for change in row.changes) or batch.record.questions
    is_unchanged = row.status in ("graded", "grader_error") and marks == StudentMarks()
    return row.has_result and is_unchanged and not has_steps


def _compute_code_score(batch: Batch, row: GradebookRow) -> tuple[float, float] | None:
    """Return the points for code, without dropped cases, and their maximum."""
    if row.raw_score is None or not batch.record.exercises:
        return None
    required = [question for question in batch.record.questions if not question.is_optional]
    written = fsum(row.written.get(question.name, 0) for question in required)
    dropped = fsum(change.points for change in row.changes if not change.label)
    max_score = batch.record.max_score - fsum(question.points for question in required)
    return round(row.raw_score - written + dropped, 6) + 0.0, round(max_score, 6)


def _replace_score_region(page: str, section: str) -> str:
    if not _SCORE_REGION.search(page):  # version 1 wrote no markers
        page = re.sub(r"(?s)<h1>.*?</progress>", r"<!--score-->\g<0><!--/score-->", page, count=1)
        style = get_environment().globals["style"]  # its style sheet lacks the section's rules
        page = page.replace("</style>", f"{style}</style>", 1)
    return _SCORE_REGION.sub(lambda _: section, page, count=1)
