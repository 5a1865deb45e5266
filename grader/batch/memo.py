"""Values derived from a batch's files, stored so that a run recomputes only what changed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from grader.files import write_atomic
from grader.pool import map_parallel

Item = TypeVar("Item")
Value = TypeVar("Value")

_MIN_ITEMS_PER_PROCESS = 10


class MemoFile(Generic[Value]):
    """A table of values by key, in the file `path`. Another `version` discards the whole table."""

    def __init__(self, path: Path, version: str, value_type: Any) -> None:
        self._path, self._version = path, version
        self._decoder = msgspec.msgpack.Decoder(value_type)
        self._stored: dict[str, msgspec.Raw] = {}
        self._used: dict[str, msgspec.Raw] = {}
        with suppress(FileNotFoundError, msgspec.DecodeError):
            file_type = tuple[str, dict[str, msgspec.Raw]]
            stored_version, entries = msgspec.msgpack.decode(path.read_bytes(), type=file_type)
            if stored_version == version:
                self._stored = entries

    def map_items(
        self,
        function: Callable[[Item], Value],
        items: Sequence[Item],
        keys: Sequence[str | None],
        process_count: int,
        is_reusable: Callable[[Value], bool] = lambda _: True,
    ) -> list[Value]:
        """Return `function(item)` for each of `items`.

        A value is stored unless its key is None or `is_reusable` rejects it.
        """
        values: dict[int, Value] = {}
        for index, key in enumerate(keys):
            if key is not None and key in self._stored:
                with suppress(ValueError):  # a corrupt entry is computed again
                    values[index] = self._decoder.decode(self._stored[key])
                    self._used[key] = self._stored[key]
        pending = [index for index in range(len(items)) if index not in values]
        outputs = map_parallel(
            lambda index: function(items[index]),
            pending,
            process_count,
            min_jobs_per_process=_MIN_ITEMS_PER_PROCESS,
        )
        for index, value in outputs:
            values[index] = value
            if (key := keys[index]) is not None and is_reusable(value):
                with suppress(UnicodeEncodeError):  # a file name that is not valid Unicode
                    self._used[key] = msgspec.Raw(msgspec.msgpack.encode(value))
        return [values[index] for index in range(len(items))]

    def save_entries(self) -> None:
        """Store the values that `map_items` returned, and discard all others."""
        if self._used.keys() != self._stored.keys():
            write_atomic(self._path, msgspec.msgpack.encode((self._version, self._used)))
        self._stored, self._used = {}, {}


def get_file_identity(path: Path) -> str:
    """Return a key that changes when the file is modified or replaced."""
    status = path.stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
