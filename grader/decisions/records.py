"""The types of a staff decision."""

import getpass
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec


@dataclass(frozen=True)
class Kind:
    """A kind of decision. A feature adds one by defining a constant; the schema is unchanged."""

    name: str
    value_type: Any  # any type that msgspec can validate


@dataclass(frozen=True)
class Key:
    """What a decision is about. The latest decision with a key is the one in force."""

    kind: Kind
    student: str = ""  # empty for the whole class; compared as a normalized ID
    subject: str = ""  # distinguishes decisions of one kind, such as a question or a case ID


@dataclass(frozen=True)
class Attribution:
    author: str
    source: str  # "policy", "gradebook", "migration", "app", ...
    reason: str = ""
    is_staff_only: bool = True  # whether `reason` is hidden from the student
    basis: str = ""  # what the author saw, such as a row revision or a submission checksum


class Decision(msgspec.Struct, frozen=True):
    revision: int  # the position in the log, from 1
    kind: str
    student: str
    subject: str
    value: Any  # JSON data; None lifts the decision
    author: str
    source: str
    reason: str
    is_staff_only: bool
    basis: str
    time: datetime
    previous_revision: int  # of the decision that this one replaces, or 0
    undone_revision: int  # of the decision that this one undoes, or 0

    def decode_value(self, kind: Kind) -> Any:
        """Return `value` as `kind.value_type`, or None if the decision is lifted."""
        return None if self.value is None else msgspec.convert(self.value, kind.value_type)

    def format_attribution(self) -> str:
        return f"{self.author} ({self.source}, {self.time:%Y-%m-%d %H:%M} UTC)"


class ConflictError(Exception):
    """The key's latest decision, `current`, is not the revision that the caller expected."""

    def __init__(self, expected_revision: int, current: Decision | None) -> None:
        actual = current.revision if current else 0
        super().__init__(f"expected revision {expected_revision}, but the latest is {actual}")
        self.current = current


def get_login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user ID may have no account
        return "unknown"
