"""Answer a kernel's %check and %hint requests, which are lines of JSON on standard input.

It reads the student's whole copy as marking does, and keeps the cases collected between requests.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.course.names import select
from grader.errors import InputError, InternalError
from grader.grading.grader import Grader
from grader.grading.result import Result
from grader.grading.session import open_grader
from grader.i18n import tr
from grader.localization.locator import FaultLocator
from grader.notebooks.cells import (
    Cell,
    CellRun,
    apply_runs,
    encode_cells,
    list_bound_names,
    parse_cells,
)
from grader.notebooks.output import CheckReport, Reply, render_hints, render_report
from grader.notebooks.starter import METADATA_KEY, hash_stub
from grader.pages.hints import reveal_next_hint
from grader.pages.writer import update_pages
from grader.reports.images import prepare_renderer
from grader.reports.summary import list_exercises_to_fix
from grader.submission.find import read_workspace
from grader.submission.listing import list_workspace
from grader.submission.model import Submission
from grader.submission.notebook import read_notebook
from grader.text import decode_text


class _Request(msgspec.Struct):
    command: Literal["start", "check", "hint"]
    names: list[str]
    notebook: str
    runs: list[CellRun]


def serve_kernel(course: Course, messages: list[str]) -> None:
    """Serve until standard input closes. `messages` are shown when the kernel starts a session."""
    # Anything else that is printed, as by a case, must not be taken for a reply.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies, ExitStack() as resources:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        server = _Server(course, messages, resources)
        for line in sys.stdin.buffer:
            for reply in server.handle_request(msgspec.convert(json.loads(line), _Request)):
                replies.write(json.dumps(reply._asdict()).encode() + b"\n")
                replies.flush()


class _Server:
    def __init__(self, course: Course, messages: list[str], resources: ExitStack) -> None:
        self.course, self.messages, self.resources = course, messages, resources
        self.exercise_names = {exercise.name for exercise in course.exercises}
        self.grader: Grader | None = None

    def handle_request(self, request: _Request) -> Iterator[Reply]:
        """Yield the replies. Work that the student need not wait for follows the final one."""
        handlers = {
            "start": self._start_session,
            "check": self._check_exercises,
            "hint": self._reveal_hint,
        }
        try:
            yield from handlers[request.command](request)
        except (InputError, InternalError, OSError) as error:
            yield Reply(str(error))

    def _start_session(self, request: _Request) -> Iterator[Reply]:
        cells = self._read_cells(Path(request.notebook))
        if exercises := self._list_exercises(cells):
            self._get_grader(exercises)
        yield Reply("\n".join([*self.messages, tr("Ready: %check NAME and %hint NAME.")]))
        prepare_renderer()
        self._update_pages(None)

    def _reveal_hint(self, request: _Request) -> Iterator[Reply]:
        exercises = select(self.course, request.names).exercises
        if len(exercises) != 1:
            raise InputError(tr("Name one exercise: %hint NAME"))
        yield render_hints(exercises[0].name, reveal_next_hint(self.course, exercises[0]))
        self._update_pages(None)

    def _check_exercises(self, request: _Request) -> Iterator[Reply]:
        saved = self._read_cells(Path(request.notebook))
        cells = apply_runs(saved, request.runs, self.exercise_names)
        exercises = self._list_exercises(cells)
        if request.names:
            exercises = list(select(self.course, request.names).exercises)
        if not exercises:
            raise InputError(tr("Name an exercise: %check NAME"))
        grader, path = self._get_grader(exercises), self._find_listed_path(Path(request.notebook))
        with tempfile.TemporaryDirectory() as directory:
            substitute = Path(directory, "unsaved.ipynb")
            substitute.write_text(encode_cells(cells), "utf-8")
            workspace = read_workspace(self.course, {path: substitute})
        submission = workspace.select_chapters(dict.fromkeys(e.chapter for e in exercises))
        result = grader.grade(submission, "you", exercises)
        report = CheckReport(path, result, cells != saved, _list_corrected(cells, exercises))
        if unchosen := _find_unchosen_attempts(submission, result, exercises, path):
            own = replace(submission, chosen=unchosen)
            report.own_result = grader.grade(
                own, "you", [e for e in exercises if e.name in unchosen]
            )
        results = [graded for graded in (result, report.own_result) if graded]
        if any(map(list_exercises_to_fix, results)):
            yield render_report(report)._replace(is_final=False)
            locator = FaultLocator(grader, self.course.root / "build/check/localization.json")
            for graded in results:
                locator.locate_faults(graded, submission)
        yield render_report(report)
        self._update_pages((result, submission))

    def _update_pages(self, checked: tuple[Result, Submission] | None) -> None:
        with suppress(InputError, OSError):  # the final reply is sent; `check` reports the cause
            update_pages(self.course, checked)

    def _get_grader(self, exercises: list[Exercise]) -> Grader:
        """Collect whole chapters, so that the next exercise needs no new collection."""
        collected = self.grader.selection.chapters if self.grader else []
        chapters = {*collected, *(exercise.chapter for exercise in exercises)}
        if self.grader is None or len(chapters) > len(collected):
            self.resources.close()
            self.grader, selection = None, select(self.course, sorted(chapters))
            opened = open_grader(self.course, selection, hidden=False, confined=False)
            self.grader = self.resources.enter_context(opened)
        return self.grader

    def _list_exercises(self, cells: list[Cell]) -> list[Exercise]:
        names = list_bound_names(cells)
        return [exercise for exercise in self.course.exercises if exercise.name in names]

    def _read_cells(self, notebook: Path) -> list[Cell]:
        if not notebook.is_file():
            template = tr("{path} does not exist. Put this notebook's name in its first cell.")
            raise InputError(template.format(path=notebook))
        text = decode_text(notebook.read_bytes())
        read_notebook(text, notebook.name)  # it names the cause if the file is damaged
        return parse_cells(text)

    def _find_listed_path(self, notebook: Path) -> str:
        for name, path in list_workspace(self.course).paths.items():
            if path.name == notebook.name and path.samefile(notebook):
                return name
        raise InputError(tr("{path} would not be graded. Move it to exercises/.", path=notebook))


def _find_unchosen_attempts(
    submission: Submission, result: Result, exercises: list[Exercise], path: str
) -> dict[str, str]:
    """Map each exercise that is graded from another file to its module in the notebook `path`."""
    chosen = {entry.id: entry.module for entry in result.exercises}
    unchosen = {}
    for exercise in exercises:
        for module in submission.list_attempts(exercise):
            is_own = module in submission.files and submission.files[module].path == path
            if is_own and chosen[exercise.name] not in ("", module):
                unchosen[exercise.name] = module
    return unchosen


def _list_corrected(cells: list[Cell], exercises: list[Exercise]) -> list[Exercise]:
    """Return the `exercises` whose stub has changed since the notebook was written."""
    records = [cell.metadata.get(METADATA_KEY) for cell in cells]
    hashes = {name: value for r in records if isinstance(r, dict) for name, value in r.items()}
    return [e for e in exercises if hashes.get(e.name, hash_stub(e)) != hash_stub(e)]
