"""The part of a result that the gradebook shows."""

import msgspec

from grader.grading.result import Result
from grader.i18n import tr
from grader.reports.summary import describe_timeouts
from grader.reports.translation import translate_result
from grader.submission.model import concerns_staff

_MAX_COMMENT_LENGTH = 400


class GradeSummary(msgspec.Struct):
    """It is saved after a student's reports, so it marks them as complete."""

    key: str
    error: str = ""
    raw_score: float = 0.0
    score: float = 0.0
    max_score: float = 0.0
    exercises: dict[str, float] = {}
    attempted: bool = True
    comment: str = ""
    dropped: list[str] = []
    confinement: str = ""
    timeout_notice: str = ""
    is_provisional: bool = False  # has a timeout that the next run must test again
    is_deferred: bool = False  # a placeholder, until the rest of the class is graded
    file_notes: list[str] = []  # on the choice among files, and on files that were not read


def summarize_result(key: str, result: Result, has_questions: bool) -> GradeSummary:
    """`has_questions` is whether the assignment also has written questions."""
    faulty_names = ", ".join(e.id for e in result.exercises if e.status == "grader_error")
    notes = [note for chapter in result.chapters for note in chapter.notes]
    correct_comment = tr("The code is correct.") if has_questions else tr("All correct.")
    return GradeSummary(
        key=key,
        error=f"A case of {faulty_names} is at fault, not the student." if faulty_names else "",
        raw_score=result.score,
        score=result.score,
        max_score=result.max_score,
        exercises={exercise.id: exercise.score for exercise in result.exercises},
        attempted=any(exercise.status != "todo" for exercise in result.exercises),
        comment=_describe_failures(translate_result(result)) or correct_comment,
        confinement=result.confinement,
        timeout_notice=describe_timeouts(result),
        file_notes=[str(note) for note in notes if concerns_staff(note)],
    )


def _describe_failures(result: Result) -> str:
    """Summarize in one line the diagnosed mistakes, then the other exercises that lost points."""
    failed = [e for e in result.exercises if e.status != "passed" and not e.optional]
    parts = [f"{e.id}: {e.diagnosis}" for e in failed if e.diagnosis]
    if undiagnosed := [e.id for e in failed if not e.diagnosis and e.status != "todo"]:
        parts.append(tr("Lost points: {names}.", names=", ".join(undiagnosed)))
    if unattempted := [e.id for e in failed if e.status == "todo"]:
        parts.append(tr("Not attempted: {names}.", names=", ".join(unattempted)))
    text = " ".join(" ".join(parts).split())
    return text if len(text) <= _MAX_COMMENT_LENGTH else f"{text[:_MAX_COMMENT_LENGTH]}..."
