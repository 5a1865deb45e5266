"""The attention list: the run's notices, open appeals, stale marks and similarity leads."""

import hashlib
from dataclasses import dataclass

from flask import Blueprint, abort, request

from grader.batch.leads import Lead, load_leads
from grader.batch.policy_decisions import STUDENT_KINDS
from grader.decisions.records import ConflictError, Decision, Key, Kind
from grader.errors import InputError, suggest_names
from grader.i18n import tr
from grader.marking.kinds import APPEAL, CREDIT, LEAD, MARK, MISCONDUCT, LeadVerdict, build_lead_key
from grader.marking.marks import is_stale
from grader.review.context import (
    Context,
    Reply,
    abort_not_found,
    get_context,
    paginate_items,
    read_text,
    render_page,
)
from grader.review.progress import is_credit_stale
from grader.review.snapshot import Entry
from grader.review.views.students import StudentForms, lift_file_choice
from grader.tables.notice import Notice

blueprint = Blueprint("attention", __name__, url_prefix="/attention")
DISMISSAL = Kind("dismissal", bool)  # the subject is the notice's ID
_OWNERLESS_KINDS = "unmatched", "ambiguous"
_LIVE_KINDS = "appeal", "stale", "pending"  # shown from the store, which is newer than the notice


@dataclass(frozen=True)
class _Item:
    kind: str  # "notice", "appeal", "stale" or "lead"
    id: str
    value: Notice | Decision | Lead
    entry: Entry | None = None
    decision: Decision | None = None  # the one that settled the item


def _list_items(context: Context) -> list[_Item]:
    snapshot, index, items = context.snapshot, context.index, []
    assignments = {str(d.value): d for d in index.list_current(STUDENT_KINDS["submission"])}
    for notice in dict.fromkeys(snapshot.record.notices):
        if notice.kind not in _LIVE_KINDS:
            notice_id = hashlib.sha256(ascii(notice).encode()).hexdigest()[:16]
            decision = index.get_current(DISMISSAL, "", notice_id)
            entry = snapshot.find_entry(notice.subject)
            if notice.kind in _OWNERLESS_KINDS:
                decision, entry = assignments.get(notice.subject, decision), None
            items.append(_Item("notice", notice_id, notice, entry, decision))
    for decision in index.list_current(APPEAL):
        if entry := snapshot.find_entry(decision.student):
            verdict = decision if decision.decode_value(APPEAL).outcome != "open" else None
            items.append(_Item("appeal", decision.subject, decision, entry, verdict))
    for decision in (*index.list_current(MARK), *index.list_current(CREDIT)):
        entry = snapshot.find_entry(decision.student)
        is_assigned = decision.subject in (*index.rubrics, *snapshot.record.exercises)
        if entry and is_assigned and decision.value and _needs_confirmation(entry, decision):
            items.append(_Item("stale", str(decision.revision), decision, entry))
    for lead in load_leads(snapshot.batch.paths):
        subject = build_lead_key(lead.chapter, lead.students).subject
        items.append(_Item("lead", subject, lead, None, index.get_current(LEAD, "", subject)))
    return items


def _needs_confirmation(entry: Entry, decision: Decision) -> bool:
    if decision.kind == CREDIT.name:
        return is_credit_stale(entry, decision)
    return is_stale(decision, entry.basis)


def count_open_items(context: Context) -> int:
    return sum(not item.decision for item in _list_items(context))


def _require_item(context: Context, kind: str) -> _Item:
    context.require_names()
    items = {item.id: item for item in _list_items(context) if item.kind == kind}
    if request.form["item"] not in items:
        abort(409, tr("A regrade changed this item. Your change was not saved."))
    return items[request.form["item"]]


@blueprint.get("/")
def show_attention_list() -> str:
    context = get_context()
    context.require_names()
    items, is_settled = _list_items(context), "settled" in request.args
    return render_page(
        "attention.html",
        listing=paginate_items([item for item in items if bool(item.decision) == is_settled], 50),
        is_settled=is_settled,
        appeal_kind=APPEAL,
        open_count=sum(not item.decision for item in items),
        settled_count=sum(bool(item.decision) for item in items),
        forms=StudentForms(context),
        misconduct={d.student: d for d in context.index.list_current(MISCONDUCT)},
    )


@blueprint.post("/dismiss")
def dismiss_notice() -> Reply:
    context = get_context()
    item = _require_item(context, "notice")
    value = None if "restore" in request.form else True
    reason = item.value.subject if isinstance(item.value, Notice) else ""
    context.record_decision(Key(DISMISSAL, "", item.id), value, reason=reason)
    return {}


@blueprint.post("/owner")
def assign_upload() -> Reply:
    context = get_context()
    item, student = _require_item(context, "notice"), read_text("student", is_required=True)
    if not isinstance(item.value, Notice) or item.value.kind not in _OWNERLESS_KINDS:
        abort_not_found()
    label, entry = item.value.subject, context.snapshot.find_entry(student)
    if not entry and context.snapshot.run.intake.roster:
        hint = suggest_names(student, (e.row.student for e in context.snapshot.entries))
        raise InputError(tr("{student} is not on the roster.", student=student) + hint)
    if entry and entry.row.origin and "replace" not in request.form:
        text = tr(
            "{student} already has the upload {label}.", student=student, label=entry.row.origin
        )
        raise InputError(text)
    student, kind = entry.row.student if entry else student, STUDENT_KINDS["submission"]
    with context.record_action():
        for other in context.store.list_current(kind):
            if other.value == label:  # another marker assigned it first
                raise ConflictError(0, other)
        lift_file_choice(context, student, label)
        context.record_decision(Key(kind, student), label)
    return {"message": tr("Saved. The batch is being regraded.")}


@blueprint.post("/lead/<any(cleared, confirmed):verdict>")
def decide_lead(verdict: str) -> Reply:
    """Record the verdict. Only the students named in `zero` get a zero for misconduct."""
    context = get_context()
    item, reason = _require_item(context, "lead"), read_text("reason")
    assert isinstance(item.value, Lead)
    chapter, students = item.value.chapter, item.value.students
    penalized = request.form.getlist("zero") if verdict == "confirmed" else []
    with context.record_action():
        for student in students:
            key = Key(MISCONDUCT, student)
            seen = context.get_seen_decision(key)
            if student in penalized and not (seen and seen.value):
                context.record_decision(key, True, item.id, reason)
            elif student not in penalized and seen and seen.value and seen.basis == item.id:
                context.record_decision(key, None, reason=reason)
        value = LeadVerdict("cleared" if verdict == "cleared" else "confirmed", chapter, students)
        context.record_decision(build_lead_key(chapter, students), value, reason=reason)
    return {"message": tr("Saved.")}
