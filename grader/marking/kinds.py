"""The decisions that markers record. Each comment on a kind gives the parts of its key."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from grader.course.written import NonEmptyText, SignedPoints
from grader.decisions.records import Key, Kind
from grader.tables.io import normalize_id

MAX_COMMENT_LENGTH = 10_000
CommentText = Annotated[str, msgspec.Meta(max_length=MAX_COMMENT_LENGTH)]
Points = Annotated[float, msgspec.Meta(ge=0, le=1e6)]


class RubricItem(msgspec.Struct, frozen=True, omit_defaults=True):
    text: NonEmptyText
    points: SignedPoints
    is_deleted: bool = False  # it then counts in no mark


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """With neither `items` nor `points`, the question is still unmarked."""

    items: tuple[str, ...] = ()  # IDs of rubric items
    points: Points | None = None  # a direct score, which replaces the sum of `items`
    comment: CommentText = ""


class Credit(msgspec.Struct, frozen=True, omit_defaults=True):
    points: SignedPoints = 0.0  # added to the exercise's score, within 0 and its maximum
    comment: CommentText = ""
    graded_score: float | None = None  # the score that the marker saw


class Comment(msgspec.Struct, frozen=True, omit_defaults=True):
    subject: str = ""  # a question or an exercise; empty for the whole submission
    text: CommentText = ""
    saved_id: str = ""  # a SAVED_COMMENT, whose current text replaces `text`
    file: str = ""  # a path in the submission
    line: Annotated[int, msgspec.Meta(ge=0)] = 0  # from 1; 0 for no line
    code: CommentText = ""  # the text of that line


class SavedComment(msgspec.Struct, frozen=True, omit_defaults=True):
    text: CommentText
    subject: str = ""  # the question or exercise that it is offered for; empty for all


class Appeal(msgspec.Struct, frozen=True, omit_defaults=True):
    subject: str = ""
    request: CommentText = ""  # staff only
    outcome: Literal["open", "upheld", "rejected"] = "open"
    response: CommentText = ""  # shown to the student once the appeal is decided
    points: SignedPoints = 0.0  # added after the late penalty, if upheld


class LeadVerdict(msgspec.Struct, frozen=True):
    verdict: Literal["cleared", "confirmed"]
    chapter: str
    students: tuple[str, ...]


RUBRIC_ITEM = Kind("rubric_item", RubricItem)  # see build_item_key
DEDUCTIVE = Kind("deductive", bool)  # question: whether its marks start from the maximum
MARK = Kind("mark", Mark)  # student, question
CREDIT = Kind("credit", Credit)  # student, exercise
COMMENT = Kind("comment", Comment)  # student, generated ID
SAVED_COMMENT = Kind("saved_comment", SavedComment)  # generated ID
APPEAL = Kind("appeal", Appeal)  # student, generated ID
LEAD = Kind("lead", LeadVerdict)  # see build_lead_key; it changes no score
MISCONDUCT = Kind("misconduct", bool)  # student: the score is 0, and a total never drops it


def generate_id() -> str:
    return secrets.token_hex(4)


def build_item_key(question: str, item_id: str) -> Key:
    return Key(RUBRIC_ITEM, "", f"{question}/{item_id}")


def build_lead_key(chapter: str, students: Iterable[str]) -> Key:
    """A cluster that gains or loses a student has a new key, and so is undecided again."""
    digest = hashlib.sha256(ascii(sorted(map(normalize_id, students))).encode()).hexdigest()
    return Key(LEAD, "", f"{chapter}/{digest[:12]}")
