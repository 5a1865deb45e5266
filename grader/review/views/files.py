"""Send previews, downloads and the batch's own pages. No URL contains a path."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from flask import Blueprint, Response, request, send_file

from grader.batch.store import Attachment
from grader.i18n import tr
from grader.review.context import Context, abort_not_found, get_context, render_page
from grader.review.security import SANDBOX_POLICY
from grader.review.snapshot import Entry
from grader.review.viewer.cache import compute_file_key
from grader.review.viewer.model import Preview
from grader.text import sanitize_text

blueprint = Blueprint("files", __name__)
_MAX_PREVIEW_COUNT = 30  # per student; further files are offered as downloads


@dataclass(frozen=True)
class _File:
    index: int
    name: str
    size: int
    version: str = ""  # makes the images' URLs safe to cache
    preview: Preview | None = None  # None if the batch has no copy of the file
    error: str = ""


def _resolve_path(context: Context, path: Path) -> Path | None:
    """Return `path` if it is a regular file that is inside the batch directory."""
    path = path.resolve()
    return path if path.is_relative_to(context.snapshot.batch.root) and path.is_file() else None


def _find_copy(context: Context, entry: Entry, attachment: Attachment) -> Path | None:
    directory = context.snapshot.batch.paths.locate_student(entry.row.student).attachments
    return _resolve_path(context, directory / attachment.file_name)


def _require_attachment(context: Context, handle: str, index: int) -> tuple[Attachment, Path]:
    entry = context.require_entry(handle)
    if index >= len(entry.row.attachments):
        abort_not_found()
    attachment = entry.row.attachments[index]
    return attachment, _find_copy(context, entry, attachment) or abort_not_found()


def _get_display_name(context: Context, attachment: Attachment, index: int) -> str:
    if context.hides_names:
        suffix = PurePosixPath(attachment.file_name).suffix
        return tr("File {number}", number=index + 1) + suffix
    return " ".join(sanitize_text(attachment.path).split())


def _rank_attachment(attachment: Attachment, question: str) -> tuple[bool, bool]:
    """Sort a file named after `question` first, and notebooks, which are mostly code, last."""
    return question not in attachment.path.lower(), attachment.file_name.endswith(".ipynb")


@blueprint.get("/files/<handle>")
def show_files(handle: str) -> str:
    """Return the viewer's contents."""
    context = get_context()
    entry, question = context.require_entry(handle), request.args.get("question", "").lower()
    attachments = list(enumerate(entry.row.attachments))
    attachments.sort(key=lambda item: _rank_attachment(item[1], question))
    files: list[_File] = []
    for index, attachment in attachments:
        name, size = _get_display_name(context, attachment, index), attachment.size
        if path := _find_copy(context, entry, attachment):
            preview = Preview(problem="too_many")
            if len(files) < _MAX_PREVIEW_COUNT:
                preview = context.service.previews.get_preview(path)
            files.append(_File(index, name, size, compute_file_key(path), preview))
        else:
            error = "" if context.hides_names else attachment.error
            files.append(_File(index, name, size, error=error))
    return render_page("files.html", entry=entry, files=files)


@blueprint.get("/files/<handle>/<int:index>/<version>/<int:image_index>.jpg")
def send_image(handle: str, index: int, version: str, image_index: int) -> Response:
    context = get_context()
    _, path = _require_attachment(context, handle, index)
    previews, quarter_turns = context.service.previews, request.args.get("turns", 0, type=int)
    if version != compute_file_key(path):
        abort_not_found()
    try:
        data = previews.read_image(path, image_index, quarter_turns)
    except OSError:
        abort_not_found()
    return Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=900"})


@blueprint.get("/files/<handle>/<int:index>")
def send_download(handle: str, index: int) -> Response:
    context = get_context()
    attachment, path = _require_attachment(context, handle, index)
    name = re.split(r"[/\\]", _get_display_name(context, attachment, index))[-1]
    # The copy's suffix is a known one. A saved HTML or SVG file would run its scripts if opened.
    suffix = path.suffix + (".txt" if path.suffix in (".html", ".htm", ".svg") else "")
    name = re.sub(r"[^\w -]", "_", PurePosixPath(name).stem)[:100] + suffix
    response = send_file(path, "application/octet-stream", True, name, etag=False)
    return _isolate_response(response)


@blueprint.get("/students/<handle>/feedback")
def send_feedback_page(handle: str) -> Response:
    context = get_context()
    context.require_names()
    paths = context.snapshot.batch.paths.locate_student(context.require_entry(handle).row.student)
    return _send_page(context, paths.staff_feedback if "staff" in request.args else paths.feedback)


@blueprint.get("/similar/<name>.html")
def send_pair_page(name: str) -> Response:
    context = get_context()
    context.require_names()
    if not re.fullmatch("[0-9a-f]{24}", name):
        abort_not_found()
    return _send_page(context, context.snapshot.batch.paths.similarity / f"{name}.html")


def _send_page(context: Context, path: Path) -> Response:
    data = (_resolve_path(context, path) or abort_not_found()).read_bytes()
    return _isolate_response(Response(data, mimetype="text/html"))


def _isolate_response(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = SANDBOX_POLICY
    response.headers["Cache-Control"] = "no-store"
    return response
