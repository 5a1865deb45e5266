"""Mark one written question across the class, and edit its rubric."""

from collections import Counter

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from grader.decisions.records import Key
from grader.i18n import tr
from grader.marking.kinds import MARK, Mark, RubricItem, build_item_key, generate_id
from grader.marking.marks import is_stale
from grader.marking.recording import record_mark, record_rubric_item
from grader.marking.rubrics import Rubric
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
from grader.review.progress import Progress, compute_progress
from grader.review.snapshot import Entry
from grader.review.views.comments import build_comment_panel

blueprint = Blueprint("questions", __name__, url_prefix="/questions/<question>")


def _require_rubric(context: Context, question: str) -> Rubric:
    return context.index.rubrics.get(question) or abort_not_found()


def _list_candidates(queue: list[Entry], progress: Progress, handle: str) -> list[str]:
    """Return the handles that remain to be marked, starting after `handle` and wrapping around."""
    handles = [entry.handle for entry in queue]
    if handle in handles:
        position = handles.index(handle)
        handles = handles[position + 1 :] + handles[:position]
    remaining = {entry.handle for entry in progress.remaining}
    return [handle for handle in handles if handle in remaining]


def _build_files_url(context: Context, handle: str, question: str) -> str:
    """The browser keeps the viewer while this is unchanged, so it names what that depends on."""
    version = f"{context.require_entry(handle).basis}-{int(context.hides_names)}"
    return url_for("files.show_files", handle=handle, question=question, version=version)


@blueprint.get("/")
def show_question(question: str) -> str:
    context = get_context()
    rubric, marks = _require_rubric(context, question), context.index.marks[question]
    queue = context.list_queue(context.marker)
    entries = queue
    if item_id := request.args.get("item"):
        entries = [e for e in context.list_queue() if e.key in marks]
        entries = [entry for entry in entries if item_id in marks[entry.key].mark.items]
    return render_page(
        "question.html",
        rubric=rubric,
        marks=marks,
        listing=paginate_items(entries),
        is_taken="taken" in request.args,
        item=rubric.get_item(item_id or ""),
        progress=compute_progress(context.index, question, queue),
    )


@blueprint.get("/next")
def open_next_unmarked(question: str) -> ResponseReturnValue:
    context = get_context()
    _require_rubric(context, question)
    queue = context.list_queue(context.marker)
    progress = compute_progress(context.index, question, queue)
    candidates = _list_candidates(queue, progress, request.args.get("after", ""))
    if handle := context.service.claims.claim_next(context.marker.name, question, candidates):
        return redirect(url_for(".show_submission", question=question, handle=handle))
    return redirect(url_for(".show_question", question=question, taken=1 if candidates else None))


@blueprint.get("/<handle>")
def show_submission(question: str, handle: str) -> str:
    context = get_context()
    rubric, entry = _require_rubric(context, question), context.require_entry(handle)
    marks, claims = context.index.marks[question], context.service.claims
    queue, name = context.list_queue(context.marker), context.marker.name
    progress = compute_progress(context.index, question, queue)
    candidates = _list_candidates(queue, progress, handle)
    next_handle = claims.claim_submission(name, question, handle, candidates)
    scored = marks.get(entry.key)
    mark = scored.mark if scored else Mark()
    # An item that course.toml no longer has still counts, so it must stay visible.
    retired = {key: item for key in mark.items if (item := rubric.get_item(key))}
    return render_page(
        "submission.html",
        rubric=rubric,
        written=context.service.course.written.get(question),
        entry=entry,
        queue=queue,
        scored=scored,
        mark=mark,
        items=rubric.items | retired,
        is_stale=scored and scored.score is not None and is_stale(scored.decision, entry.basis),
        progress=progress,
        item_counts=Counter(key for other in list(marks.values()) for key in other.mark.items),
        other_markers=claims.list_other_markers(name, question, handle),
        files_url=_build_files_url(context, handle, question),
        next_files_url=next_handle and _build_files_url(context, next_handle, question),
        comment_panel=build_comment_panel(context, entry, question),
    )


@blueprint.post("/<handle>")
def change_mark(question: str, handle: str) -> Reply:
    context = get_context()
    rubric, entry = _require_rubric(context, question), context.require_entry(handle)
    context.check_upload(entry)
    seen = context.get_seen_decision(Key(MARK, entry.row.student, question))
    mark = (seen and seen.decode_value(MARK)) or Mark()
    # A request with none of these fields confirms the mark on the current upload.
    if item_id := request.form.get("item"):
        items = tuple(key for key in mark.items if key != item_id)
        items = items if item_id in mark.items else (*items, item_id)
        mark = replace(mark, items=items, points=None)
    elif "points" in request.form:
        points = read_points(0, rubric.question.points) if read_text("points") else None
        mark = replace(mark, points=points)
    elif "remove_comment" in request.form:
        mark = replace(mark, comment="")
    mark = replace(mark, items=tuple(k for k in mark.items if k == item_id or rubric.get_item(k)))
    attribution = context.build_attribution(entry.basis)
    with context.record_action():
        for member in (*context.snapshot.list_teammates(entry), entry):
            key = Key(MARK, member.row.student, question)
            own = context.get_seen_decision(key)
            # A teammate whose mark was set separately keeps it.
            if not (own and own.value) or own.value == (seen and seen.value):
                expected = own.revision if own else 0
                record_mark(context.store, rubric, key.student, mark, attribution, expected)
    return {}


@blueprint.post("/rubric")
def change_rubric_item(question: str) -> Reply:
    context = get_context()
    rubric = _require_rubric(context, question)
    max_points, item_id = rubric.question.points, request.form.get("item") or generate_id()
    text, points = read_text("text", is_required=True), read_points(-max_points, max_points)
    item = RubricItem(text, points, is_deleted="delete" in request.form)
    expected = context.get_seen_revision(build_item_key(question, item_id))
    with context.record_action():
        attribution = context.build_attribution()
        record_rubric_item(context.store, rubric, item_id, item, attribution, expected)
    marks = list(context.index.marks[question].values())
    count = sum(item_id in scored.mark.items for scored in marks)
    return {"message": tr("Saved. Marks that use this item: {count}.", count=count)}
