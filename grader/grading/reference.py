"""The reference's run of each case, which distinguishes a broken case from a wrong answer."""

from dataclasses import replace

from grader.cases.collection import Case
from grader.cases.local import connect_reference
from grader.course.config import Course
from grader.errors import InternalError
from grader.grading.detail import describe_failure
from grader.grading.runner import CaseRun, run_case
from grader.messages import build_message


class ReferenceRuns:
    def __init__(self, course: Course) -> None:
        self.course, self._connection = course, connect_reference(course)
        self._runs: dict[Case, CaseRun] = {}

    def get_run(self, case: Case) -> CaseRun:
        if case not in self._runs:
            self._runs[case] = run_case(case, self.course, self._connection)
        return self._runs[case]

    def attribute_failure(self, case: Case, run: CaseRun) -> CaseRun:
        """Return `run`, as a grader error or a skip if the reference does not pass `case`."""
        if run.status in ("passed", "todo", "skipped") or not self.course.has_reference:
            return run
        expected = self.get_run(case)
        if expected.status == "passed":
            return run
        if expected.status == "skipped":
            return expected
        message = build_message("case.reference_fails", cause=describe_failure(expected))
        return replace(run, status="grader_error", error=InternalError(message))
