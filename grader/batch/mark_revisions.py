"""The `revision` cell of an exported mark, which records what the row first showed."""

import hashlib
import re

from grader.decisions.records import Decision, Key
from grader.errors import InputError
from grader.tables.io import (
    normalize_id,
)

# The exported decision; digests of its key, points and comment; and the upload's checksum.
_REVISION = re.compile(r"r(\d{1,12})-(\w{6})-(\w{6})-(\w{6})-(\w*)")


def format_revision(key: Key, revision: int, points: float | None, comment: str, basis: str) -> str:
    return f"r{revision}-{_hash_key(key)}-{hash_points(points)}-{hash_text(comment)}-{basis}"


def parse_revision(
    text: str, key: Key, history: list[Decision]
) -> tuple[int, tuple[str, str], str]:
    match = _REVISION.fullmatch(text.lower())
    revisions = [0, *(decision.revision for decision in history)]
    if not match or int(match[1]) not in revisions or match[2] != _hash_key(key):
        raise InputError(f"the revision {text!r:.60} was not exported for this row of this batch.")
    return int(match[1]), (match[3], match[4]), match[5]


def _hash_key(key: Key) -> str:
    return hash_text(f"{normalize_id(key.student)} {key.subject}")


def hash_points(points: float | None) -> str:
    """A spreadsheet saves a number as displayed, often to two decimals."""
    return hash_text("" if points is None else f"{points + 1e-9:.2f}")


def hash_text(text: str) -> str:
    return hashlib.sha256(ascii(text.split()).encode()).hexdigest()[:6]
