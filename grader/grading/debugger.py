"""Run cases in this process, and stop in pdb at the exception that fails one."""

import pdb
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType

from grader.cases.collection import Case
from grader.cases.local import SubmissionConnection
from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.grading.detail import describe_failure
from grader.grading.runner import CaseRun, run_case
from grader.messages import Message, build_message
from grader.protocol.messages import SourceLocation
from grader.submission.find import Submission
from grader.worker.explanation import list_student_entries


class _RecordingConnection(SubmissionConnection):
    student_traceback: TracebackType | None = None  # of the last exception

    def _inspect_exception(self, error: BaseException) -> None:
        super()._inspect_exception(error)
        traceback = None
        for entry in reversed(list_student_entries(error, self.loader)):
            traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
        self.student_traceback = traceback


class _PostMortem(pdb.Pdb):
    has_quit = False

    def set_quit(self) -> None:
        self.has_quit = True
        super().set_quit()


@dataclass
class Debugger:
    """The state of one `check --debug`, across its chapters."""

    directory: Path  # holds the submission's files
    visited: set[SourceLocation] = field(default_factory=set)  # stop only once at each line
    has_quit: bool = False


class DebugExecutor:
    def __init__(self, submission: Submission, course: Course, debugger: Debugger) -> None:
        self.course, self.debugger = course, debugger
        self.connection = _RecordingConnection(submission, debugger.directory, course)

    def start_exercise(self, exercise: Exercise) -> None:
        self.connection.start_exercise(exercise)

    def run_case(self, case: Case) -> CaseRun:
        self.connection.student_traceback = None
        run = run_case(case, self.course, self.connection)
        traceback = self.connection.student_traceback
        is_new = run.trace and run.trace[-1] not in self.debugger.visited
        if run.status == "error" and traceback and is_new and not self.debugger.has_quit:
            self.debugger.visited.add(run.trace[-1])
            print(build_message("case.debug_stop", title=case.title, error=describe_failure(run)))
            prompt = _PostMortem(nosigint=True)
            prompt.reset()
            prompt.interaction(None, traceback)
            self.debugger.has_quit = prompt.has_quit
        return run

    def get_skipped_statements(self) -> dict[SourceLocation, Message]:
        return dict(self.connection.loader.skipped)

    def close(self) -> None:
        self.connection.loader.reset()
