"""The step hints and the links to the notes that a handout ships."""

from grader.course.config import Course
from grader.course.hints import HINTS_DIRECTORY, read_hints
from grader.course.manifest import Chapter
from grader.course.notes import NOTES_FILE, get_notes_path, read_notes_index
from grader.release.metadata import encode_json
from grader.release.trees import Files


def build_study_aids(course: Course, chapters: list[Chapter]) -> Files:
    """`chapters` hold only the released exercises."""
    files: Files = {}
    for chapter in chapters:
        steps = read_hints(course, chapter.id)
        if released := {e.name: steps[e.name] for e in chapter.exercises if e.name in steps}:
            files[f"{HINTS_DIRECTORY}/{chapter.id}.json"] = encode_json(released)
    index = read_notes_index(course)
    if index.sections or index.chapters:
        files[NOTES_FILE] = get_notes_path(course).read_bytes()
    return files
