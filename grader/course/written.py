"""Written questions: parts of an assignment that staff mark, declared in course.toml."""

import hashlib
from typing import Annotated

import msgspec

WRITTEN_FILE = "written.json"  # replaces the [written] tables in a handout
Name = Annotated[str, msgspec.Meta(pattern=r"\A[\w-]{1,100}\Z")]
NonEmptyText = Annotated[str, msgspec.Meta(pattern=r"\S")]
SignedPoints = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class RubricEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: NonEmptyText
    points: SignedPoints
    id: Name | None = None

    @property
    def key(self) -> str:
        """What a mark refers to. It is never the index, so reordering changes no mark."""
        return self.id or hashlib.sha256(" ".join(self.text.split()).encode()).hexdigest()[:8]


class WrittenQuestion(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    title: NonEmptyText
    points: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    statement: str = ""
    rubric: tuple[RubricEntry, ...] = ()  # staff only, until a mark uses an entry
    answer: str = ""  # staff only


class AssignedQuestions(msgspec.Struct, frozen=True):
    exercises: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class ReleasedQuestions(msgspec.Struct, frozen=True):
    """WRITTEN_FILE. Version 1 refuses a course.toml that declares or assigns a question."""

    questions: dict[str, WrittenQuestion] = {}
    assignments: dict[str, AssignedQuestions] = {}
