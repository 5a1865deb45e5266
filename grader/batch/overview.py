"""index.html: the class overview for staff."""

import hashlib
import tempfile
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean, median

from grader.batch.decisions import open_decisions
from grader.batch.leads import save_leads
from grader.batch.paths import BatchPaths
from grader.batch.statistics import ClassStatistics
from grader.batch.store import Batch, load_batch
from grader.course.config import Course
from grader.course.translation import load_translator
from grader.errors import InputError
from grader.files import write_atomic
from grader.i18n import N_, tr
from grader.lms.export import LmsExport
from grader.marking.kinds import build_lead_key
from grader.reports.html import get_environment
from grader.similarity.report import Author, SimilarityReport
from grader.submission.find import Submission, read_submission
from grader.tables.notice import Notice

TEMPLATES = Path(__file__).parent / "templates"
_BIN_COUNT = 10
_ROW_STATUSES = (N_("graded"), N_("pending"), N_("missing"), N_("excused"), N_("unreadable"))


def write_overview(
    batch: Batch, course: Course, earlier: Sequence[Path] = (), process_count: int = 1
) -> None:
    """Write index.html and the pair pages that it links to."""
    record = batch.record
    scores = [row.score for row in record.rows if row.score is not None]
    # Rounding keeps a score on a bin's edge in that bin. The last bin includes any bonus.
    positions = (round(score * _BIN_COUNT / (record.max_score or 1), 6) for score in scores)
    bins = Counter(min(int(position), _BIN_COUNT - 1) for position in positions)
    script = (TEMPLATES / "overview.js").read_text(encoding="utf-8")
    template = get_environment(TEMPLATES).get_template("overview.html")
    similarity = build_similarity_report(batch, course, earlier, process_count)
    page = template.render(
        record=record,
        title=load_translator().translate(record.course),
        row_status_labels={status: tr(status) for status in _ROW_STATUSES},
        statuses=Counter(row.status for row in record.rows),
        averages=(median(scores), fmean(scores)) if scores else None,
        histogram=[bins[index] for index in range(_BIN_COUNT)],
        written_scores={
            name: [row.written[name] for row in record.rows if name in row.written]
            for name in record.question_names
        },
        statistics=ClassStatistics(batch, process_count),
        similarity=similarity,
        leads=list(zip(similarity.clusters, _read_verdicts(batch, similarity), strict=True)),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_atomic(batch.paths.overview, page)


def _read_verdicts(batch: Batch, report: SimilarityReport) -> list[str]:
    """Return "cleared", "confirmed" or "" for each cluster."""
    verdicts = []
    with open_decisions(batch) as store:
        for cluster in report.clusters:
            students = [batch.record.rows[index].student for index in cluster.row_indices]
            decision = store.get_latest(build_lead_key(cluster.chapter, students))
            verdicts.append(decision.value["verdict"] if decision and decision.value else "")
    return verdicts


def build_similarity_report(
    batch: Batch, course: Course, earlier: Sequence[Path], process_count: int
) -> SimilarityReport:
    """Compare the submissions. Each unreadable path in `earlier` adds a notice to the record."""
    record, directory = batch.record, batch.paths.similarity
    report = SimilarityReport(course, record.exercises, record.versions, directory, process_count)
    for path in earlier:
        try:
            report.add_earlier_class(path, partial(_read_earlier_class, path, course))
        except InputError as error:
            record.notices.append(Notice("earlier", str(path), f"Not compared: {error}"))
    # A team's members share one upload, so only one of them is compared.
    uploads = {(r.origin, r.checksum): i for i, r in enumerate(record.rows) if r.files}
    students = []
    for index in sorted(uploads.values()):
        row = record.rows[index]
        label = f"{row.student} {row.name}".strip()
        students.append(Author(label, row.checksum, partial(batch.read_source, row), index))
    report.compare_students(students)
    save_leads(batch, report)
    return report


def _read_earlier_class(path: Path, course: Course) -> dict[str, Submission]:
    """Read a batch directory, an LMS export or a single submission."""
    uploads: dict[str, Submission | str] = {}
    if BatchPaths(path).record.is_file():
        batch = load_batch(path)
        uploads = {r.student: batch.read_source(r) for r in batch.record.rows if r.has_result}
    else:
        with suppress(InputError), tempfile.TemporaryDirectory() as scratch:
            export = LmsExport(course, None, Path(scratch), ())
            export.scan_uploads(path)
            uploads = {upload.label: export.read_upload(upload) for upload in export.uploads}
    readable = {label: code for label, code in uploads.items() if isinstance(code, Submission)}
    return readable or {"": read_submission(path, course)}
