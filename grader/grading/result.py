"""The result of grading one submission. Every report is a function of this record."""

from typing import Literal

import msgspec

from grader.messages import Text

CaseStatus = Literal["passed", "failed", "todo", "error", "timeout", "grader_error"]
ExerciseStatus = Literal["passed", "partial", "failed", "todo", "grader_error"]


class Line(msgspec.Struct, frozen=True):
    """A line of the student's own code."""

    path: str
    number: int
    code: str
    cell: int = 0  # in a notebook; `path` then names the cell too, and `number` counts from its top


class SuspectLine(msgspec.Struct, frozen=True):
    """A line that probably holds a fault."""

    line: Line
    reason: Text  # the kind of fault, never its repair
    context: tuple[Line, ...] = ()  # the lines around it, itself included


class Panel(msgspec.Struct, frozen=True):
    """One plot, as plain data. Equal panels are rendered once."""

    title: Text
    layers: bytes  # encoded by protocol.codec
    x: Text
    y: Text
    equal: bool
    is_shared: bool = False  # it shows only the course's data, so every student gets the same


class Figure(msgspec.Struct, frozen=True):
    caption: Text
    panels: tuple[Panel, ...]


class Detail(msgspec.Struct, omit_defaults=True):
    """Diagnostics of one case. Those of a hidden case are for staff only."""

    message: Text = ""
    trace: tuple[Line, ...] = ()  # innermost last
    output: str = ""
    call: str = ""  # Python source that reproduces the last call
    answer: str = ""
    expected: str = ""
    figures: tuple[Figure, ...] = ()
    is_truncated: bool = False  # whether `call`, `answer` or `expected` was shortened


class CaseResult(msgspec.Struct):
    id: str  # pytest's node id; it may name hidden data
    title: str
    hidden: bool
    status: CaseStatus
    weight: float
    message: Text | None = None  # safe for the student
    detail: Detail | None = None
    score: float = 0.0
    max_score: float = 0.0
    input_bytes: int = 0  # size of the encoded arguments; set only for a failed public case


class ExerciseResult(msgspec.Struct):
    id: str
    points: float  # including the hidden cases, whether or not they ran
    optional: bool  # reported, but excluded from every total
    cases: list[CaseResult]
    diagnosis: Text | None = None
    line: Line | None = None  # where the function is defined
    # Set if time cost points. Only a "doubtful" timeout was near the limit.
    timeout: Literal["confirmed", "doubtful"] | None = None
    module: str = ""  # the attempt that was chosen, if there were several
    # Equal for two students who fail the same cases with the same answers. For staff only.
    answer_digest: str | None = None
    status: ExerciseStatus = "todo"
    score: float = 0.0
    max_score: float = 0.0
    suspect_lines: list[SuspectLine] = []  # likeliest first; set by grader.localization


class ChapterResult(msgspec.Struct):
    id: str
    title: str
    exercises: list[ExerciseResult]
    notes: list[Text] = []  # which file was graded, and top-level lines that were skipped
    score: float = 0.0
    max_score: float = 0.0


class Result(msgspec.Struct):
    student: str
    chapters: list[ChapterResult]
    checksum: str  # of the code that was graded
    with_hidden: bool
    confinement: str
    score: float = 0.0
    max_score: float = 0.0
    schema: int = 1

    @property
    def exercises(self) -> list[ExerciseResult]:
        return [exercise for chapter in self.chapters for exercise in chapter.exercises]

    @property
    def has_grader_error(self) -> bool:
        return any(exercise.status == "grader_error" for exercise in self.exercises)
