"""results.json: for each exercise, one test of its public cases and one of its hidden ones."""

from collections.abc import Sequence
from math import fsum
from typing import Any

import msgspec

from grader.ci.text import sanitize_excerpt
from grader.course.manifest import Exercise
from grader.grading.result import CaseResult, ExerciseResult, Result
from grader.i18n import tr
from grader.reports.summary import list_exercises_to_fix
from grader.reports.translation import translate_result

_TestEntry = dict[str, Any]
_MAX_BYTES = 600_000  # of all the tests' output; Gradescope documents no limit


def _add_regrade_notice(message: str) -> str:
    notice = tr("This score is not your mark: please tell the staff, who can grade it again.")
    return f"{message} {notice}"


def encode_grader_failure(message: str, state: str) -> bytes:
    return encode_document(0, [_add_regrade_notice(message)], state, [])


def encode_results(result: Result, pending: Sequence[Exercise], hidden_visibility: str) -> bytes:
    """`pending` are the exercises not yet run, in case this file is the last to be written."""
    result = translate_result(result)
    limit = min(4000, _MAX_BYTES // 4 // (2 * len(list_exercises_to_fix(result)) or 1))
    tests = [
        _build_test_entry(exercise, hidden, hidden_visibility if hidden else "visible", limit)
        for exercise in result.exercises
        for hidden in (False, True)
        if any(case.hidden == hidden for case in exercise.cases)
    ]
    tests += [{"name": e.name, "status": "failed", "output": tr("Not run.")} for e in pending]
    notes = [str(note) for chapter in result.chapters for note in chapter.notes]
    state = "complete"
    if pending:
        state = "cut_off"
        notes.insert(
            0, _add_regrade_notice(tr("Grading was cut off in {name}.", name=pending[0].name))
        )
    if result.has_grader_error:
        state = "grader_error"
        notes.insert(0, _add_regrade_notice(tr("Some cases are broken, which is a grader error.")))
    return encode_document(result.score, notes, state, tests)


def encode_document(score: float, notes: list[str], state: str, tests: list[_TestEntry]) -> bytes:
    # The default format of the top level would render a student's HTML.
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    document = {
        "score": score,
        "output": sanitize_excerpt("\n".join(notes), 20_000),
        **formats,
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"state": state},
        "tests": tests,
    }
    return msgspec.json.encode(document)


def _build_test_entry(
    exercise: ExerciseResult, hidden: bool, visibility: str, limit: int
) -> _TestEntry:
    cases = [case for case in exercise.cases if case.hidden == hidden]
    failed = [case for case in cases if case.status != "passed"]
    lines = [
        tr("{passed} of {total} cases pass.", passed=len(cases) - len(failed), total=len(cases))
    ]
    if failed and exercise.diagnosis:
        lines.append(tr("Hint: {hint}", hint=exercise.diagnosis))
    lines += dict.fromkeys(map(_describe_failure, failed))
    kind = tr("hidden cases") if hidden else tr("public cases")
    if exercise.optional:
        kind += tr(", optional")
    test: _TestEntry = {
        "name": f"{exercise.id} ({kind})",
        "status": "failed" if failed else "passed",
        "visibility": visibility,
        "output": sanitize_excerpt("\n\n".join(lines), limit),
    }
    if not exercise.optional:  # a test without points is shown for information
        test["score"] = round(fsum(case.score for case in cases), 4)
        test["max_score"] = round(fsum(case.max_score for case in cases), 4)
    return test


def _describe_failure(case: CaseResult) -> str:
    text = f"{case.title}\n  {case.message}"
    if case.detail and not case.hidden and case.status != "grader_error":
        for line in case.detail.trace:
            text += f"\n  {line.path}:{line.number}: {line.code}"
    return text
