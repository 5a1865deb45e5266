"""Review the code: credit and comments for a group, or for one student."""

import re
from collections import Counter

from flask import Blueprint, abort, request
from msgspec.structs import replace

from grader.decisions.records import Decision, Key
from grader.i18n import tr
from grader.marking.kinds import CREDIT, Credit
from grader.marking.marks import compute_credit
from grader.review.context import (
    Context,
    Reply,
    abort_not_found,
    get_context,
    paginate_items,
    read_points,
    read_text,
    render_page,
)
from grader.review.groups import Group, load_groups, read_exercises
from grader.review.listings import list_source_files
from grader.review.progress import is_credit_stale
from grader.review.snapshot import Entry
from grader.review.views.comments import build_comment_panel

blueprint = Blueprint("exercises", __name__, url_prefix="/exercises/<exercise>")


def _require_groups(context: Context, exercise: str) -> list[Group]:
    if exercise not in context.snapshot.record.exercises:
        abort_not_found()
    return load_groups(context.snapshot)[exercise]


def _decode_credit(decision: Decision | None) -> Credit | None:
    """Return the credit without its graded score, so that equal ones compare equal."""
    credit = decision and decision.decode_value(CREDIT)
    return replace(credit, graded_score=None) if credit else None


def _find_common_credit(credits: list[Credit | None]) -> Credit | None:
    """Return the credit that most of a group has. Any other one is a student's own."""
    credit, count = Counter(credits).most_common(1)[0]
    return credit if 2 * count > len(credits) else None


def _read_credit(max_score: float) -> Credit | None:
    credit = Credit(read_points(-max_score, max_score, default=0.0), read_text("comment"))
    return credit if credit.points or credit.comment else None


def _record_credit(context: Context, entry: Entry, exercise: str, credit: Credit | None) -> None:
    value = credit and replace(credit, graded_score=entry.row.exercises[exercise])
    context.record_decision(Key(CREDIT, entry.row.student, exercise), value, entry.basis)


@blueprint.get("/")
def show_groups(exercise: str) -> str:
    context = get_context()
    listing, groups = paginate_items(_require_groups(context, exercise), 50), []
    for group in listing.items:
        decisions = [context.index.get_current(CREDIT, e.key, exercise) for e in group.members]
        credits = list(map(_decode_credit, decisions))
        common = _find_common_credit(credits)
        groups.append((group, common, sum(credit not in (None, common) for credit in credits)))
    return render_page("groups.html", exercise=exercise, listing=listing, groups=groups)


@blueprint.post("/groups/<group_id>")
def change_group_credit(exercise: str, group_id: str) -> Reply:
    context = get_context()
    groups = {group.compute_id(exercise): group for group in _require_groups(context, exercise)}
    if group_id not in groups:
        abort(409, tr("A regrade changed this group. Your change was not saved."))
    members, credit = groups[group_id].members, _read_credit(groups[group_id].max_score)
    with context.record_action():
        keys = [Key(CREDIT, entry.row.student, exercise) for entry in members]
        seen = [_decode_credit(context.get_seen_decision(key)) for key in keys]
        common = _find_common_credit(seen)
        targets = [(e, old) for e, old in zip(members, seen, strict=True) if old in (None, common)]
        for entry, old_credit in targets:
            if credit or old_credit:
                _record_credit(context, entry, exercise, credit)
    return {"message": tr("Saved. Students: {count}.", count=len(targets))}


@blueprint.get("/<handle>")
def show_code(exercise: str, handle: str) -> str:
    context = get_context()
    entry, groups = context.require_entry(handle), _require_groups(context, exercise)
    result = read_exercises(context.snapshot, entry).get(exercise) or abort_not_found()
    files = list_source_files(context.service.course, context.snapshot, entry)
    chapters = {e.name: e.chapter for e in context.service.course.exercises}
    files.sort(key=lambda file: file.module != (result.module or chapters.get(exercise)))
    definition = re.compile(rf"(def |class )?\s*{re.escape(exercise)}\s*[(:=]")
    lines = (line for file in files[:1] for line in reversed(file.lines))
    decision = context.index.get_current(CREDIT, entry.key, exercise)
    credit = _decode_credit(decision) or Credit()
    return render_page(
        "code.html",
        exercise=exercise,
        entry=entry,
        queue=[member for group in groups for member in group.members],
        result=result,
        files=files,
        first_line=next((line for line in lines if definition.match(line.text)), None),
        credit=credit,
        decision=decision,
        score=result.score + compute_credit(credit, result.score, result.max_score),
        is_stale=decision and is_credit_stale(entry, decision),
        comment_panel=build_comment_panel(context, entry, exercise),
    )


@blueprint.post("/<handle>")
def change_credit(exercise: str, handle: str) -> Reply:
    context = get_context()
    entry = context.require_entry(handle)
    context.check_upload(entry)
    result = read_exercises(context.snapshot, entry).get(exercise) or abort_not_found()
    if request.form.get("score", type=float) != result.score:
        abort(409, tr("A regrade changed this score. Your change was not saved."))
    _record_credit(context, entry, exercise, _read_credit(result.max_score))
    return {}
