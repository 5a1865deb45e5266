"""One assertion for each equivalence. Each checks type, shape and finiteness before values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from grader.cases import compare
from grader.cases.coerce import describe_value, simplify_number
from grader.cases.compare import Name, build_mismatch, compare_arrays, to_matching_arrays
from grader.cases.outcomes import Mismatch
from grader.cases.tracer import traceable
from grader.protocol.records import get_fields

__tracebackhide__ = True
RTOL, ATOL = 1e-6, 1e-8
_WIDE_DTYPES = {"i": np.int64, "u": np.int64, "f": np.float64}


def that(condition: Any, message: str) -> None:
    if not condition:
        raise Mismatch(message, "answer")


@traceable
def array(
    actual: Any, shape: Sequence[int | None], name: str = "answer", below: int | None = None
) -> np.ndarray:
    """Return `actual` as a finite array of `shape`; with `below`, of integers in [0, below)."""
    values = compare.to_real_array(actual, name)
    if not values.size and values.ndim == 1 and None in shape:
        values = values.reshape([length or 0 for length in shape])
    lengths = zip(shape, values.shape, strict=False)
    if values.ndim != len(shape) or any(expected not in (None, n) for expected, n in lengths):
        pattern = str(tuple(shape)).replace("None", "any")
        raise build_mismatch("shape", name, [values], actual=str(values.shape), expected=pattern)
    is_float = values.dtype.kind == "f"
    if is_float:
        compare.require_all(np.isfinite(values), "not_finite", name, [values])
    if below is None:  # in a narrow dtype, the case's own arithmetic could overflow
        return values.astype(_WIDE_DTYPES.get(values.dtype.kind, bool), copy=False)
    valid = (values >= 0) & (values < below)
    if is_float:
        valid &= values == np.rint(values)
    compare.require_all(valid, "out_of_range", name, [values], maximum=str(below - 1))
    return values.astype(int)


@traceable
def close(
    actual: Any, expected: Any, name: Name = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert equality within tolerance. Tuples, lists and dicts are compared item by item."""
    if type(name) is str and compare.are_clearly_close(actual, expected, atol):
        return None
    actual, expected = compare.unwrap_scalar(actual), compare.unwrap_scalar(expected)
    if float in (type(actual), type(expected)):  # exact types are compared exactly with each other
        actual, expected = simplify_number(actual), simplify_number(expected)
    if type(actual) in (float, int) and type(expected) in (float, int):
        if compare.is_large_integer(actual) or compare.is_large_integer(expected):
            if type(actual) is type(expected) and rtol <= RTOL:
                rtol = 0
            return compare.compare_fractions(actual, expected, str(name), rtol, atol)
        if actual == expected or abs(actual - expected) <= atol + rtol * abs(expected) < np.inf:
            return None
    are_arrays = compare.is_float_compatible(expected) and (
        isinstance(expected, np.ndarray) or compare.is_float_compatible(actual)
    )
    if are_arrays and isinstance(name, str):
        compare_arrays(*to_matching_arrays(actual, expected, name), name, rtol, atol, "value")
    elif isinstance(expected, dict):
        name = name if isinstance(name, str) else "answer"
        if not isinstance(actual, dict):
            raise build_mismatch("not_dict", name, actual=describe_value(actual))
        compare.compare_members(list(actual), expected, name, "keys")
        for key, expected_item in expected.items():
            close(actual[key], expected_item, f"{name}[{key!r}]", rtol, atol)
    elif isinstance(expected, list | tuple | np.ndarray):
        for actual_item, expected_item, item_name in compare.zip_items(actual, expected, name):
            close(actual_item, expected_item, item_name, rtol, atol)
    elif expected_table := compare.split_table(expected):
        if type(actual) is not type(expected):
            raise compare.build_inequality_error(
                type(actual).__name__, type(expected).__name__, str(name)
            )
        close(compare.split_table(actual), expected_table, name, rtol, atol)
    elif is_dataclass(type(expected)) and is_dataclass(type(actual)):
        close(get_fields(actual), get_fields(expected), name, rtol, atol)
    elif isinstance(expected, set | frozenset):
        same_set(actual, expected, str(name))
    elif isinstance(actual, np.ndarray) or actual != expected:
        raise compare.build_inequality_error(actual, expected, str(name))
    return None


@traceable
def equal(actual: Any, expected: Any, name: Name = "answer") -> None:
    close(actual, expected, name, 0, 0)


@traceable
def one_of(actual: Any, options: Iterable[Any], name: str = "answer") -> None:
    options = list(options)
    if len(options) == 1:
        equal(actual, options[0], name)
    elif not any(holds(equal, actual, option) for option in options):
        texts = [compare.format_member(compare.to_hashable(v)) for v in (actual, *options[:6])]
        raise build_mismatch("one_of", name, actual=texts[0][:200], options=", ".join(texts[1:]))


@traceable
def up_to_sign(
    actual: Any, expected: Any, name: str = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that the vector, or each column, matches up to its sign."""
    actual, expected = to_matching_arrays(actual, expected, name)
    signs = np.where((actual * expected).sum(axis=0) < 0, -1, 1)
    compare_arrays(actual, expected * signs, name, rtol, atol, "up_to_sign")


@traceable
def up_to_rotation(
    actual: Any, expected: Any, name: str = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that the rows match after one rotation or reflection."""
    actual, expected = to_matching_arrays(actual, expected, name)
    left, _, right = np.linalg.svd(expected.T @ actual)
    atol += rtol * np.abs(expected).max(initial=0)
    compare_arrays(actual, expected @ left @ right, name, rtol, atol, "up_to_rotation")


@traceable
def same_direction(
    actual: Any, expected: Any, name: str = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that `actual` is a positive multiple of `expected`."""
    compare.compare_directions(actual, expected, name, rtol + atol, "opposite_direction")


@traceable
def same_axis(
    actual: Any, expected: Any, name: str = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that `actual` is a non-zero multiple of `expected`."""
    compare.compare_directions(actual, expected, name, rtol + atol, None)


@traceable
def same_hyperplane(
    actual: Any, expected: Any, name: str = "(w, b)", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that the pair (w, b) is a positive multiple of `expected`."""
    pairs = [to_matching_arrays(*item) for item in compare.zip_items(actual, expected, ("w", "b"))]
    actual, expected = (np.concatenate(parts, axis=None) for parts in zip(*pairs, strict=True))
    compare.compare_directions(actual, expected, name, rtol + atol, "swapped_sides")
    # Also compare w alone, since a large b would mask its errors.
    if np.abs(expected[:-1]).max() > 1e-10 * abs(expected[-1]):
        compare.compare_directions(actual[:-1], expected[:-1], "w", rtol + atol, "swapped_sides")


@traceable
def same_subspace(
    actual: Any, expected: Any, name: str = "answer", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Assert that the columns span the same space."""
    actual, expected = map(_compute_basis, to_matching_arrays(actual, expected, name))
    if actual.shape != expected.shape:
        raise build_mismatch("rank", name, actual=actual.shape[1], expected=expected.shape[1])
    sine = np.linalg.norm(actual - expected @ (expected.T @ actual), 2) if actual.size else 0
    if sine > rtol + atol:
        raise build_mismatch("subspace", name, angle=f"{np.degrees(np.arcsin(min(sine, 1))):.3g}")


def _compute_basis(columns: np.ndarray) -> np.ndarray:
    columns = columns.reshape(len(columns), -1)
    scales = abs(columns).max(axis=0, initial=0)
    left, values, _ = np.linalg.svd(columns / np.where(scales, scales, 1), full_matrices=False)
    return left[:, values > 1e-9]


@traceable
def same_partition(actual: Any, expected: Any, name: str = "labels", noise: Any = None) -> None:
    """Assert that the labels form the same groups, whatever their numbering."""
    actual, expected = (a.ravel().tolist() for a in to_matching_arrays(actual, expected, name))
    first_actual: dict[float, int] = {}  # the first index of each label
    first_expected: dict[float, int] = {}
    for i, (label, expected_label) in enumerate(zip(actual, expected, strict=True)):
        if (label == noise) != (expected_label == noise):
            code = "unexpected_noise" if label == noise else "missing_noise"
            raise build_mismatch(code, name, index=i, actual=f"{label:g}", noise=str(noise))
        j, k = first_actual.setdefault(label, i), first_expected.setdefault(expected_label, i)
        if j != k:
            raise build_mismatch("merged" if j < k else "split", name, first=min(j, k), second=i)


@traceable
def same_set(actual: Any, expected: Iterable[Any], name: str = "answer") -> None:
    """Assert the same members in any order, without duplicates."""
    compare.compare_members(actual, expected, name, "members")


@traceable
def same_set_of_sets(actual: Any, expected: Iterable[Any], name: str = "answer") -> None:
    compare.list_members(actual, name)  # rejects a non-collection
    groups = [compare.list_members(group, name, "member_not_collection") for group in actual]
    if any(len(set(group)) < len(group) for group in groups):
        raise build_mismatch("member_has_duplicates", name)
    expected_groups = [frozenset(map(compare.to_hashable, group)) for group in expected]
    same_set(list(map(frozenset, groups)), expected_groups, name)


@traceable
def optimal(
    value: Any,
    best: float,
    name: str = "the objective",
    maximise: bool = False,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Assert that the objective `value`, computed from the answer, is as good as `best`."""
    actual = float(array(value, (), name))
    if (best - actual if maximise else actual - best) > atol + rtol * abs(best):
        raise build_mismatch("suboptimal", name, **compare.format_distinct(actual, best))


def gradient(
    actual: Any,
    f: Callable[[np.ndarray], Any],
    x: Any,
    name: str = "gradient",
    rtol: float = 1e-4,
    atol: float = 1e-6,
) -> None:
    """Assert that `actual` matches central differences of the scalar function `f` at `x`."""
    x = np.array(x, float)
    slopes, step = np.empty_like(x), 1e-5
    for index in np.ndindex(x.shape):
        above, below = x.copy(), x.copy()
        above[index] += step
        below[index] -= step
        slopes[index] = (f(above) - f(below)) / (2 * step)
    _compare_gradients(actual, slopes, name, rtol, atol)


@traceable
def _compare_gradients(actual: Any, slopes: Any, name: str, rtol: float, atol: float) -> None:
    compare_arrays(*to_matching_arrays(actual, slopes, name), name, rtol, atol, "gradient")


def holds(comparison: Callable[..., Any], *arguments: Any) -> bool:
    try:
        comparison(*arguments)
    except AssertionError:
        return False
    return True
