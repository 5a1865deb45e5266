"""Apply to a case's arguments the changes that a solution made to its copies, and undo them."""

import copy
import dataclasses
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.protocol.records import get_fields, take_snapshot
from grader.protocol.values import IN_PLACE_UPDATES, is_mutable


class MutationLog:
    """A case's data may be shared with later cases and submissions, so every change is undone."""

    def __init__(self) -> None:
        self._entries: list[tuple[str, Any, Any]] = []  # (exercise, target, its other contents)

    def apply_change(self, exercise: str, target: Any, source: Any) -> bool:
        """Give `target` the contents of `source`. Return False if it cannot take them in place."""
        if not is_mutable(target) or not _is_same_type(target, source):
            return False
        if isinstance(target, tuple):
            pairs = zip(target, source, strict=False)
            is_updated = [self.apply_change(exercise, old, new) for old, new in pairs]
            return len(target) == len(source) and all(is_updated)
        if isinstance(target, list | dict):
            self._reuse_items(exercise, target, source)
        self._entries.append((exercise, target, _swap_contents(target, source)))
        return True

    @property
    def has_changes(self) -> bool:
        return bool(self._entries)

    def _reuse_items(self, exercise: str, target: Any, source: Any) -> None:
        """Put the mutable items of `target` into `source`, since the case may refer to them."""
        old_items = {key: item for key, item in _list_items(target) if is_mutable(item)}
        if not old_items:
            return
        unchanged = defaultdict(list)
        for item in reversed(old_items.values()):
            unchanged[take_snapshot(item)].append(item)
        changed_keys, reused = [], set()
        for key, item in _list_items(source):
            if is_mutable(item) and (matches := unchanged[take_snapshot(item)]):
                source[key] = matches.pop()
                reused.add(id(source[key]))
            elif key in old_items:
                changed_keys.append(key)
        for key in changed_keys:
            item = old_items[key]
            if id(item) not in reused and self.apply_change(exercise, item, source[key]):
                source[key] = item
                reused.add(id(item))

    def undo_changes(self) -> None:
        while self._entries:
            _, target, contents = self._entries.pop()
            _swap_contents(target, contents)

    @contextmanager
    def suspend_changes(self, exercise: str) -> Iterator[None]:
        """Show the arguments as they were before `exercise` changed them."""
        entries = [entry for entry in reversed(self._entries) if entry[0] == exercise]
        changed = [(target, _swap_contents(target, contents)) for _, target, contents in entries]
        try:
            yield
        finally:
            for target, contents in reversed(changed):
                _swap_contents(target, contents)


def _is_same_type(target: Any, source: Any) -> bool:
    if dataclasses.is_dataclass(target):
        return type(target).__name__ == type(source).__name__
    return isinstance(target, type(source))  # a defaultdict, for one, arrives as a dict


def _list_items(container: Any) -> list[tuple[Any, Any]]:
    return list(container.items() if isinstance(container, dict) else enumerate(container))


def _swap_contents(target: Any, source: Any) -> Any:
    """Update `target` from `source`, and return a copy of its earlier contents."""
    is_container = isinstance(target, list | dict | deque) or dataclasses.is_dataclass(target)
    earlier = copy.copy(target) if is_container else copy.deepcopy(target)
    if dataclasses.is_dataclass(target):
        for name, value in get_fields(source).items():
            object.__setattr__(target, name, value)
    else:
        update = next(f for cls, f in IN_PLACE_UPDATES.items() if isinstance(target, cls))
        update(target, source)
    return earlier
