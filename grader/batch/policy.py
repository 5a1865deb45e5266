"""policy.toml: deadlines, late penalties, dropped cases and per-student overrides."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from grader.batch.store import ScoreAdjustment
from grader.errors import InputError, suggest_names
from grader.files import Schema, load_toml
from grader.messages import Message, build_message
from grader.tables.io import normalize_id

Time = Annotated[datetime, msgspec.Meta(tz=True)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]

CAP_REASON = "no score is above the maximum"

TEMPLATE = """\
# The grading policy for this assignment. Every run reads this file; none modifies it.
# Uncomment the lines that you need.

# due = 2027-03-01T23:59:59+08:00   # by default the assignment's, in course.toml
# timezone = "Asia/Shanghai"        # for times without one; by default that of `due`
# drop = ["test_some_case"]         # cases excluded from every score

# [late]
# percent_per_day = 10              # of the score, per day, rounded up
# max_percent = 50
# grace_minutes = 5

# [students."2023001"]
# due = 2027-03-04T23:59:59+08:00        # an extension
# received = 2027-03-01T21:30:00+08:00   # overrides the platform's time
# submission = "homework.zip"            # the upload to grade, even an unmatched one
# file = "final.py"                      # the file to grade, among several attempts
# adjust = [{ points = 1.5, reason = "Appeal upheld" }]
"""


class LatePenalty(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Percent
    max_percent: Percent = 100
    grace_minutes: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 0


class ManualAdjustment(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    points: Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
    reason: Annotated[str, msgspec.Meta(min_length=1)]
    bonus: bool = False  # whether it may raise the score above the maximum


class LabelledAdjustment(ManualAdjustment, frozen=True):
    """An adjustment from the decision store, where its reason may be shown to the student."""

    label: Message = Message("step.adjusted")


class StudentOverride(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    due: Time | None = None
    received: Time | None = None
    submission: str | None = None
    file: str | dict[str, str] | None = None  # in the upload: for all exercises, or by exercise
    adjust: ManualAdjustment | tuple[ManualAdjustment, ...] = ()
    student: str = ""  # the ID as written in the file

    @property
    def adjustments(self) -> tuple[ManualAdjustment, ...]:
        return self.adjust if isinstance(self.adjust, tuple) else (self.adjust,)


class Policy(msgspec.Struct, forbid_unknown_fields=True):
    due: Time | None = None
    timezone: str | None = None
    drop: tuple[str, ...] = ()
    late: LatePenalty | None = None
    students: dict[str, StudentOverride] = {}  # by normalized ID

    @property
    def zone(self) -> tzinfo | None:
        if self.timezone:
            return ZoneInfo(self.timezone)
        return self.due.tzinfo if self.due else None

    def get_override(self, student_id: str) -> StudentOverride:
        return self.students.get(normalize_id(student_id)) or StudentOverride()

    def count_late_days(self, student_id: str, received: datetime | None) -> int:
        due = self.get_override(student_id).due or self.due
        if not due or not received:
            return 0
        # Platforms display whole seconds, so a fraction of a second is not late.
        overdue = received.replace(microsecond=0) - due
        grace_period = timedelta(minutes=self.late.grace_minutes if self.late else 0)
        return max(0, math.ceil((overdue - grace_period) / timedelta(1)))

    def compute_adjustments(
        self, student_id: str, score: float, received: datetime | None, max_score: float = math.inf
    ) -> list[tuple[ScoreAdjustment, str]]:
        """Return each adjustment to `score`, paired with the reason that the student may see."""
        override, steps = self.get_override(student_id), []
        if self.late and (days := self.count_late_days(student_id, received)):
            percent = min(days * self.late.percent_per_day, self.late.max_percent)
            reason = f"{format_lateness(days)}, {percent:g}% off"
            points = round(-score * percent / 100, 6) + 0.0  # adding 0.0 normalizes -0.0
            code = "step.late_one_day" if days == 1 else "step.late"
            label = build_message(code, days=days, percent=f"{percent:g}")
            steps.append((ScoreAdjustment(points, reason, label), reason))
        for item in override.adjustments:  # its reason is for staff only: it may name a classmate
            label = item.label if isinstance(item, LabelledAdjustment) else Message("step.adjusted")
            step = ScoreAdjustment(item.points, f"adjusted: {item.reason}", label)
            steps.append((step, "adjusted"))
        if (total := round(score + math.fsum(step.points for step, _ in steps), 6)) < 0:
            reason = "no score is below zero"
            steps.append((ScoreAdjustment(-total, reason, Message("step.floor")), reason))
        bonus = math.fsum(max(item.points, 0) for item in override.adjustments if item.bonus)
        if (excess := round(total - max(max_score, score) - bonus, 6)) > 0:
            steps.append((ScoreAdjustment(-excess, CAP_REASON, Message("step.cap")), CAP_REASON))
        return steps


def format_lateness(days: int) -> str:
    return f"late by {days} {'day' if days == 1 else 'days'}"


def read_policy(path: Path, has_default_due: bool) -> Policy:
    """Read the file alone. `build_policy` returns the policy that is in force."""
    if not path.exists():
        return Policy()
    fields = load_toml(path, dict[str, Any])
    overrides = _convert_fields(fields.pop("students", {}), dict[str, Any], str(path))
    policy = _convert_fields(fields, Policy, str(path))
    for student_id, values in overrides.items():
        if (key := normalize_id(student_id)) in policy.students:
            raise InputError(f"{path} names the student {student_id} twice.")
        override = _convert_fields(values, StudentOverride, f"{path}, student {student_id}")
        policy.students[key] = replace(override, student=student_id)
    if policy.late and not (policy.due or has_default_due):
        raise InputError(f"{path} sets a late penalty, but neither it nor --only gives a due time.")
    try:
        ZoneInfo(policy.timezone or "UTC")
    except (KeyError, ValueError, OSError):
        cause = f"{policy.timezone} is not a time zone name such as Asia/Shanghai."
        raise InputError(f"{path}: {cause}") from None
    return policy


def _convert_fields(fields: object, schema: type[Schema], location: str) -> Schema:
    try:
        return msgspec.convert(fields, schema, strict=False)
    except msgspec.ValidationError as error:
        example = "a time with its zone, like 2027-03-01T23:59:59+08:00"
        cause = str(error).replace("`datetime` with a timezone component", example)
        cause = cause.replace("`datetime | null`", example).replace("`$.", "`")
        raise InputError(f"{location}: {cause}") from None


def resolve_dropped_cases(names: Iterable[str], case_ids: Iterable[str]) -> list[str]:
    """Resolve `names`, each a case ID or its suffix. Without [parameters], it matches them all."""
    ids_by_name: dict[str, list[str]] = {}
    for case_id in case_ids:
        test, bracket, parameters = case_id.partition("[")
        for name in {test, test.rpartition("/")[2], test.rpartition("::")[2]}:
            for alias in {name, name + bracket + parameters}:
                ids_by_name.setdefault(alias, []).append(case_id)
    for name in names:
        tests = sorted({case_id.partition("[")[0] for case_id in ids_by_name.get(name, ())})
        if not tests:
            hint = suggest_names(name, ids_by_name) or " The pages in staff/ show the case IDs."
            raise InputError(f"The policy drops {name}, which is not in this assignment.{hint}")
        if len(tests) > 1:
            raise InputError(f"The policy drops {name}, which could be {' or '.join(tests)}.")
    return sorted({case_id for name in names for case_id in ids_by_name[name]})
