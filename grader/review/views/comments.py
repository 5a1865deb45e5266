"""Comments on a question, an exercise or a line of code. Each new text becomes reusable."""

from dataclasses import dataclass

from flask import Blueprint, request
from msgspec.structs import replace

from grader.decisions.records import Decision, Key
from grader.i18n import tr
from grader.marking.kinds import COMMENT, SAVED_COMMENT, Comment, SavedComment, generate_id
from grader.review.context import (
    Context,
    Reply,
    abort_not_found,
    get_context,
    paginate_items,
    read_text,
    render_page,
)
from grader.review.descriptions import get_saved_text
from grader.review.listings import list_source_files
from grader.review.snapshot import Entry

blueprint = Blueprint("comments", __name__)
_MAX_SUGGESTION_COUNT = 200


@dataclass(frozen=True)
class CommentPanel:
    subject: str
    comments: list[tuple[Comment, Decision]]  # with the current text, as the marker may see it
    suggestions: list[tuple[str, str]]  # the ID and text of reusable comments, most used first


def build_comment_panel(context: Context, entry: Entry, subject: str) -> CommentPanel:
    comments = []
    for decision in context.index.list_current(COMMENT, entry.key):
        comment = decision.decode_value(COMMENT)
        if comment.subject == subject:
            saved = context.index.get_current(SAVED_COMMENT, "", comment.saved_id)
            text = get_saved_text(context, saved) if saved else comment.text
            comments.append((replace(comment, text=context.filter_text(entry, text)), decision))
    reusable = _list_saved_comments(context, subject)[:_MAX_SUGGESTION_COUNT]
    used_ids = {comment.saved_id for comment, _ in comments if not comment.line}
    suggestions = [(d.subject, get_saved_text(context, d)) for d in reusable]
    suggestions = [(saved_id, text) for saved_id, text in suggestions if saved_id not in used_ids]
    return CommentPanel(subject, comments, suggestions)


def _list_saved_comments(context: Context, subject: str) -> list[Decision]:
    counts, saved = context.index.comment_counts, context.index.list_current(SAVED_COMMENT)
    # One that was used and then removed everywhere was probably a mistake.
    saved = [d for d in saved if d.value.get("subject", "") in ("", subject)]
    saved = [d for d in saved if counts.get(d.subject, 1) > 0]
    return sorted(saved, key=lambda decision: -counts[decision.subject])


def _check_subject(context: Context, subject: str) -> None:
    if subject not in context.index.rubrics and subject not in context.snapshot.record.exercises:
        abort_not_found()


@blueprint.post("/comments/<subject>/<handle>")
def add_comment(subject: str, handle: str) -> Reply:
    context = get_context()
    entry = context.require_entry(handle)
    _check_subject(context, subject)
    context.check_upload(entry)
    comment = Comment(subject)
    if location := request.form.get("line"):
        files = list_source_files(context.service.course, context.snapshot, entry)
        lines = {line.id: line for file in files for line in file.lines}
        line = lines.get(location) or abort_not_found()
        comment = replace(comment, file=line.path, line=line.number, code=line.text)
    saved = context.index.get_current(SAVED_COMMENT, "", request.form.get("saved", ""))
    text = saved.value["text"] if saved else read_text("text", is_required=True)
    reusable = _list_saved_comments(context, subject)
    saved = saved or next((d for d in reusable if d.value["text"] == text), None)
    comment = replace(comment, text=text, saved_id=saved.subject if saved else generate_id())
    with context.record_action():
        if not saved:
            key = Key(SAVED_COMMENT, "", comment.saved_id)
            context.record_decision(key, SavedComment(text, subject))
        comment_id = generate_id()
        for member in (*context.snapshot.list_teammates(entry), entry):
            key = Key(COMMENT, member.row.student, comment_id)
            context.record_decision(key, comment, entry.basis)
    return {}


@blueprint.post("/comments/remove/<handle>/<comment_id>")
def remove_comment(handle: str, comment_id: str) -> Reply:
    context = get_context()
    entry = context.require_entry(handle)
    with context.record_action():
        for member in (*context.snapshot.list_teammates(entry), entry):
            key = Key(COMMENT, member.row.student, comment_id)
            if context.get_seen_decision(key):
                context.record_decision(key, None)
    return {}


@blueprint.get("/saved/<subject>")
def show_saved_comments(subject: str) -> str:
    context = get_context()
    _check_subject(context, subject)
    listing = paginate_items(_list_saved_comments(context, subject))
    texts = {saved.subject: get_saved_text(context, saved) for saved in listing.items}
    return render_page("saved.html", subject=subject, listing=listing, texts=texts)


@blueprint.post("/saved/edit/<saved_id>")
def change_saved_comment(saved_id: str) -> Reply:
    context = get_context()
    key = Key(SAVED_COMMENT, "", saved_id)
    seen = context.get_seen_decision(key)
    saved = (seen and seen.decode_value(SAVED_COMMENT)) or abort_not_found()
    context.record_decision(key, replace(saved, text=read_text("text", is_required=True)))
    count = context.index.comment_counts[saved_id]
    return {"message": tr("Saved. Submissions with this comment: {count}.", count=count)}
