"""Generic mistakes that no course lists. A pattern applies only if it explains every failure.

The hints contain no computed number, since the answers may come from hidden cases.
"""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grader.cases.collection import Case
from grader.cases.outcomes import Mismatch
from grader.grading.runner import CaseRun
from grader.messages import Message, build_message
from grader.protocol.codec import decode_value, encode_value

# Both tables are keyed by message code.
_TRANSFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "negated": np.negative,
    "squared": np.square,
    "square_root": np.sqrt,
    "truncated": np.trunc,
    "floored": np.floor,
}
_FACTORS: dict[str, Callable[[int], float]] = {
    "doubled": lambda n: 2,
    "halved": lambda n: 0.5,
    "times_ln2": lambda n: math.log(2),
    "over_ln2": lambda n: 1 / math.log(2),
    "over_n_minus_1": lambda n: n / max(n - 1, 1),
    "over_n": lambda n: 1 - 1 / max(n, 1),
    "sum_for_mean": lambda n: n,
    "mean_for_sum": lambda n: 1 / max(n, 1),
}


class _Failure(NamedTuple):
    actual: np.ndarray
    expected: np.ndarray
    row_count: int  # N: the length of the first array or list argument


def find_general_pattern(runs: dict[Case, CaseRun]) -> Message | None:
    failed = {case: run for case, run in runs.items() if run.status != "passed"}
    passed = {case: run for case, run in runs.items() if run.status == "passed"}
    if any(run.status not in ("failed", "error") for run in failed.values()):
        return None
    if _is_constant(list(runs.values())):
        return Message("pattern.constant")
    with np.errstate(all="ignore"):
        if hint := _find_numeric_pattern(list(failed.values()), list(passed.values())):
            return hint
    edges = {case.edge for case in failed}
    if len(edges) == 1 and None not in edges and any(case.edge is None for case in passed):
        return build_message("pattern.edge_case", edge=str(edges.pop()))
    return None


def _is_constant(runs: list[CaseRun]) -> bool:
    calls = [call for run in runs for call in run.calls]
    if len({call.arguments for call in calls}) < 4 or any(call.raised for call in calls):
        return False
    if calls[0].handle is not None:  # all objects are recorded as one placeholder
        return False
    first_answer = encode_value(calls[0].answer)
    return all(encode_value(call.answer) == first_answer for call in calls)


def _find_numeric_pattern(failed: list[CaseRun], passed: list[CaseRun]) -> Message | None:
    errors = [run.error for run in failed if isinstance(run.error, Mismatch) and run.calls]
    if len(errors) < len(failed) or any(error.actual is None for error in errors):
        return None
    if passed and min(map(_measure_input, failed)) >= max(1000, 2 * _measure_input(*passed)):
        answers = (np.asarray(error.actual, float) for error in errors)
        if all(not np.isfinite(answer).all() or not answer.any() for answer in answers):
            return Message("pattern.underflow")
    names = {error.name.partition("[")[0] for error in errors}
    if len(names) > 1 or any(error.expected is None for error in errors):
        return None
    try:
        failures = [
            _Failure(np.asarray(e.actual, float), np.asarray(e.expected, float), _count_rows(run))
            for e, run in zip(errors, failed, strict=True)
        ]
    except OverflowError:
        return None
    for match_pattern in (_match_layout, _match_scale, _match_offset, _match_normalisation):
        if code := match_pattern(failures):
            subject = _describe_subject(errors[0].name, failed[0].calls[0].exercise.stub)
            return build_message(f"pattern.{code}", subject=subject)
    return None


def _describe_subject(name: str, stub: str) -> Message:
    if name == "answer":
        return Message("pattern.answer")
    # A case may build a name from hidden data, so show only a name that occurs in the stub.
    name = name.partition("[")[0]
    if name != "answer" and re.search(rf"\b{re.escape(name)}\b", stub):
        return build_message("pattern.named_value", name=name)
    return Message("pattern.unnamed_value")


def _measure_input(*runs: CaseRun) -> int:
    """Return the size in bytes of the largest encoded argument list."""
    return max((len(call.arguments) for run in runs for call in run.calls), default=0)


def _count_rows(run: CaseRun) -> int:
    arguments, _ = decode_value(run.calls[-1].arguments, lambda handle: None)
    return next((len(value) for value in arguments if isinstance(value, np.ndarray | list)), 0)


def _explains_all(failures: list[_Failure], predictions: list[Any], min_distinct: int = 3) -> bool:
    """Whether `predictions` match every answer, on enough distinct values to exclude chance."""
    for failure, prediction in zip(failures, map(np.asarray, predictions), strict=True):
        if prediction.shape != failure.actual.shape:
            return False
        if not (abs(prediction - failure.actual) <= 1e-6 * abs(prediction) + 1e-10).all():
            return False
    values = {round(x, 6) for f in failures for x in f.expected.ravel()[:50].tolist() if x}
    # Two values suffice if one of them is not a multiple of 0.05.
    return len(values) >= min_distinct or (len(values) > 1 and any(x * 20 % 1 for x in values))


def _match_layout(failures: list[_Failure]) -> str | None:
    if all(f.actual.ndim > f.expected.ndim and f.actual.size == f.expected.size for f in failures):
        reshaped = [f.expected.reshape(f.actual.shape) for f in failures]
        if _explains_all(failures, reshaped, min_distinct=1):
            return "extra_axis"
    expected = [failure.expected for failure in failures]
    if all(a.ndim == 2 for a in expected) and _explains_all(failures, [a.T for a in expected]):
        return "transposed"
    if all(array.ndim for array in expected):
        for axis in (0, -1):
            if _explains_all(failures, [np.flip(array, axis) for array in expected]):
                return "reversed"
    return None


def _match_scale(failures: list[_Failure]) -> str | None:
    """Match an elementwise transform, a single known factor or any constant factor, in order."""
    for code, transform in _TRANSFORMS.items():
        if _explains_all(failures, [transform(f.expected) for f in failures]):
            return code
    codes = [
        code
        for code, factor in _FACTORS.items()
        if all(factor(f.row_count) for f in failures)
        and _explains_all(failures, [f.expected * factor(f.row_count) for f in failures])
    ]
    if len(codes) == 1:
        return codes[0]
    actual, expected, _ = failures[0]
    if len(failures) == 1 or actual.shape != expected.shape or not actual.any():
        return None
    ratio = (actual * expected).sum() / np.square(expected).sum()
    if ratio and _explains_all(failures, [f.expected * ratio for f in failures]):
        return "scaled"
    return None


def _match_offset(failures: list[_Failure]) -> str | None:
    actual, expected, _ = failures[0]
    if actual.shape != expected.shape or not actual.size:
        return None
    offset = (actual - expected).flat[0]
    min_distinct = 2 if offset == 1 and len(failures) > 1 else 3
    if not _explains_all(failures, [f.expected + offset for f in failures], min_distinct):
        return None
    if offset == 1 and all((f.expected % 1 == 0).all() for f in failures):
        return "one_based"
    return "shifted" if len(failures) > 1 else None


def _match_normalisation(failures: list[_Failure]) -> str | None:
    if any(f.actual.shape != f.expected.shape or f.actual.size < 2 for f in failures):
        return None
    for axis in (None, -1, 0):
        for code, norm in (("unit_sum", np.sum), ("unit_length", np.linalg.norm)):
            normalised = [
                f._replace(actual=f.actual / norm(f.actual, axis=axis, keepdims=True))
                for f in failures
            ]
            if _explains_all(normalised, [f.expected for f in failures]):
                return code
    return None
