"""Every change with its author, and undo."""

from collections.abc import Iterator
from itertools import islice

from flask import Blueprint, request, url_for

from grader.decisions.records import Decision
from grader.errors import InputError
from grader.i18n import tr
from grader.marking.kinds import COMMENT, CREDIT, MARK
from grader.review.context import (
    ACTIONS_NAMESPACE,
    SOURCE,
    Context,
    Reply,
    abort_not_found,
    get_context,
    render_page,
)
from grader.review.descriptions import describe_decision

blueprint = Blueprint("history", __name__)
_PAGE_SIZE = 100
Action = list[Decision]  # the decisions that one request recorded, oldest first


def _iter_actions(context: Context, last_revision: int) -> Iterator[Action]:
    """Yield the actions that end at or before `last_revision`, latest first."""
    ranges = context.store.read_state(ACTIONS_NAMESPACE, int)
    first_revisions = {last: int(first) for first, last in ranges.items()}
    revision = min(last_revision, context.revision)
    while revision > 0:
        first_revision = first_revisions.get(revision, revision)
        yield context.index.log[first_revision - 1 : revision]
        revision = first_revision - 1


def _build_url(context: Context, decision: Decision) -> str | None:
    """Return the page that shows `decision`, if it concerns a student's question or exercise."""
    entry = context.snapshot.find_entry(decision.student)
    if not entry or decision.kind not in (MARK.name, CREDIT.name, COMMENT.name):
        return None
    subject = decision.subject
    if decision.kind == COMMENT.name:
        # A removal has no value, so the subject comes from the comment that it removed.
        is_removal = decision.value is None and decision.previous_revision
        original = context.index.log[decision.previous_revision - 1] if is_removal else decision
        subject = (original.value or {}).get("subject", "")
    if subject in context.index.rubrics:
        return url_for("questions.show_submission", question=subject, handle=entry.handle)
    if subject in entry.row.exercises:
        return url_for("exercises.show_code", exercise=subject, handle=entry.handle)
    return None


@blueprint.get("/history")
def show_history() -> str:
    context = get_context()
    actions = _iter_actions(context, request.args.get("until", context.revision, type=int))
    entry = context.require_entry(request.args["student"]) if "student" in request.args else None
    if entry:
        own = (d for d in reversed(context.index.log) if d.student == entry.row.student)
        actions = ([decision] for decision in own)
    rows = [
        (action, describe_decision(context, action[-1]), _build_url(context, action[-1]))
        for action in islice(actions, None if entry else _PAGE_SIZE)
    ]
    return render_page("history.html", rows=rows, entry=entry)


@blueprint.post("/undo")
def undo_action() -> Reply:
    """Undo the revisions `first` to `last`, or else the marker's latest action."""
    context = get_context()
    if "last" in request.form:
        first, last = (request.form.get(name, 0, type=int) for name in ("first", "last"))
        if not 0 < first <= last <= context.revision:
            abort_not_found()
        action = context.index.log[first - 1 : last]
    else:
        action = _find_latest_action(context)
    with context.record_action():
        for decision in reversed(action):
            context.store.undo_decision(decision.revision, context.marker.name, SOURCE)
    reply = {"message": tr("Undone: {change}", change=describe_decision(context, action[-1]))}
    is_group_credit = action[-1].kind == CREDIT.name and len(action) > 1
    if (
        "last" not in request.form
        and not is_group_credit
        and (url := _build_url(context, action[-1]))
    ):
        reply["location"] = url
    return reply


def _find_latest_action(context: Context) -> Action:
    for action in _iter_actions(context, context.revision):
        last = action[-1]
        is_own = (last.author, last.source) == (context.marker.name, SOURCE)
        is_undone = last.revision in context.index.undone_revisions
        if is_own and not last.undone_revision and not is_undone:
            return action
    raise InputError(tr("You have no change to undo."))
