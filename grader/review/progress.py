"""How far the marking of a question has come."""

from collections import Counter
from dataclasses import dataclass, field

from grader.batch.marked_rows import list_stale_subjects
from grader.decisions.records import Decision
from grader.marking.kinds import CREDIT
from grader.marking.marks import StudentMarks, is_stale
from grader.review.index import DecisionIndex
from grader.review.snapshot import Entry


@dataclass
class Progress:
    total_count: int
    remaining: list[Entry] = field(default_factory=list)  # unmarked, or marked on an old upload
    scores: list[float] = field(default_factory=list)
    marker_counts: Counter[str] = field(default_factory=Counter)

    @property
    def marked_count(self) -> int:
        return len(self.scores)


def is_credit_stale(entry: Entry, decision: Decision) -> bool:
    marks = StudentMarks(credits={decision.subject: (decision.decode_value(CREDIT), decision)})
    return bool(list_stale_subjects(entry.row, marks))


def compute_progress(index: DecisionIndex, question: str, queue: list[Entry]) -> Progress:
    marks, progress, authors = index.marks[question], Progress(len(queue)), []
    for entry in queue:
        scored = marks.get(entry.key)
        if not scored or scored.score is None or is_stale(scored.decision, entry.basis):
            progress.remaining.append(entry)
        else:
            progress.scores.append(scored.score)
            authors.append(scored.decision.author)
    progress.marker_counts.update(authors)
    return progress
