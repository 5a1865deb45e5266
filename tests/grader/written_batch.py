"""A class of the tiny course whose assignment has code (4 points) and two proofs (4 and 2)."""

import re
from dataclasses import dataclass
from html import unescape
from pathlib import Path

from grader.batch.decisions import open_decisions
from grader.batch.publish import refresh_batch
from grader.batch.store import load_batch
from grader.course.config import load_course
from grader.decisions.records import Attribution
from tests.grader.test_batch import read_csv

MODEL_ANSWER = "Expanding the square makes the cross term vanish, which proves the claim."
RUBRIC_TEXT = "Expands the square and removes the cross term"
SETTINGS = f"""
[assignments.hw1]
exercises = ["mean", "variance", "proof", "sketch"]
optional = ["extra"]

[assignments.theory]
exercises = ["proof"]

[written.proof]
title = "Prove the identity"
points = 4
statement = 'Show that $E[x^2] = m^2 + v$ for <any> x.'
rubric = [
    {{ id = "square", points = 3, text = "{RUBRIC_TEXT}" }},
    {{ points = 1, text = "States the conclusion" }},
]
answer = "{MODEL_ANSWER}"

[written.sketch]
title = "Sketch it"
points = 2

[written.extra]
title = "Go further"
points = 1
"""


def add_written_questions(course):
    path = course / "course.toml"
    path.write_text(path.read_text() + SETTINGS)
    return course


@dataclass
class WrittenBatch:
    course: Path
    export: Path
    root: Path

    def read_rows(self):
        return {row["student"]: row for row in read_csv(self.root / "gradebook.csv")}

    def list_notices(self, kind):
        return [n for n in load_batch(self.root).record.notices if n.kind == kind]

    def get_page_path(self, student):
        return self.root / "students" / student / "feedback.html"

    def read_page_text(self, student):
        body = self.get_page_path(student).read_text("utf-8").partition("<body>")[2]
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())

    def record_decision(self, key, value, reason="", is_staff_only=True):
        batch = load_batch(self.root)
        basis = next((r.upload_checksum for r in batch.record.rows if r.student == key.student), "")
        with open_decisions(batch) as store:
            attribution = Attribution("ann", "app", reason, is_staff_only, basis)
            return store.record_decision(key, value, attribution, store.get_revision(key))

    def refresh_rows(self):
        refresh_batch(load_course(self.course), self.root)
        return self.read_rows()
