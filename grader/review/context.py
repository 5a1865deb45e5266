"""What the views share within one request: the marker, the store and the batch."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from flask import abort, g, request

from grader.decisions.records import Attribution, Decision, Key
from grader.decisions.store import DecisionStore
from grader.errors import InputError
from grader.i18n import tr
from grader.marking.kinds import MAX_COMMENT_LENGTH
from grader.reports.html import get_environment
from grader.review.index import DecisionIndex
from grader.review.markers import Marker
from grader.review.redaction import REDACTED
from grader.review.service import ReviewService
from grader.review.snapshot import Entry, Snapshot
from grader.text import sanitize_text

TEMPLATES = Path(__file__).parent / "templates"
SOURCE = "app"
ACTIONS_NAMESPACE = "review actions"  # first to last revision, of changes with several decisions
Reply = dict[str, str]  # to a form: an optional "message" and "location"


@dataclass(frozen=True)
class Page:
    items: Sequence[Any]
    number: int  # from 1
    page_count: int


@dataclass
class Context:
    service: ReviewService
    store: DecisionStore
    marker: Marker
    snapshot: Snapshot
    csrf_token: str
    revision: int  # of the log; the page shows at least the decisions up to it

    @property
    def index(self) -> DecisionIndex:
        return self.service.index

    @property
    def hides_names(self) -> bool:
        return self.service.hides_names or self.marker.hides_names

    def require_entry(self, handle: str) -> Entry:
        return self.snapshot.by_handle.get(handle) or abort_not_found()

    def require_names(self) -> None:
        if self.hides_names:
            abort(403, tr("This page identifies students, and names are hidden."))

    def get_label(self, entry: Entry) -> str:
        if self.hides_names:
            return tr("Student {pseudonym}", pseudonym=entry.handle[:6])
        return sanitize_text(f"{entry.row.student} {entry.row.name}".strip())

    def filter_text(self, entry: Entry | None, text: str) -> str:
        """Return `text`, which concerns `entry`, as this marker may see it."""
        if self.hides_names:
            text = self.snapshot.run.redactor.redact_text(text, entry.row if entry else None)
        return sanitize_text(text)

    def list_queue(self, marker: Marker | None = None) -> list[Entry]:
        """Return the students with an upload, limited to the share of `marker` if given."""
        queue = self.snapshot.anonymous_queue if self.hides_names else self.snapshot.queue
        if marker and marker.column:
            values = self.snapshot.run.roster_columns.get(marker.column)
            if values is not None:  # a new roster may lack the column
                return [entry for entry in queue if values.get(entry.key) == marker.value]
        return queue

    def find_position(self, queue: list[Entry], entry: Entry) -> int | None:
        return next((i for i, other in enumerate(queue) if other.handle == entry.handle), None)

    def check_upload(self, entry: Entry) -> None:
        if request.form.get("basis") != entry.basis:
            abort(409, tr("This upload was replaced. Your change was not saved: read it again."))

    def get_seen_decision(self, key: Key) -> Decision | None:
        """Return the latest decision with `key` that existed when the form was rendered."""
        seen_revision = request.form.get("revision", 0, type=int)
        seen = [d for d in self.store.list_history(key) if d.revision <= seen_revision]
        return seen[-1] if seen else None

    def get_seen_revision(self, key: Key) -> int:
        decision = self.get_seen_decision(key)
        return decision.revision if decision else 0

    def build_attribution(self, basis: str = "", reason: str = "") -> Attribution:
        return Attribution(self.marker.name, SOURCE, reason, basis=basis)

    def record_decision(self, key: Key, value: object, basis: str = "", reason: str = "") -> None:
        """Raise ConflictError if `key` has changed since the form was rendered."""
        attribution = self.build_attribution(basis, reason)
        self.store.record_decision(key, value, attribution, self.get_seen_revision(key))

    @contextmanager
    def record_action(self) -> Iterator[None]:
        """Commit the enclosed decisions together, as one step of the undo history."""
        with self.store.transaction():
            first_revision = self.store.get_log_revision() + 1
            yield
            if (last_revision := self.store.get_log_revision()) > first_revision:
                self.store.write_state(ACTIONS_NAMESPACE, str(first_revision), last_revision)


def get_context() -> Context:
    return g.context


def render_page(template: str, **variables: object) -> str:
    page = get_environment(TEMPLATES).get_template(template)
    return page.render(context=g.get("context"), **variables)


def paginate_items(items: Sequence[object], page_size: int = 200) -> Page:
    """Return the page that the query parameter `page` selects."""
    page_count = max(1, math.ceil(len(items) / page_size))
    number = min(max(request.args.get("page", 1, type=int), 1), page_count)
    return Page(items[(number - 1) * page_size : number * page_size], number, page_count)


def abort_not_found() -> NoReturn:
    abort(404, tr("This page does not exist. A regrade may have removed it."))


def read_text(name: str, is_required: bool = False) -> str:
    text = sanitize_text(request.form.get(name, "").replace("\r\n", "\n"), " ").strip()
    if is_required and not text:
        raise InputError(tr("The text is empty."))
    if REDACTED in text:
        raise InputError(tr("The text has a hidden name. Remove it, or show the names."))
    if len(text) > MAX_COMMENT_LENGTH:
        raise InputError(tr("The text has over {count} characters.", count=MAX_COMMENT_LENGTH))
    return text


def read_points(minimum: float, maximum: float, default: float | None = None) -> float:
    """Parse the field `points`. Full-width digits and a decimal comma are accepted."""
    text = unicodedata.normalize("NFKC", read_text("points"))
    if not text and default is not None:
        return default
    try:
        points = float(text.translate(str.maketrans(",。−_", "..-?")))
    except ValueError:
        points = math.nan
    if not minimum <= points <= maximum:
        raise InputError(
            tr(
                "The points must be a number from {minimum:g} to {maximum:g}, not “{text}”.",
                minimum=minimum,
                maximum=maximum,
                text=text[:20],
            )
        )
    return round(points, 6) + 0.0
