"""The similarity clusters of a batch, stored so that staff can clear or confirm each one."""

import msgspec

from grader.batch.paths import BatchPaths
from grader.batch.store import Batch
from grader.files import write_atomic
from grader.similarity.report import SimilarityReport


class LeadPair(msgspec.Struct, frozen=True):
    labels: tuple[str, str]
    fraction: float  # of the code that is shared
    page_name: str  # in `BatchPaths.similarity`


class Lead(msgspec.Struct, frozen=True):
    chapter: str
    students: tuple[str, ...]
    pairs: list[LeadPair]


def save_leads(batch: Batch, report: SimilarityReport) -> None:
    leads = []
    for cluster in report.clusters:
        students = tuple(batch.record.rows[index].student for index in cluster.row_indices)
        pairs = [
            LeadPair((pair.first.label, pair.second.label), pair.match.fraction, pair.page_name)
            for pair in cluster.pairs
        ]
        leads.append(Lead(cluster.chapter, students, pairs))
    write_atomic(batch.paths.leads, msgspec.json.encode(leads))


def load_leads(paths: BatchPaths) -> list[Lead]:
    try:
        return msgspec.json.decode(paths.leads.read_bytes(), type=list[Lead])
    except FileNotFoundError:
        return []
