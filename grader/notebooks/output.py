"""Render the output of a %check or %hint cell, as HTML and as plain text."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.manifest import Exercise
from grader.course.translation import load_translator
from grader.grading.result import Result
from grader.i18n import tr
from grader.messages import Message, Text
from grader.pages import writer
from grader.pages.hints import Hints, format_hints
from grader.pages.stubs import list_sections
from grader.reports import summary
from grader.reports.html import get_environment
from grader.reports.images import create_image_renderer
from grader.reports.translation import translate_result

_TEMPLATES = Path(__file__).parent / "templates"


class Reply(NamedTuple):
    text: str
    html: str = ""
    is_final: bool = True  # if not, the next reply replaces this one


@dataclass
class CheckReport:
    notebook_path: str
    result: Result  # as marking chooses among the attempts
    has_unsaved_cells: bool
    corrected: list[Exercise]
    own_result: Result | None = None  # of the notebook's attempts that were not chosen


def render_report(report: CheckReport) -> Reply:
    result = translate_result(report.result)
    corrected = {
        e.name: list_sections(load_translator(e.chapter).translate_docstrings(e.stub))
        for e in report.corrected
    }
    notes = [note for chapter in result.chapters for note in chapter.notes]
    html = _render_html(
        "check.html",
        report=report,
        result=result,
        own_result=report.own_result and translate_result(report.own_result),
        corrected=corrected,
        notes=[note for note in notes if not _is_routine(note, report.notebook_path)],
        get_image=create_image_renderer({}),
        for_staff=False,
    )
    lines = []
    for exercise in result.exercises:
        score = summary.format_score(exercise.score, exercise.max_score)
        lines.append(f"{exercise.id}  {summary.get_status_label(exercise.status)}  {score}")
        if exercise.status not in ("passed", "todo"):
            lines.append(f"  {summary.get_headline(exercise)}")
        for suspect in exercise.suspect_lines:
            lines.append(
                f"  {suspect.line.path}:{suspect.line.number}: {suspect.line.code.strip()}"
            )
    return Reply("\n".join(lines), html)


def render_hints(name: str, hints: Hints) -> Reply:
    command = f"%hint {name}"
    if not hints.total:
        return Reply(tr("{name} has no step hints.", name=name))
    html = _render_html("hints.html", hints=hints, command=command)
    return Reply(format_hints(name, hints, command), html)


def _is_routine(note: Text, notebook_path: str) -> bool:
    """Whether `note` says only that the notebook was graded instead of an untouched script."""
    if not isinstance(note, Message):
        return False
    is_own = note.code == "submission.only_attempt" and note.parameters["path"] == notebook_path
    return is_own or note.code == "submission.no_other_attempt"


def _render_html(template_name: str, **context: Any) -> str:
    environment = get_environment(_TEMPLATES, writer.TEMPLATES)
    # An output's <style> applies to the whole editor, so the page's rules are nested in a class.
    rules = re.sub(r"^\s*(:root|body) \{", "& {", str(environment.globals["style"]), flags=re.M)
    return environment.get_template(template_name).render(rules=rules, **context)
