"""One student's page, and the decisions about a student: upload, file, times and appeals."""

from datetime import datetime, tzinfo

from flask import Blueprint, request
from msgspec.structs import replace

from grader.batch.policy_decisions import STUDENT_KINDS, build_policy
from grader.decisions.records import Key
from grader.errors import InputError
from grader.i18n import tr
from grader.marking.kinds import APPEAL, MISCONDUCT, Appeal, generate_id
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
from grader.review.snapshot import Entry

blueprint = Blueprint("students", __name__, url_prefix="/students")


class StudentForms:
    """The choices and current values that the forms about a student show."""

    def __init__(self, context: Context) -> None:
        self._context, intake = context, context.snapshot.run.intake
        self.policy = build_policy(context.store, intake.default_due)
        self.zone: tzinfo | None = self.policy.zone or datetime.now().astimezone().tzinfo
        self._matches = {match.student.id: match for match in intake.matches}

    def format_time(self, time: datetime | None) -> str:
        """Return `time` as the value of a datetime-local input."""
        return f"{time.astimezone(self.zone):%Y-%m-%dT%H:%M:%S}" if time else ""

    def list_options(self, entry: Entry, kind: str) -> list[str]:
        """Return the student's uploads if `kind` is "submission", or else the graded files."""
        if kind == "submission":
            match = self._matches.get(entry.row.student)
            return match.upload_labels if match else []
        return sorted(set(entry.row.files.values()))

    def list_appeals(self, entry: Entry) -> list[tuple[str, Appeal]]:
        decisions = self._context.index.list_current(APPEAL, entry.key)
        return [(decision.subject, decision.decode_value(APPEAL)) for decision in decisions]


def _require_student(handle: str) -> tuple[Context, Entry]:
    context = get_context()
    context.require_names()
    return context, context.require_entry(handle)


@blueprint.get("/")
def show_students() -> str:
    context, query = get_context(), request.args.get("query", "").strip()
    context.require_names()
    entries = context.snapshot.entries
    entries = [e for e in entries if query.casefold() in context.get_label(e).casefold()]
    return render_page("students.html", listing=paginate_items(entries), query=query)


@blueprint.get("/<handle>")
def show_student(handle: str) -> str:
    context, entry = _require_student(handle)
    paths = context.snapshot.batch.paths.locate_student(entry.row.student)
    return render_page(
        "student.html",
        entry=entry,
        forms=StudentForms(context),
        misconduct=context.index.get_current(MISCONDUCT, entry.key),
        has_page=paths.feedback.exists(),
        has_staff_page=paths.staff_feedback.exists(),
    )


@blueprint.post("/<handle>/<any(due, received):kind>")
def change_time(handle: str, kind: str) -> Reply:
    context, entry = _require_student(handle)
    time = None
    if text := read_text("time"):
        try:
            time = datetime.fromisoformat(text)
        except ValueError:
            raise InputError(tr("“{text}” is not a date and time.", text=text[:40])) from None
        if not 1970 < time.year < 9999:
            raise InputError(tr("“{text}” is not a date and time.", text=text[:40]))
        time = time.replace(tzinfo=time.tzinfo or StudentForms(context).zone)
    key = Key(STUDENT_KINDS[kind], entry.row.student)
    context.record_decision(key, time, reason=read_text("reason"))
    return {"message": tr("Saved.")}


@blueprint.post("/<handle>/<any(submission, file):kind>")
def choose_source(handle: str, kind: str) -> Reply:
    context, entry = _require_student(handle)
    choice = request.form["choice"]
    if choice and choice not in StudentForms(context).list_options(entry, kind):
        raise InputError(tr("This student has no such upload or file. Reload the page."))
    with context.record_action():
        if kind == "submission":
            lift_file_choice(context, entry.row.student, choice)
        context.record_decision(Key(STUDENT_KINDS[kind], entry.row.student), choice or None)
    return {"message": tr("Saved. The batch is being regraded.")}


def lift_file_choice(context: Context, student: str, label: str) -> None:
    """Lift the chosen file unless the graded upload stays `label`: another may lack the file."""
    key, entry = Key(STUDENT_KINDS["file"], student), context.snapshot.find_entry(student)
    if entry and entry.row.origin != label and context.index.get_current(key.kind, entry.key):
        context.record_decision(key, None)


@blueprint.post("/<handle>/appeals")
def open_appeal(handle: str) -> Reply:
    context, entry = _require_student(handle)
    subject = request.form.get("subject", "")
    if subject not in ("", *context.index.rubrics, *context.snapshot.record.exercises):
        abort_not_found()
    appeal = Appeal(subject, read_text("request", is_required=True))
    context.record_decision(Key(APPEAL, entry.row.student, generate_id()), appeal)
    return {"message": tr("Saved.")}


@blueprint.post("/<handle>/appeals/<appeal_id>/<any(upheld, rejected):outcome>")
def decide_appeal(handle: str, appeal_id: str, outcome: str) -> Reply:
    context, entry = _require_student(handle)
    key, max_score = Key(APPEAL, entry.row.student, appeal_id), context.snapshot.record.max_score
    seen = context.get_seen_decision(key)
    appeal = (seen and seen.decode_value(APPEAL)) or abort_not_found()
    points = read_points(-max_score, max_score, default=0.0) if outcome == "upheld" else 0.0
    appeal = replace(appeal, outcome=outcome, response=read_text("response"), points=points)
    context.record_decision(key, appeal, entry.basis)
    return {"message": tr("Saved.")}


@blueprint.post("/<handle>/misconduct")
def change_misconduct(handle: str) -> Reply:
    context, entry = _require_student(handle)
    value = None if "lift" in request.form else True
    key, reason = Key(MISCONDUCT, entry.row.student), read_text("reason", is_required=bool(value))
    context.record_decision(key, value, reason=reason)
    return {"message": tr("Saved.")}
