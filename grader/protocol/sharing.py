"""Keep both copies of a value equal while a case and a solution both refer to it.

Otherwise a class that stores its argument, or returns its own list, would pass a test for copying.
"""

import dataclasses
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

from numpy import ndarray

from grader.protocol.records import get_fields, take_snapshot
from grader.protocol.values import is_mutable

Key = tuple[int, int]  # the index of a call in its case, and of an argument or RESULT_INDEX
RESULT_INDEX = -1
MAX_VALUE_BYTES = 64 << 10
# Every call compares every shared value, which without a limit would take quadratic time.
_MAX_COMPARED_BYTES = 1 << 20
_COMPARISON_OVERHEAD_BYTES = 200


class SharedValues:
    """One side's copies, for one case."""

    def __init__(self) -> None:
        self._entries: dict[Key, tuple[Any, bytes]] = {}  # with the latest snapshot
        self._remaining_bytes = _MAX_COMPARED_BYTES

    def add_value(self, key: Key, value: Any) -> None:
        self._entries.pop(key, None)
        if self._remaining_bytes > 0 and is_mutable(value):
            snapshot = take_snapshot(value)
            self._remaining_bytes -= min(len(snapshot), MAX_VALUE_BYTES)
            self._remaining_bytes -= _COMPARISON_OVERHEAD_BYTES
            if 0 < len(snapshot) <= MAX_VALUE_BYTES:
                self._entries[key] = value, snapshot

    def collect_changes(self) -> dict[Key, Any]:
        """Return the values that this side has changed since they were last exchanged."""
        changes = {}
        for key, (value, snapshot) in list(self._entries.items()):
            self.add_value(key, value)
            if key in self._entries and self._entries[key][1] != snapshot:
                changes[key] = value
        return changes

    def apply_changes(self, changes: dict[Key, Any], update: Callable[[Any, Any], Any]) -> None:
        """Call `update(own copy, changed copy)` for each of the other side's `changes`."""
        for key in [key for key in self._entries if key in changes]:
            value = self._entries[key][0]
            update(value, changes[key])
            self.add_value(key, value)


def is_retained(holder: list[Any], index: int) -> bool:
    """Whether anything but `holder` refers to the value at `index`, or to a mutable part of it."""
    return _count_references(holder, index) > _count_references([[]], 0)


def _count_references(holder: list[Any], index: int) -> int:
    parts = {id(holder[index]): holder[index]}
    pending = list(parts)
    while pending:
        found = {id(part): part for part in _list_parts(parts[pending.pop()]) if is_mutable(part)}
        pending += found.keys() - parts.keys()
        parts |= found
    return max(map(sys.getrefcount, parts.values()))


def _list_parts(value: Any) -> Any:
    if isinstance(value, ndarray):
        return [value.base]  # of a view
    if dataclasses.is_dataclass(value):
        return get_fields(value).values()
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple | deque) else ()
