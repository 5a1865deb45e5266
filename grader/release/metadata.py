"""The files that describe a release: release.json, and a course.toml without the seed."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from grader.course.config import Assignment, Course
from grader.errors import InputError
from grader.i18n import tr

RELEASE_FILE = "release.json"


class Release(msgspec.Struct, frozen=True):
    course: str
    created: Annotated[datetime, msgspec.Meta(tz=True)] = msgspec.field(name="made")
    files: dict[str, str]  # content hashes by relative path

    @property
    def id(self) -> str:
        return hash_content(msgspec.json.encode(self.files, order="sorted"))[:7]

    def __str__(self) -> str:
        return tr("{id} of {created:%Y-%m-%d %H:%M} UTC", id=self.id, created=self.created)


def hash_content(data: bytes) -> str:
    """Hash `data` with normalised line endings, because git converts them on Windows."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def encode_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def parse_release(data: bytes, source: Path) -> Release:
    try:
        return msgspec.json.decode(data, type=Release)
    except msgspec.DecodeError as error:
        raise InputError(
            tr(
                "The {release_file} of {source} is invalid: {error}",
                release_file=RELEASE_FILE,
                source=source,
                error=error,
            )
        ) from None


def read_release(directory: Path) -> Release | None:
    path = directory / RELEASE_FILE
    return parse_release(path.read_bytes(), directory) if path.is_file() else None


def encode_settings(course: Course, assignments: dict[str, Assignment]) -> bytes:
    """Generate a course.toml from public fields only, omitting the seed and staff comments."""
    tables = {"": {"title": course.title, "allowed_imports": course.allowed_imports}}
    tables["\n[limits]\n"] = msgspec.structs.asdict(course.limits)
    for name, assignment in assignments.items():
        tables[f"\n[assignments.{_encode_toml_value(name)}]\n"] = msgspec.structs.asdict(assignment)
    text = ""
    for heading, table in tables.items():
        text += heading
        for key, value in table.items():
            if value is not None:
                text += f"{key} = {_encode_toml_value(value)}\n"
    return text.encode()


def _encode_toml_value(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False)
