"""Cache the results of pure functions, so that a class computes each expected value once."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from grader.cases import context
from grader.protocol.codec import CodecError, decode_value, encode_value

_MAX_CACHE_BYTES = 128 << 20
_IMMUTABLE = (type(None), int, float, complex, str, bytes, np.generic, frozenset)
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _ResultCache(dict[tuple[Callable[..., Any], bytes], Any]):
    size_bytes = 0


_results = _ResultCache()


class _NotPlainError(Exception):
    pass


def memoize(function: _Function) -> _Function:
    """Cache a case's pure helper or callback by its arguments. Its arrays are read-only."""

    @wraps(function)
    def call_memoized(*args: Any, **kwargs: Any) -> Any:
        return _call_cached(function, args, kwargs, shows_changes=True)

    return cast(_Function, call_memoized)


def memoize_reference(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    @wraps(function)
    def call_memoized(*args: Any, **kwargs: Any) -> Any:
        if not context.active:
            return _call_cached(function, args, kwargs, shows_changes=False)
        executor = context.active.executor
        # An expected value is that of the original arguments, whatever a solution did to them.
        mutations = executor.mutations
        with mutations.suspend_changes(name) if mutations.has_changes else nullcontext():
            return _call_cached(function, args, kwargs, not executor.copies_arguments)

    return call_memoized


def _call_cached(function: Callable[..., Any], args: Any, kwargs: Any, shows_changes: bool) -> Any:
    """With `shows_changes`, the caller sees what `function` does to its arguments."""
    try:
        return _get_cached_result(function, args, kwargs, shows_changes)
    except _NotPlainError:
        return function(*args, **kwargs)


def _get_cached_result(
    function: Callable[..., Any], args: Any, kwargs: Any, shows_changes: bool
) -> Any:
    try:
        key = function, encode_value([args, kwargs], _reject_object if shows_changes else None)
    except CodecError:
        raise _NotPlainError from None
    if key not in _results:
        if _results.size_bytes > _MAX_CACHE_BYTES:  # arguments derived from answers vary
            _results.clear()
            _results.size_bytes = 0
        copies = decode_value(key[1])
        result = function(*copies[0], **copies[1])
        _results[key] = result, encode_value(copies) != key[1]
        _results.size_bytes += 2 * len(key[1]) + 500
    result, changes_arguments = _results[key]
    if changes_arguments and shows_changes:
        raise _NotPlainError
    return _make_read_only(result)


def _reject_object(value: Any) -> None:
    if not isinstance(value, _IMMUTABLE):
        raise _NotPlainError


def _make_read_only(value: Any) -> Any:
    """Return a cached value in a form that no case can change."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif type(value) in (tuple, list, set):
        return type(value)(map(_make_read_only, value))
    elif type(value) is dict:
        return {key: _make_read_only(member) for key, member in value.items()}
    else:
        _reject_object(value)
    return value
