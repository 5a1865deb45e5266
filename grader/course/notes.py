"""Link the sections that a statement's `Notes:` line names, using the course's notes.toml."""

import re
from pathlib import Path
from typing import Annotated

import msgspec

from grader.course.config import Course
from grader.course.manifest import Exercise
from grader.files import load_toml

NOTES_FILE = "notes.toml"


class _Link(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    url: Annotated[str, msgspec.Meta(pattern=r"\Ahttps?://\S+\Z")]


class NotesIndex(msgspec.Struct, forbid_unknown_fields=True):
    sections: dict[str, _Link] = {}
    chapters: dict[str, dict[str, _Link]] = {}  # sections that only one chapter's statements name

    def find_links(self, exercise: Exercise) -> list[tuple[str, str]]:
        """Return (title, URL) pairs. The key "2.1" matches 2.1 and 2.1.3, but not 2.10 or 12.1."""
        links = self.sections | self.chapters.get(exercise.chapter, {})
        line = re.search(r'^\s*(?:r?""")?Notes:([^(\n]*)', exercise.stub, re.M)
        if not line or not links:
            return []
        keys = "|".join(map(re.escape, sorted(links, key=len, reverse=True)))
        matches = [links[key] for key in re.findall(rf"(?<![\w.])(?:{keys})(?!\w)", line[1])]
        return list(dict.fromkeys((link.title, link.url) for link in matches))


def get_notes_path(course: Course) -> Path:
    return (
        course.root / "reference" / NOTES_FILE if course.has_reference else course.root / NOTES_FILE
    )


def read_notes_index(course: Course) -> NotesIndex:
    path = get_notes_path(course)
    return load_toml(path, NotesIndex) if path.is_file() else NotesIndex()
