"""The last result of each exercise, so that a check of some exercises keeps the others' pages."""

from pathlib import Path

import msgspec

from grader.course.config import Course
from grader.files import write_atomic
from grader.grading.result import ExerciseResult, Line, Result
from grader.messages import Text
from grader.pages.code import list_code
from grader.submission.model import Submission

_STATE_FILE = "state.msgpack"


class Outcome(msgspec.Struct):
    result: ExerciseResult
    code: list[Line]
    notes: list[Text]  # on the file that was graded

    def has_unlisted_suspect(self) -> bool:
        """Whether a suspect line is outside `code`, as in another module."""
        listed = {(line.path, line.number) for line in self.code}
        return any((s.line.path, s.line.number) not in listed for s in self.result.suspect_lines)


class PageState(msgspec.Struct):
    outcomes: dict[str, Outcome] = {}  # by exercise name
    versions: dict[str, str] = {}  # by page: a hash of what it was rendered from

    def record_result(self, course: Course, result: Result, submission: Submission) -> None:
        exercises = {exercise.name: exercise for exercise in course.exercises}
        for chapter in result.chapters:
            for entry in chapter.exercises:
                file = submission.files.get(
                    entry.module or submission.get_module(exercises[entry.id])
                )
                code = list_code(file, entry.id, set(exercises)) if file else []
                # The round trip gives the types of a stored outcome (1.0 for 1), and so its hash.
                encoded = msgspec.msgpack.encode(Outcome(entry, code, chapter.notes))
                self.outcomes[entry.id] = msgspec.msgpack.decode(encoded, type=Outcome)

    def get_status(self, name: str) -> str | None:
        """Return None if the exercise has not been checked."""
        return self.outcomes[name].result.status if name in self.outcomes else None

    def count_passed(self, names: list[str]) -> int:
        return sum(self.get_status(name) == "passed" for name in names)


def get_pages_directory(course: Course) -> Path:
    return course.root / "build" / "pages"


def read_state(course: Course) -> PageState:
    try:
        data = (get_pages_directory(course) / _STATE_FILE).read_bytes()
        return msgspec.msgpack.decode(data, type=PageState)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return PageState()


def write_state(course: Course, state: PageState) -> None:
    write_atomic(get_pages_directory(course) / _STATE_FILE, msgspec.msgpack.encode(state))
