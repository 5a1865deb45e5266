"""Describe a decision in one line, for the history and for a conflict."""

from datetime import datetime
from typing import Any

import msgspec

from grader.decisions.records import Decision
from grader.i18n import N_, tr
from grader.marking import kinds
from grader.reports.summary import format_points
from grader.review.context import Context
from grader.text import truncate_text

_MAX_LENGTH = 300
_KIND_LABELS = {
    "mark": N_("Mark"),
    "rubric_item": N_("Rubric item"),
    "deductive": N_("Deduct from the maximum"),
    "credit": N_("Credit"),
    "comment": N_("Comment"),
    "saved_comment": N_("Reusable comment"),
    "appeal": N_("Appeal"),
    "lead": N_("Similarity lead"),
    "misconduct": N_("Zero for misconduct"),
    "due": N_("Due time"),
    "received": N_("Submission time"),
    "submission": N_("Upload to grade"),
    "file": N_("File to grade"),
    "dismissal": N_("Notice dismissed"),
}
OUTCOME_LABELS = {
    "open": N_("open"),
    "upheld": N_("upheld"),
    "rejected": N_("rejected"),
    "cleared": N_("cleared"),
    "confirmed": N_("confirmed"),
}


def format_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def describe_decision(context: Context, decision: Decision) -> str:
    entry = context.snapshot.find_entry(decision.student) if decision.student else None
    parts = [tr(_KIND_LABELS.get(decision.kind, decision.kind))]
    if entry:
        parts.append(context.get_label(entry))
    if decision.kind in (kinds.MARK.name, kinds.CREDIT.name, kinds.RUBRIC_ITEM.name):
        parts.append(decision.subject.partition("/")[0])
    if decision.value is None:
        parts.append(tr("removed"))
    elif entry or not (decision.student and context.hides_names):  # it cannot be redacted
        parts += [context.filter_text(entry, text) for text in _describe_value(context, decision)]
    return truncate_text(" · ".join(filter(None, parts)), _MAX_LENGTH)


def _describe_value(context: Context, decision: Decision) -> list[str]:
    value: Any = decision.value
    match decision.kind:
        case kinds.MARK.name if rubric := context.index.rubrics.get(decision.subject):
            mark = decision.decode_value(kinds.MARK)
            score = rubric.compute_score(mark)
            total = tr("unmarked")
            if score is not None:
                total = f"{format_points(score)} / {format_points(rubric.question.points)}"
            return [total, *(item.text for item in rubric.list_items(mark)), mark.comment]
        case kinds.RUBRIC_ITEM.name:
            points = tr("removed") if value.get("is_deleted") else f"{value['points']:+g}"
            return [value["text"], points]
        case kinds.CREDIT.name:
            return [f"{value.get('points', 0):+g}", value.get("comment", "")]
        case kinds.COMMENT.name:
            return [value.get("text", "")]
        case kinds.SAVED_COMMENT.name:
            return [get_saved_text(context, decision)]
        case _ if context.hides_names:  # other values hold file names and free text
            return []
        case kinds.APPEAL.name:
            appeal = decision.decode_value(kinds.APPEAL)
            points = f"{appeal.points:+g}" if appeal.points else ""
            return [tr(OUTCOME_LABELS[appeal.outcome]), points, appeal.response or appeal.request]
        case kinds.LEAD.name:
            return [tr(OUTCOME_LABELS[value["verdict"]]), ", ".join(value["students"])]
        case _ if value is True:
            return [decision.reason]
    return [
        value if isinstance(value, str) else msgspec.json.encode(value).decode(),
        decision.reason,
    ]


def get_saved_text(context: Context, saved: Decision) -> str:
    """Return a reusable comment, which may name the student for whom it was first written."""
    origin = context.snapshot.by_key.get(context.index.comment_origins.get(saved.subject, ""))
    return context.filter_text(origin, saved.value["text"])
