"""Refuse a patch that cannot reach the worker, since its case would test something else."""

import sys
import traceback
from collections.abc import Iterable
from functools import cache, wraps
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import pytest

from grader.cases.context import is_case_running
from grader.errors import InternalError
from grader.messages import build_message

__tracebackhide__ = True
_FORWARDED_STREAMS = ("stdout", "stderr")


def install_patch_guards(test_paths: Iterable[Path]) -> None:
    """Call this after collection. `unittest.mock` is slow to import, so only its users pay."""
    _guard_monkeypatch()
    if "unittest.mock" in sys.modules or any(b"mock" in path.read_bytes() for path in test_paths):
        _guard_mock()


@cache
def _guard_monkeypatch() -> None:
    set_attribute, set_item = pytest.MonkeyPatch.setattr, pytest.MonkeyPatch.setitem

    @wraps(set_attribute)
    def set_attribute_checked(self: Any, target: Any, name: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(target, str):
            owner, _, attribute = target.rpartition(".")
            _check_attribute(resolve_name(owner), attribute)
        else:
            _check_attribute(target, name)
        set_attribute(self, target, name, *args, **kwargs)

    @wraps(set_item)
    def set_item_checked(self: Any, dic: Any, name: Any, value: Any) -> None:
        _check_mapping(dic)
        set_item(self, dic, name, value)

    pytest.MonkeyPatch.setattr = set_attribute_checked  # type: ignore[method-assign]
    pytest.MonkeyPatch.setitem = set_item_checked  # type: ignore[method-assign]


@cache
def _guard_mock() -> None:
    from unittest import mock

    # Every form of `patch` goes through one of these two methods.
    attribute_patcher: Any = mock._patch
    mapping_patcher: Any = mock._patch_dict
    patch_attribute, patch_mapping = attribute_patcher.get_original, mapping_patcher._patch_dict

    def patch_attribute_checked(self: Any) -> Any:
        _check_attribute(self.getter(), self.attribute)
        return patch_attribute(self)

    def patch_mapping_checked(self: Any) -> None:
        is_name = isinstance(self.in_dict, str)
        _check_mapping(resolve_name(self.in_dict) if is_name else self.in_dict)
        patch_mapping(self)

    attribute_patcher.get_original = patch_attribute_checked
    mapping_patcher._patch_dict = patch_mapping_checked


def _check_attribute(target: Any, name: str) -> None:
    if not isinstance(target, ModuleType | type) or hasattr(type(target), "__getattr__"):
        return  # an instance of the case's own, or a proxy, which forwards the assignment
    module = target.__module__ if isinstance(target, type) else target.__name__
    is_forwarded = target is sys and name in _FORWARDED_STREAMS
    if not is_forwarded and module.partition(".")[0] != "tests":
        _reject_patch(f"{target.__name__}.{name}")


def _check_mapping(mapping: Any) -> None:
    for name in ("os.environ", "sys.modules"):
        if mapping is resolve_name(name):
            _reject_patch(name)


def _reject_patch(name: str) -> None:
    modules = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    # A solution that runs in this process may patch what it likes.
    if is_case_running() and "grader.worker.dispatcher" not in modules:
        raise InternalError(build_message("case.patch", name=name))
