"""scores.json: the student-visible part of a result, as docs/scores.schema.json describes it."""

from typing import Annotated, Literal

import msgspec

from grader.errors import InputError
from grader.grading.result import CaseStatus, ExerciseResult, ExerciseStatus, Result
from grader.messages import Text
from grader.reports.translation import translate_result

Name = Annotated[str, msgspec.Meta(pattern=r"\A[\w-]{1,100}\Z")]
Points = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class CaseScore(msgspec.Struct):
    title: str
    hidden: bool
    status: CaseStatus
    score: Points
    max_score: Points
    message: str | None


class SuspectLocation(msgspec.Struct):
    file: str
    line: Annotated[int, msgspec.Meta(ge=1)]


class ExerciseScore(msgspec.Struct):
    id: Name
    status: ExerciseStatus
    score: Points
    max_score: Points
    optional: bool
    diagnosis: str | None
    cases: list[CaseScore]
    suspect_lines: Annotated[list[SuspectLocation], msgspec.Meta(max_length=3)] = []


class ChapterScore(msgspec.Struct):
    id: Name
    score: Points
    max_score: Points
    exercises: list[ExerciseScore]


class Scores(msgspec.Struct, kw_only=True):
    schema: Literal[1]
    student: str = ""
    score: Points
    max_score: Points
    chapters: list[ChapterScore]

    @property
    def exercises(self) -> list[ExerciseScore]:
        return [exercise for chapter in self.chapters for exercise in chapter.exercises]


def build_scores(result: Result) -> Scores:
    """Keep the student-visible fields of `result`, with every message rendered."""
    chapters = [
        ChapterScore(c.id, c.score, c.max_score, list(map(_build_exercise_score, c.exercises)))
        for c in translate_result(result).chapters
    ]
    student = result.student.encode(errors="replace").decode()
    score, max_score = result.score, result.max_score
    return Scores(schema=1, student=student, score=score, max_score=max_score, chapters=chapters)


def _build_exercise_score(exercise: ExerciseResult) -> ExerciseScore:
    cases = [
        CaseScore(c.title, c.hidden, c.status, c.score, c.max_score, _render_text(c.message))
        for c in exercise.cases
    ]
    diagnosis = _render_text(exercise.diagnosis)
    points = exercise.score, exercise.max_score
    locations = [SuspectLocation(s.line.path, s.line.number) for s in exercise.suspect_lines]
    return ExerciseScore(
        exercise.id, exercise.status, *points, exercise.optional, diagnosis, cases, locations
    )


def _render_text(text: Text | None) -> str | None:
    return None if text is None else str(text)


def encode_scores(result: Result) -> bytes:
    return msgspec.json.format(msgspec.json.encode(build_scores(result)), indent=1) + b"\n"


def decode_scores(data: bytes) -> Scores:
    """Parse and validate a scores.json, which a student may have written."""
    try:
        scores = msgspec.json.decode(data, type=Scores)
        cases = [case for exercise in scores.exercises for case in exercise.cases]
        for parts in ([scores], scores.chapters, scores.exercises, cases):
            if any(part.score > part.max_score for part in parts):
                raise ValueError("a score is above its maximum")
    except (ValueError, RecursionError) as error:
        raise InputError(f"scores.json is not as the grader writes it: {error!s:.200}") from None
    return scores
