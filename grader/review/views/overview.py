"""The start page: progress by question and by marker, and each marker's share."""

import json
from collections import Counter

from flask import Blueprint, request

from grader.course.translation import load_translator
from grader.errors import InputError
from grader.i18n import tr
from grader.review.context import Context, Reply, get_context, render_page
from grader.review.markers import Marker, list_markers, update_marker
from grader.review.progress import compute_progress
from grader.review.views.attention import count_open_items

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
def show_overview() -> str:
    context = get_context()
    index, record = context.index, context.snapshot.record
    progress = {q: compute_progress(index, q, context.list_queue()) for q in index.rubrics}
    own_question, own_queue = context.marker.question, context.list_queue(context.marker)
    unfinished = [q for q in index.rubrics if compute_progress(index, q, own_queue).remaining]
    return render_page(
        "overview.html",
        title=load_translator().translate(record.course),
        progress=progress,
        default_question=own_question if own_question in unfinished else next(iter(unfinished), ""),
        marker_counts=sum((p.marker_counts for p in progress.values()), Counter[str]()),
        markers=[(m, _count_remaining(context, m)) for m in list_markers(context.store)],
        shares={json.dumps(share): share for share in _list_shares(context)},
        exercise_scores={
            name: [row.exercises[name] for row in record.rows if name in row.exercises]
            for name in record.exercises
        },
        open_count=count_open_items(context),
    )


def _count_remaining(context: Context, marker: Marker) -> int:
    index, queue = context.index, context.list_queue(marker)
    questions = [marker.question] if marker.question in index.rubrics else index.rubrics
    return sum(len(compute_progress(index, question, queue).remaining) for question in questions)


def _list_shares(context: Context) -> list[tuple[str, str]]:
    """Return every (roster column, value) by which the class can be split."""
    columns = context.snapshot.run.roster_columns
    return [(name, value) for name in columns for value in sorted(set(columns[name].values()))]


@blueprint.post("/shares")
def assign_share() -> Reply:
    context, question = get_context(), request.form["question"]
    shares = {json.dumps(share): share for share in _list_shares(context)} | {"": ("", "")}
    if request.form["share"] not in shares or question not in ("", *context.index.rubrics):
        raise InputError(tr("The batch has no such question or roster column. Reload the page."))
    column, value = shares[request.form["share"]]
    fields = {"question": question, "column": column, "value": value}
    update_marker(context.store, request.form["marker"], **fields)
    return {"message": tr("Saved.")}


@blueprint.post("/names")
def set_name_visibility() -> Reply:
    context = get_context()
    update_marker(context.store, context.marker.name, hides_names="hide" in request.form)
    return {}


@blueprint.post("/jobs")
def retry_jobs() -> Reply:
    get_context().service.jobs.retry_jobs()
    return {}
