"""Recorded answers, and the comparison of two answers that may both be wrong."""

import math
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from grader.cases import expect
from grader.cases.collection import Case
from grader.course.manifest import Exercise
from grader.grading.runner import CaseRun
from grader.protocol.codec import decode_value, encode_value

MIN_EVIDENCE_BITS = 6  # a few equal yes/no answers may be chance
decode_answer = lru_cache(maxsize=20_000)(decode_value)
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "close": expect.close,
    "up_to_sign": expect.up_to_sign,
    "up_to_rotation": expect.up_to_rotation,
    "direction": expect.same_direction,
    "axis": expect.same_axis,
    "subspace": expect.same_subspace,
    "hyperplane": expect.same_hyperplane,
    "partition": expect.same_partition,
    "set": expect.same_set,
    "set_of_sets": expect.same_set_of_sets,
    "any": lambda *answers, **tolerances: None,
}


class Answers(msgspec.Struct, array_like=True):
    """A solution's run of one case: for each call, the exception's class and the return value."""

    passed: bool
    calls: list[tuple[str | None, bytes]]
    argument_checksums: list[int] = []  # one per call; recorded only for the reference


AnswerSource = Callable[[Case], Answers | None]


def record_answers(run: CaseRun, with_arguments: bool = False) -> Answers:
    calls = [(call.raised, encode_value(call.answer)) for call in run.calls]
    checksums = [zlib.crc32(call.arguments) for call in run.calls if with_arguments]
    return Answers(run.status == "passed", calls, checksums)


def is_same_answer(exercise: Exercise, first: Any, encoded: bytes) -> bool:
    """Compare under the exercise's equivalence."""
    if encode_value(first) == encoded:
        return True
    return is_equivalent(first, decode_answer(encoded), exercise.same, exercise.tolerance)


def is_equivalent(first: Any, second: Any, same: str | tuple[str, ...], tolerance: float) -> bool:
    if first is None or second is None:
        return first is second
    parts = [(same, first, second)]
    tolerances = {"rtol": tolerance, "atol": tolerance / 10}
    try:
        if isinstance(same, tuple):
            parts = list(zip(same, first, second, strict=True))
        for kind, actual, recorded in parts:
            options = {} if kind in ("partition", "set", "set_of_sets") else tolerances
            _COMPARISONS[str(kind)](*_replace_non_finite((actual, recorded)), **options)
    except (AssertionError, ValueError, TypeError, ArithmeticError):
        return False
    return True


def _replace_non_finite(value: Any) -> Any:
    """Make NaN equal to NaN, which it never is in a verdict."""
    if isinstance(value, dict):
        return {key: _replace_non_finite(member) for key, member in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(_replace_non_finite, value))
    is_float = isinstance(value, float | np.ndarray) and np.result_type(value).kind == "f"
    if is_float and not np.isfinite(value).all():
        return np.nan_to_num(value, nan=-7e77, posinf=8e88, neginf=-8e88)
    return value


def estimate_bits(answer: Any) -> float:
    """Estimate how unlikely `answer` is by chance, in bits."""
    if isinstance(answer, np.ndarray):
        answer = answer.ravel()[:12].tolist()
    if isinstance(answer, dict):
        answer = list(answer.items())
    if isinstance(answer, list | tuple | set | frozenset):
        return 1 + sum(map(estimate_bits, list(answer)[:12]))
    if isinstance(answer, int | float) and abs(answer) < 1e300:
        return math.log2(2 + abs(answer)) if answer * 2 % 1 == 0 else MIN_EVIDENCE_BITS
    return min(1 + len(answer) / 2, MIN_EVIDENCE_BITS) if isinstance(answer, str) else 1
