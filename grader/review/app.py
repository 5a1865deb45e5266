"""The Flask application: authentication around every view, and error responses."""

from flask import Flask, Response, abort, g, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.batch.decisions import open_decisions
from grader.course.translation import load_translator
from grader.decisions.records import ConflictError
from grader.errors import InputError
from grader.i18n import tr
from grader.reports.html import get_environment
from grader.review.context import TEMPLATES, Context, get_context, render_page
from grader.review.descriptions import OUTCOME_LABELS, describe_decision, format_time
from grader.review.markers import find_marker
from grader.review.security import AccessPolicy, add_security_headers
from grader.review.service import ReviewService
from grader.review.viewer.formulas import render_course_text, render_text
from grader.review.views import (
    attention,
    comments,
    exercises,
    files,
    history,
    overview,
    questions,
    students,
)

_VIEW_MODULES = attention, comments, exercises, files, history, overview, questions, students
_PUBLIC_ENDPOINTS = "static", "send_base_style"


class ReviewApp(Flask):
    def __init__(self, service: ReviewService, access: AccessPolicy) -> None:
        super().__init__(__name__)
        self._service, self._access = service, access
        environment = get_environment(TEMPLATES)
        environment.globals.update(url_for=url_for, request=request, outcome_labels=OUTCOME_LABELS)
        environment.filters.update(
            formulas=render_text, statement=render_course_text, time=format_time
        )
        environment.filters["translated"] = load_translator().translate
        for module in _VIEW_MODULES:
            self.register_blueprint(module.blueprint)
        self.add_url_rule("/base.css", view_func=send_base_style)
        self.after_request(add_security_headers)
        for error_type in (HTTPException, InputError):
            self.register_error_handler(error_type, _render_error)

    def dispatch_request(self) -> ResponseReturnValue:
        """Every endpoint passes through here, so none can omit a check."""
        service, access = self._service, self._access
        access.check_host()
        if request.endpoint in _PUBLIC_ENDPOINTS:
            return super().dispatch_request()
        snapshot = service.get_snapshot()
        with open_decisions(snapshot.batch) as store:
            if request.method == "GET" and (token := request.args.get("token")):
                if not find_marker(store, token):
                    abort(401, tr("This link is revoked or incomplete. Ask for a new one."))
                response = make_response(redirect("/", 303))
                access.set_cookie(response, token)
                return response
            marker = access.authenticate_marker(store)
            service.index.update(store, snapshot.record.questions)
            csrf_token, revision = access.compute_csrf_token(), service.index.revision
            g.context = Context(service, store, marker, snapshot, csrf_token, revision)
            try:
                return super().dispatch_request()
            except ConflictError as error:
                abort(409, _describe_conflict(error))
            except FileNotFoundError:
                abort(503, tr("A result file is missing. If a regrade is running, reload later."))


def send_base_style() -> Response:
    """Send the style sheet that the batch's own pages use."""
    return Response(str(get_environment().globals["style"]), mimetype="text/css")


def _describe_conflict(error: ConflictError) -> str:
    assert error.current
    return tr(
        "Conflict: your change was not saved, because {author} made this one at {time}: {change}",
        author=error.current.author,
        time=format_time(error.current.time),
        change=describe_decision(get_context(), error.current),
    )


def _render_error(error: HTTPException | InputError) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        message, status = error.description, error.code or 500
    else:
        message, status = str(error), 400
    if request.method == "POST":
        return {"message": message}, status
    return render_page("error.html", message=message), status
