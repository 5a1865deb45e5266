"""A student's graded code as numbered lines."""

import re
from dataclasses import dataclass

from grader.course.config import Course
from grader.course.translation import translate_chapter
from grader.grading.feedback import build_line
from grader.review.snapshot import Entry, Snapshot
from grader.source import split_lines
from grader.submission.model import SourceFile

_MAX_LINE_COUNT, _MAX_LINE_LENGTH = 5000, 1000
_DOCSTRING = re.compile(r'""".*?"""', re.S)


@dataclass(frozen=True)
class SourceLine:
    id: str  # unique in the submission, and free of text that the student chose
    path: str  # in a notebook, it also names the cell, and `number` counts from the cell's top
    number: int
    text: str


@dataclass(frozen=True)
class SourceListing:
    module: str
    path: str
    lines: list[SourceLine]
    is_truncated: bool


def list_source_files(course: Course, snapshot: Snapshot, entry: Entry) -> list[SourceListing]:
    """List the code, with only the first line of each docstring that came with the stub."""
    if not entry.row.has_result:
        return []
    chapters = [c for c in course.chapters if c.id in entry.row.files] or course.chapters
    stubs = [version.stub for c in chapters for version in (c, translate_chapter(c))]
    docstrings = {text for stub in stubs for text in _DOCSTRING.findall(stub)}
    listings = []
    for index, (module, file) in enumerate(snapshot.batch.read_source(entry.row).files.items()):
        texts, omitted = split_lines(file.text), _find_stub_lines(file.text, docstrings)
        lines = [
            _build_line(file, index, n, text)
            for n, text in enumerate(texts[:_MAX_LINE_COUNT], 1)
            if n not in omitted
        ]
        listings.append(SourceListing(module, file.path, lines, len(texts) > _MAX_LINE_COUNT))
    return listings


def _find_stub_lines(text: str, docstrings: set[str]) -> set[int]:
    text = "\n".join(line.rstrip() for line in split_lines(text)[:_MAX_LINE_COUNT]) + "\n"
    numbers: set[int] = set()
    for docstring in docstrings:
        if (position := text.find(docstring + "\n")) >= 0:
            first = text.count("\n", 0, position) + 1
            numbers.update(range(first + 1, first + docstring.count("\n") + 1))
    return numbers


def _build_line(file: SourceFile, file_index: int, number: int, text: str) -> SourceLine:
    line = build_line(file, number, text.rstrip()[:_MAX_LINE_LENGTH])
    return SourceLine(f"line-{file_index}-{number}", line.path, line.number, line.code)
