"""Output for the GitHub Actions runner: the log, annotations and the job summary."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.ci import markdown
from grader.ci.text import format_workflow_command
from grader.grading.result import Line, Result
from grader.i18n import tr
from grader.reports import summary
from grader.reports.scores import Scores

_MAX_SUMMARY_LENGTH = 200_000  # at four bytes each, well within the limit
_MAX_SUMMARY_BYTES = 2**20  # a longer summary is dropped whole
_MAX_ANNOTATIONS = 10  # of each level, in one step


def append_summary(text: str) -> None:
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        data = f"{text}\n".encode()
        with Path(name).open("ab") as file:
            if file.tell() + len(data) <= _MAX_SUMMARY_BYTES:
                file.write(data)


def append_feedback(scores: Scores, commit: str, page_url: str) -> None:
    append_summary(markdown.render_feedback(scores, _MAX_SUMMARY_LENGTH, commit, page_url))


def report_problem(title: str, cause: object) -> None:
    print(format_workflow_command("error", str(cause), title=title))
    append_summary(markdown.render_problem(title, cause))


@contextmanager
def suspend_workflow_commands() -> Iterator[None]:
    """Make the runner ignore workflow commands in the output, using a random resume token."""
    token, on_github = secrets.token_hex(16), os.environ.get("GITHUB_ACTIONS")
    if on_github:
        print(f"::stop-commands::{token}", flush=True)
    yield
    if on_github:
        print(f"\n::{token}::")


def print_annotations(result: Result) -> None:
    """Annotate the line that raised or timed out, or else the function's first line.

    Suspect lines are notices, so that they do not use up the limit of errors.
    """
    levels = ["error"] * _MAX_ANNOTATIONS + ["warning"] * _MAX_ANNOTATIONS
    for level, exercise in zip(levels, summary.list_exercises_to_fix(result), strict=False):
        detail = summary.list_failed_cases(exercise)[0].detail
        line = detail.trace[-1] if detail and detail.trace else exercise.line
        title = f"{exercise.id}: {summary.get_status_label(exercise.status)}"
        message = str(summary.get_headline(exercise))
        print(format_workflow_command(level, message, **_get_location(line), title=title))
    suspects = [
        (rank, exercise.id, suspect)
        for exercise in result.exercises
        for rank, suspect in enumerate(exercise.suspect_lines)
    ]
    for _, name, suspect in sorted(suspects, key=lambda item: item[0])[:_MAX_ANNOTATIONS]:
        if location := _get_location(suspect.line):
            title = tr("{name}: suspect line", name=name)
            print(format_workflow_command("notice", str(suspect.reason), **location, title=title))


def _get_location(line: Line | None) -> dict[str, object]:
    if line and line.path.endswith(".py"):  # a notebook's line numbers refer to its cells
        return {"file": line.path, "line": line.number}
    return {}
