"""A digest of a student's wrong answers, which groups students who make the same mistake."""

import hashlib
from typing import Any

import numpy as np

from grader.cases.collection import Case
from grader.cases.executor import CallRecord
from grader.course.manifest import Exercise
from grader.grading.detail import describe_failure
from grader.grading.runner import CaseRun

_SIGNIFICANT_BITS = 16  # about five digits
_MIN_MAGNITUDE = 1e-4  # rounding errors around 0 are measured against this
# Short decimal and binary fractions are common answers, so no rounding boundary lies on one.
_ROUNDING_OFFSET = 1 / np.pi
_MAX_LITERAL_LENGTH = 1000  # escaping a longer string costs far more than hashing it
_SIGNLESS = ("up_to_sign", "axis")


def compute_answer_digest(exercise: Exercise, runs: dict[Case, CaseRun]) -> str | None:
    """Return None if no case failed, or if one has no outcome to compare, as after a timeout."""
    failed = {case: run for case, run in runs.items() if run.status != "passed"}
    if not failed or any(run.status not in ("failed", "error") for run in failed.values()):
        return None
    digest = hashlib.sha256()
    for case, run in failed.items():
        # An exception's class alone says too little about its cause.
        text = str(describe_failure(run)) if run.calls and run.calls[-1].raised else ""
        answers = [_normalize_call(exercise, call) for call in run.calls]
        digest.update(ascii((case.id, text, answers)).encode())
    return digest.hexdigest()[:16]


def _normalize_call(exercise: Exercise, call: CallRecord) -> Any:
    if call.raised:
        return call.raised
    if isinstance(exercise.same, tuple) and isinstance(call.answer, tuple | list):
        items = zip(call.answer, exercise.same, strict=False)
        return [_normalize_value(item, same in _SIGNLESS) for item, same in items]
    return _normalize_value(call.answer, exercise.same in _SIGNLESS)


def _normalize_value(value: Any, ignore_sign: bool, depth: int = 0) -> Any:
    """Return plain data that rounding errors, container types and set order do not affect."""
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return hex(value)  # exact, and without the length limit of str()
    if isinstance(value, float | np.ndarray | np.floating):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return _digest_array(abs(array * 1.0) if ignore_sign else array * 1.0)
        value = array.tolist()
    if depth > 30:
        return None
    if isinstance(value, dict):
        value = {ascii(_normalize_value(item, ignore_sign, depth + 1)) for item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = [_normalize_value(item, ignore_sign, depth + 1) for item in value]
        return items if isinstance(value, list | tuple) else sorted(map(ascii, items))
    if isinstance(value, str | bytes):
        return value if len(value) <= _MAX_LITERAL_LENGTH else _digest_string(value)
    return type(value).__name__


def _digest_string(value: str | bytes) -> tuple[bool, str]:
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    return isinstance(value, str), hashlib.sha256(data).hexdigest()


def _digest_array(array: np.ndarray) -> str:
    magnitude = abs(array[np.isfinite(array)]).max(initial=_MIN_MAGNITUDE)
    with np.errstate(all="ignore"):
        exponent = int(np.floor(np.log2(magnitude) + _ROUNDING_OFFSET))
        steps = np.floor(np.ldexp(array, _SIGNIFICANT_BITS - exponent) + _ROUNDING_OFFSET)
    data = np.where(np.isnan(steps), 0.5, steps).astype(float).tobytes()  # NaN has many encodings
    return f"{array.shape} {exponent} {hashlib.sha256(data).hexdigest()[:16]}"
