"""Apply markers' decisions to a gradebook row."""

from collections.abc import Iterator, Mapping
from math import fsum

from grader.batch.store import Batch, GradebookRow, ScoreAdjustment
from grader.decisions.records import Decision
from grader.i18n import tr
from grader.marking.marks import StudentMarks, compute_credit, is_stale
from grader.marking.rubrics import Rubric
from grader.messages import Message, build_message
from grader.tables.notice import Notice


def apply_marks(batch: Batch, row: GradebookRow, marks: StudentMarks) -> None:
    """Add the written marks and the partial credit. Unmarked work makes `row` pending."""
    questions = batch.record.questions
    for name, resolved in marks.marks.items():
        # Without an upload, a mark that was made on one belongs to that upload's owner.
        is_orphaned = not row.origin and is_stale(resolved.decision, row.upload_checksum)
        if resolved.score is not None and not is_orphaned:
            row.written[name] = resolved.score
    if row.status == "missing" and row.written and not row.has_unmatched_upload:  # on paper
        row.status, row.cause, row.score, row.raw_score = "graded", "", 0.0, 0.0
        row.comment = row.comment if batch.record.exercises else ""
    if row.score is None or row.raw_score is None:
        return
    credits = _list_credits(batch, row, marks)
    required = [question for question in questions if not question.is_optional]
    written = fsum(row.written.get(question.name, 0) for question in required)
    row.changes += credits
    row.raw_score = round(row.raw_score + written, 6)
    row.score = round(row.score + written + fsum(credit.points for credit in credits), 6)
    parts = [f"{credit.points:+g} {credit.reason}." for credit in credits]
    parts += [
        f"{q.name}: {row.written[q.name]:g}/{q.points:g}."
        for q in required
        if q.name in row.written
    ]
    if unmarked := ", ".join(q.name for q in required if q.name not in row.written):
        row.status, row.score, row.cause = "pending", None, f"Not marked yet: {unmarked}."
        parts.append(tr("Not marked yet: {names}.", names=unmarked))
    row.comment = " ".join([row.comment, *parts]).strip()


def _list_credits(batch: Batch, row: GradebookRow, marks: StudentMarks) -> list[ScoreAdjustment]:
    if not marks.credits or not row.has_result:
        return []
    adjustments = []
    for exercise in batch.read_result(row).exercises:
        if exercise.id in marks.credits and not exercise.optional:
            credit = marks.credits[exercise.id][0]
            if points := compute_credit(credit, exercise.score, exercise.max_score):
                label = build_message("step.credit", exercise=exercise.id)
                adjustments.append(ScoreAdjustment(points, f"credit on {exercise.id}", label))
    return adjustments


def apply_misconduct(row: GradebookRow, decision: Decision) -> None:
    """Set the score to zero, whatever else was decided."""
    label = build_step_label("step.misconduct", decision)
    row.changes.append(ScoreAdjustment(0.0 - (row.score or 0.0), "misconduct", label, 0.0))
    row.status, row.score, row.cause, row.comment = "graded", 0.0, "", str(label)
    row.has_misconduct, row.has_unmatched_upload = True, False


def build_step_label(code: str, decision: Decision) -> Message:
    """Return what the student sees of `decision`, which includes no staff-only reason."""
    if decision.is_staff_only or not decision.reason:
        return Message(code)
    return build_message("step.explained", step=Message(code), reason=decision.reason)


def list_stale_subjects(row: GradebookRow, marks: StudentMarks) -> list[str]:
    """Return the questions and exercises that were marked on another upload or another result."""
    checksum = row.upload_checksum
    subjects = [name for name, m in marks.marks.items() if is_stale(m.decision, checksum)]
    for name, (credit, decision) in marks.credits.items():
        is_regraded = credit.graded_score not in (None, row.exercises.get(name))
        if is_stale(decision, checksum) or (is_regraded and credit.points):
            subjects.append(name)
    return subjects


def find_marking_notices(
    row: GradebookRow, marks: StudentMarks, rubrics: Mapping[str, Rubric]
) -> Iterator[Notice]:
    if stale := ", ".join(list_stale_subjects(row, marks)):
        text = f"The upload was replaced or regraded after {stale} was marked. Check the mark."
        yield Notice("stale", row.student, text)
    for name, resolved in marks.marks.items():
        question = rubrics[name].question
        if resolved.score is None and (resolved.mark.points is not None or resolved.mark.items):
            text = (
                f"{name} needs a new mark: its maximum or its rubric no longer allows the old one."
            )
            yield Notice("mark", row.student, text)
        elif resolved.mark.points is None:
            for key in question.retired_items.keys() & set(resolved.mark.items):
                yield Notice(
                    "rubric",
                    name,
                    f"Marks use the item {question.retired_items[key].text!r}, which is no longer "
                    f'in course.toml and keeps its points. If it was reworded, add id = "{key}".',
                )
    for appeal, decision in marks.appeals:
        if appeal.outcome == "open":
            subject = appeal.subject or "the score"
            text = f"An appeal on {subject} is open, recorded by {decision.format_attribution()}."
            yield Notice("appeal", row.student, text)
    for attachment in row.attachments:
        if attachment.error:
            text = f"{attachment.path} is not copied: {attachment.error}"
            yield Notice("attachment", row.student, text)
