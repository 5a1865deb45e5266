"""Atomic writes, TOML loading and bounded directory walks."""

import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.errors import InputError
from grader.i18n import tr
from grader.text import decode_text

Schema = TypeVar("Schema")


def write_atomic(path: Path, data: bytes | str) -> None:
    """Replace `path` in one step, so that an interruption or a full disk leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        temporary.write_bytes(data.encode(errors="replace") if isinstance(data, str) else data)
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def load_toml(path: Path, schema: type[Schema], strict: bool = True) -> Schema:
    """Parse `path` into `schema`. With `strict` off, a quoted number or date is accepted."""
    try:
        return msgspec.convert(tomllib.loads(decode_text(path.read_bytes())), schema, strict=strict)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        cause = str(error).replace("`datetime` with a timezone component", "a time with its zone")
        raise InputError(f"{path}: {cause}") from None


def walk_files(root: Path, max_entries: int, is_skipped: Callable[[str], bool]) -> Iterator[Path]:
    """Yield the files under `root`, except in linked directories and those that `is_skipped`."""
    entry_count = 0
    for directory, subdirectories, names in os.walk(root):
        entry_count += len(subdirectories) + len(names)
        if entry_count > max_entries:
            raise InputError(
                tr(
                    "{root} contains over {max_entries:,} files.",
                    root=root,
                    max_entries=max_entries,
                )
            )
        subdirectories[:] = [name for name in subdirectories if not is_skipped(name)]
        yield from (Path(directory, name) for name in names)
