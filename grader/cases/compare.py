"""Conversions, checks and formatting that the comparisons in `expect` share."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from os.path import commonprefix
from typing import Any

import numpy as np

from grader.cases.coerce import describe_value, is_tensor
from grader.cases.outcomes import Mismatch
from grader.messages import Message, build_message

__tracebackhide__ = True
Name = str | Sequence[str]
_MAX_SMALL_SIZE = 200  # up to this many entries, a list is faster than an array
_MIN_LARGE_INTEGER = 500_000  # below this, the default tolerance distinguishes integers


def build_mismatch(code: str, name: str, values: Sequence[Any] = (), **fields: Any) -> Mismatch:
    """Build the error for `expect.<code>`. `values` is (actual, expected), for diagnosis."""
    return Mismatch(Message(f"expect.{code}", {"name": name} | fields), name, *values)


def unwrap_scalar(value: Any) -> Any:
    """Convert a numpy scalar or 0-d array to a Python scalar, and a tensor to an array."""
    if type(value) not in (float, np.ndarray) and is_tensor(value):
        value = value.detach().numpy()
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def split_table(value: Any) -> dict[str, Any] | None:
    """Return the labels and the values of a DataFrame or a Series, or None for anything else."""
    if not type(value).__module__.startswith("pandas") or not hasattr(value, "iloc"):
        return None
    if value.ndim == 1:
        return {"index": list(value.index), "values": _list_cells(value)}
    columns = {f"column {label}": _list_cells(column) for label, column in value.items()}
    return {"index": list(value.index), "columns": list(value.columns), **columns}


def _list_cells(column: Any) -> list[Any]:
    """A missing value is None, which equals itself where NaN does not."""
    return column.astype(object).where(column.notna(), None).tolist()


def is_large_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and abs(int(value)) >= _MIN_LARGE_INTEGER


def is_float_compatible(value: Any) -> bool:
    """Whether `value` is a number, array or rectangular list that has no large integer."""
    if not isinstance(value, np.ndarray | list | int | float):
        return False
    try:
        array = np.asarray(value)
    except ValueError:
        return False
    if array.dtype.kind not in "iuf":
        return array.dtype.kind == "b"
    is_float_array = array is value and array.dtype.kind == "f"
    if is_float_array or not (abs(array * 1.0) >= _MIN_LARGE_INTEGER).any():
        return True
    return not any(map(is_large_integer, np.asarray(value, object).flat))


def compare_fractions(actual: float, expected: float, name: str, rtol: float, atol: float) -> None:
    """Compare in exact arithmetic, since a float drops the last digits of a large integer."""
    with suppress(ValueError, OverflowError):  # not finite
        tolerance = Fraction(atol) + Fraction(rtol) * abs(Fraction(expected))
        if abs(Fraction(actual) - Fraction(expected)) <= tolerance:
            return
    error = build_inequality_error(actual, expected, name)
    with suppress(OverflowError):
        if float(actual) != float(expected):
            error.actual, error.expected = float(actual), float(expected)
    raise error


def build_inequality_error(actual: Any, expected: Any, name: str) -> Mismatch:
    """Long values are truncated around their first difference."""
    texts = [repr(actual), repr(expected)]
    prefix_length = len(commonprefix(texts))
    if prefix_length > 150:
        texts = ["..." + text[prefix_length - 50 :] for text in texts]
    texts = [text if len(text) <= 200 else f"{text[:200]}..." for text in texts]
    return build_mismatch("value", name, actual=texts[0], expected=texts[1])


def to_real_array(value: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(value)
    except ValueError:
        raise build_mismatch("ragged", name) from None
    if array.dtype.kind not in "biuf":
        code = "complex" if array.dtype.kind == "c" else "not_real"
        raise build_mismatch(code, name, actual=describe_value(value))
    return array


def to_matching_arrays(actual: Any, expected: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return float arrays of one shape; `actual` must be finite wherever `expected` is."""
    actual, expected = to_real_array(actual, name), np.asarray(expected)
    are_booleans = actual.dtype.kind == "b" == expected.dtype.kind
    if are_booleans and actual.shape == expected.shape == () and actual != expected:
        raise build_inequality_error(bool(actual), bool(expected), name)
    arrays = actual, expected = actual.astype(float, copy=False), expected.astype(float, copy=False)
    if actual.shape != expected.shape:
        if not actual.size and not expected.size and (0,) in (actual.shape, expected.shape):
            return expected, expected
        shape = str(expected.shape) if expected.ndim else Message("answer.number")
        raise build_mismatch("shape", name, arrays, actual=str(actual.shape), expected=shape)
    if not _is_all_true(np.isfinite(actual)):
        require_all(np.isfinite(actual) | (actual == expected), "not_finite", name, arrays)
    return arrays


def _is_all_true(valid: Any) -> bool:
    return np.count_nonzero(valid) == valid.size  # several times faster than valid.all()


def require_all(valid: Any, code: str, name: str, arrays: Sequence[Any], **fields: Any) -> None:
    """Report the first entry of `arrays[0]` at which `valid` is false."""
    if not _is_all_true(valid):
        index, entry = _find_first_invalid(valid, name)
        actual = f"{arrays[0][index]:g}"
        raise build_mismatch(code, name, arrays, entry=entry, actual=actual, **fields)


def are_clearly_close(actual: Any, expected: Any, atol: float) -> bool:
    """Accept the usual right answer without numpy's overhead. If false, it may still be close."""
    cls = type(actual)
    if cls is float:
        return type(expected) is float and abs(actual - expected) <= atol
    if cls in (int, bool, str):
        return type(expected) is cls and actual == expected
    if cls is not np.ndarray or not actual.ndim or not 0 < actual.size <= _MAX_SMALL_SIZE:
        return False
    if type(expected) is list:
        with suppress(ValueError):  # ragged
            expected = np.asarray(expected)
    if type(expected) is not np.ndarray or actual.shape != expected.shape:
        return False
    if actual.dtype.kind not in "biuf" or expected.dtype.kind not in "biuf":
        return False
    entries = expected.ravel().tolist()
    distance = math.dist(actual.ravel().tolist(), entries)  # at least that of each entry
    return distance <= atol and math.hypot(*entries) < _MIN_LARGE_INTEGER - atol


@np.errstate(invalid="ignore")
def compare_arrays(
    actual: np.ndarray, expected: np.ndarray, name: str, rtol: float, atol: float, code: str
) -> None:
    valid = (abs(actual - expected) - rtol * abs(expected) <= atol) | (actual == expected)
    if not _is_all_true(valid):
        index, entry = _find_first_invalid(valid, name)
        numbers = format_distinct(actual[index], expected[index])
        message = build_message(f"expect.{code}", name=entry, **numbers)
        if valid.size > 1:
            count = int((~valid).sum())
            message = build_message("expect.counted", message=message, count=count, size=valid.size)
        raise Mismatch(message, name, actual, expected)


def _find_first_invalid(valid: np.ndarray, name: str) -> tuple[tuple[Any, ...], str]:
    index = np.unravel_index(np.argmin(valid), valid.shape)
    return index, f"{name}[{', '.join(map(str, index))}]" if index else name


def format_distinct(actual: float, expected: float) -> dict[str, Any]:
    """Format both numbers as message parameters, with the fewest digits that distinguish them."""
    start = 15 if float(actual).is_integer() and float(expected).is_integer() else 3
    digits = next((n for n in range(start, 17) if f"{actual:.{n}g}" != f"{expected:.{n}g}"), 17)
    return {"actual": f"{actual + 0:.{digits}g}", "expected": f"{expected + 0:.{digits}g}"}


def zip_items(actual: Any, expected: Any, name: Name) -> list[tuple[Any, Any, str]]:
    """Return (actual item, expected item, item name) for two sequences of equal length."""
    if not isinstance(actual, list | tuple | np.ndarray) or len(actual) != len(expected):
        name = name if isinstance(name, str) else "answer"
        raise build_mismatch("length", name, actual=describe_value(actual), length=len(expected))
    names = [f"{name}[{i}]" for i in range(len(expected))] if isinstance(name, str) else name
    return list(zip(actual, expected, names, strict=True))


def compare_directions(
    actual: Any, expected: Any, name: str, tolerance: float, opposite_code: str | None
) -> None:
    """Require parallel vectors. Opposite ones pass only if `opposite_code` is None."""
    arrays = actual, expected = to_matching_arrays(actual, expected, name)
    if not np.count_nonzero(expected):
        return compare_arrays(actual, expected, name, 0, tolerance, "value")
    if not np.count_nonzero(actual):
        raise build_mismatch("zero_vector", name)
    units = [v / _compute_norm(v) for v in (array / abs(array).max() for array in arrays)]
    if _compute_norm(units[0] + units[1]) <= tolerance:
        if opposite_code:
            raise build_mismatch(opposite_code, name, units)
    elif _compute_norm(units[0] - units[1]) > tolerance:
        texts = [", ".join(f"{x:.6g}" for x in array.ravel()[:8] + 0) for array in arrays]
        code = "direction" if opposite_code else "axis"
        raise build_mismatch(code, name, actual=texts[0], expected=texts[1])
    return None


def _compute_norm(array: np.ndarray) -> float:
    return math.sqrt(np.vdot(array, array))


def compare_members(actual: Any, expected: Iterable[Any], name: str, noun: str) -> None:
    """Compare as sets. `noun` is "members" or "keys", and selects the message codes."""
    counts, members = Counter(list_members(actual, name)), set(map(to_hashable, expected))
    differences = {
        "missing": members - counts.keys(),
        "unexpected": counts.keys() - members,
        "duplicate": {member for member, count in counts.items() if count > 1},
    }
    for kind, difference in differences.items():
        if difference:
            listing = ", ".join(sorted(map(format_member, difference))[:5])
            raise build_mismatch(f"{kind}_{noun}", name, members=listing[:300])


def list_members(value: Any, name: str, code: str = "not_collection") -> list[Any]:
    if not isinstance(value, list | tuple | set | frozenset | np.ndarray):
        raise build_mismatch(code, name, actual=describe_value(value))
    return list(map(to_hashable, value))


def to_hashable(value: Any) -> Any:
    """Convert numpy values to Python values, lists to tuples and sets to frozensets."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(to_hashable, value))
    return frozenset(map(to_hashable, value)) if isinstance(value, set | frozenset) else value


def format_member(member: Any) -> str:
    if isinstance(member, frozenset):  # its iteration order differs between runs
        return "{" + ", ".join(sorted(map(format_member, member))) + "}"
    return repr(member)
