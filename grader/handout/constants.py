"""Refuse to release an answer that was left in a public constant."""

import ast
from typing import NoReturn

from grader.cases.collection import collect_cases
from grader.cases.outcomes import NotAttempted
from grader.course.config import Course
from grader.course.names import Selection, select
from grader.course.seed import pin_seed
from grader.errors import InputError
from grader.grading.runner import run_case
from grader.messages import Message


class _AbortingConnection:
    """Ends a case at its first use of the solution."""

    def start_case(self) -> None:
        pass

    def send_call(self, *_: object) -> NoReturn:
        raise NotAttempted("")

    def attach_traceback(self, error: BaseException) -> BaseException:
        return error


def reject_exposed_answers(course: Course, selection: Selection) -> None:
    """Raise InputError if a case of a released chapter passes on the chapter's header alone.

    A header is released whole, so the cases of its unreleased exercises count too.
    """
    chapters = [c for c in selection.chapters if _has_definitions(course.get_chapter(c).header)]
    if not chapters:
        return
    course = pin_seed(course, "any")
    with collect_cases(course, select(course, chapters), True) as cases:
        for case in cases:
            error = run_case(case, course, _AbortingConnection()).error
            match error.args if error else ():
                case [Message(code="case.no_call") as message]:
                    raise InputError(f"Nothing was written, because of {case.id}. {message}")


def _has_definitions(header: str) -> bool:
    node_types = ast.Assign | ast.AnnAssign | ast.ClassDef
    return any(isinstance(node, node_types) for node in ast.parse(header).body)
