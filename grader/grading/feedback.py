"""Convert runs to case results: the details, the figures, and what a student may see of them."""

import zlib
from collections import defaultdict
from dataclasses import replace
from typing import Any, cast

from grader.cases.collection import Case
from grader.grading.answers import decode_answer
from grader.grading.catalogue import MistakeCatalogue
from grader.grading.detail import CallFormatter, describe_failure
from grader.grading.figures import build_figures
from grader.grading.result import CaseResult, CaseStatus, Detail, Line, Panel
from grader.grading.runner import CaseRun
from grader.messages import Message, Text, build_message
from grader.protocol.messages import Trace
from grader.source import locate_cell_line
from grader.submission.model import SourceFile, Submission

Files = dict[str, SourceFile]
_MAX_EXPECTED_LENGTH = 1000


class FeedbackBuilder:
    def __init__(self, catalogue: MistakeCatalogue, with_figures: bool) -> None:
        self.catalogue, self.with_figures = catalogue, with_figures
        self._expected_panels: dict[Case, dict[int, Panel | None]] = defaultdict(dict)

    def build_results(
        self, runs: dict[Case, CaseRun], submission: Submission, detail_bytes: int
    ) -> list[CaseResult]:
        """`runs` are those of one exercise."""
        results, files = [], submission.files
        # One figure of a fault is enough, and each takes longer than grading the exercise.
        has_case_figure = has_heat_map = False
        for case, run in runs.items():
            status = cast(CaseStatus, run.status)
            result = CaseResult(case.id, case.title, case.hidden, status, case.weight)
            results.append(result)
            if status != "passed":
                result.message = _build_student_message(case, run, files)
                result.input_bytes = 0 if case.hidden else run.input_bytes
            if status == "todo" or status == "passed" and not run.output and not run.comparisons:
                continue
            detail = self._build_detail(case, run, submission, detail_bytes)
            is_case_figure = status == "passed" or bool(run.comparisons)
            is_repeat = has_case_figure if is_case_figure else has_heat_map
            if self.with_figures and not case.hidden and not is_repeat:
                detail.figures = build_figures(run, self._expected_panels[case])
                if detail.figures and status != "passed":
                    has_case_figure, has_heat_map = has_case_figure or is_case_figure, True
            if detail.message or detail.output or detail.figures:
                result.detail = detail
        _locate_hidden_exception(results, list(runs.values()), files)
        return results

    def _build_detail(
        self, case: Case, run: CaseRun, submission: Submission, max_bytes: int
    ) -> Detail:
        if run.status == "passed":
            return Detail(output=run.output)
        detail = Detail(
            describe_failure(run), resolve_trace(run.trace, submission.files), run.output
        )
        formatter = CallFormatter(max_bytes)
        detail.call = formatter.format_calls(submission, run.calls)
        detail.answer = formatter.format_answers(run.calls)
        if case.hidden:
            expected_calls = self.catalogue.references.get_run(case).calls[: len(run.calls)]
            detail.expected = formatter.format_answers(expected_calls)
        elif detail.call and not case.open_ended:
            detail.call += self._format_expected(case, run)
        detail.is_truncated = formatter.is_truncated
        return detail

    def _format_expected(self, case: Case, run: CaseRun) -> str:
        """Return the reference's answer to the last call of `run` as a comment, if it is known."""
        call, index = run.calls[-1], len(run.calls) - 1
        if call.handle is not None:  # an object has no literal
            return ""
        expected = self.catalogue.get_reference(call.exercise)(case)
        if expected is None or not expected.passed or index >= len(expected.calls):
            return ""
        # The arguments of a later call may be computed from the student's earlier answers.
        checksums = [zlib.crc32(later.arguments) for later in run.calls[1:]]
        if checksums != expected.argument_checksums[1 : index + 1]:
            return ""
        raised, answer = expected.calls[index]
        text = raised or CallFormatter(_MAX_EXPECTED_LENGTH).format_answers(
            [replace(call, answer=decode_answer(answer), raised=None)]
        )
        if len(text) > _MAX_EXPECTED_LENGTH:
            text = f"{text[:_MAX_EXPECTED_LENGTH]} ..."
        is_unique = raised or call.exercise.same == "close"
        label = Message("case.expected" if is_unique else "case.expected_equivalent")
        return f"\n# {label} {' '.join(text.split())}"


def _locate_hidden_exception(results: list[CaseResult], runs: list[CaseRun], files: Files) -> None:
    """Give one hidden exception's line and fixed advice, if no public case shows a failure.

    Student code chooses the line at which it raises, so each line shown discloses a few bits.
    """
    if any(result.status != "passed" and not result.hidden for result in results):
        return
    for result, run in zip(results, runs, strict=True):
        if run.status == "error" and (trace := resolve_trace(run.trace, files)):
            result.message = _append_location(Message("case.hidden_exception"), trace[-1])
            advice = _get_explanation(describe_failure(run)).get("advice")
            if isinstance(advice, Message) and advice.code.startswith("worker.advice_"):
                fields = {"error": result.message, "advice": Message(advice.code)}
                result.message = build_message("worker.with_advice", **fields)
            return


def _get_explanation(message: Text) -> dict[str, Any]:
    """Return the parts of an explained exception, or {} for any other message."""
    if isinstance(message, Message) and message.code.startswith("worker.with_"):
        return message.parameters
    return {}


def _build_student_message(case: Case, run: CaseRun, files: Files) -> Text:
    if case.hidden or run.status == "grader_error":
        return build_message(f"verdict.{run.status}")  # and nothing of the case's data
    message, trace = describe_failure(run), resolve_trace(run.trace, files)
    if not trace:
        return message
    if isinstance(message, Message) and (parts := _get_explanation(message)):
        return Message(message.code, parts | {"error": _append_location(parts["error"], trace[-1])})
    return _append_location(message, trace[-1])


def _append_location(message: Text, line: Line) -> Message:
    if line.cell:
        return build_message("case.at_cell", message=message, cell=line.cell, line=line.number)
    return build_message("case.at_line", message=message, line=line.number)


def resolve_trace(trace: Trace, files: Files) -> tuple[Line, ...]:
    """Look up a worker's untrusted locations, and drop those that are not in `files`."""
    lines = []
    for module, number in trace:
        source_lines = files[module].text.split("\n") if module in files else []
        if 0 < number <= len(source_lines):
            lines.append(build_line(files[module], number, source_lines[number - 1].strip()[:200]))
    return tuple(lines)


def build_line(file: SourceFile, number: int, code: str) -> Line:
    """Locate line `number` of `file.text` as the student sees it: by cell, in a notebook."""
    cell, number = locate_cell_line(file.cells, number)
    return Line(f"{file.path}[cell {cell}]" if cell else file.path, number, code, cell)
